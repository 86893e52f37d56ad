const SECRET_NAME = /(?:KEY|TOKEN|SECRET|PASSWORD)$/;
/** A shorter value, such as `true` or `test`, would blank ordinary words. */
const SHORTEST_SECRET = 12;

/** Replaces the values of the environment's keys and tokens with their names. */
export function redactor(env: NodeJS.ProcessEnv): (text: string) => string {
  const secrets = Object.entries(env).flatMap(([name, value = ""]) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? [{ name, value }] : [],
  );
  return (text) => secrets.reduce((rest, { name, value }) => rest.replaceAll(value, () => `[${name}]`), text);
}
