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

/** A word of a command line, unless it is a variable or the next flag. */
const VALUE = String.raw`"(?!\$)[^"\n]+"|'[^'\n]+'|(?![$-])[^\s'"\x60&;]+`;
/** As in the title "Add a --token flag". */
const PROSE = String.raw`(?:flag|option|argument|support|and|or|is|to|in|for|from|with|when)s?(?![^\s.,])`;
const SECRET_FLAG = String.raw`(?<![\w-])--[\w-]*(?:token|password|passwd|secret|(?:api|access|secret)-?key)`;
/** Each has what leads up to the secret as its one group. */
const SECRET_PLACES = [
  /(:\/\/[^\s/:@]*:)[^\s/]+(?=@)/g,
  /(Authorization: *(?:Bearer|Basic|token) +)(?!\$)[^\s'"`]+/gi,
  new RegExp(`(${SECRET_FLAG} +)(?!${PROSE})(?:${VALUE})`, "gi"),
  new RegExp(`((?:token|password|passwd|secret|[_-]key|apikey)=)(?:${VALUE})`, "gi"),
];

/** Blanks what is a secret by where it stands: in a URL, a header, a flag or an assignment. */
export function withoutTypedSecrets(text: string): string {
  return SECRET_PLACES.reduce((rest, place) => rest.replace(place, "$1[secret]"), text);
}
