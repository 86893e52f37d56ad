const SECRET_NAME = /(?:KEY|TOKEN|SECRET|PASSWORD)$|BEARER_TOKEN/;
/** OpenCode takes its whole configuration in one variable. */
const KEY_IN_JSON = /"apiKey"\s*:\s*"([^"]+)"/g;
/** A shorter value, such as `true` or `test`, would blank ordinary words. */
const SHORTEST_SECRET = 12;

/** Replaces the values of the environment's keys and tokens with their names. */
export function redactor(env: NodeJS.ProcessEnv): (text: string) => string {
  const secrets = Object.entries(env)
    .flatMap(([name, value = ""]) => secretsIn(name, value).map((secret) => ({ name, secret })))
    .filter(({ secret }) => secret.length >= SHORTEST_SECRET)
    // One secret may hold another.
    .sort((one, other) => other.secret.length - one.secret.length);
  return (text) => secrets.reduce((rest, { name, secret }) => rest.replaceAll(secret, () => `[${name}]`), text);
}

/** A value that was read from a file may end in a line break, which a program drops. */
function secretsIn(name: string, value: string): string[] {
  return SECRET_NAME.test(name) ? [value.trim()] : [...value.matchAll(KEY_IN_JSON)].map(([, key = ""]) => key);
}
