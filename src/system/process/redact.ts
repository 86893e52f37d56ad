import { knownSecrets } from "../../core/credentials.ts";
import type { findShapes } from "./secret-shapes.ts";

/** Maps the secrets that are in no variable to their names. They are blanked for every run of this process. */
const remembered = new Map<string, string>();

let shapesIn: typeof findShapes | undefined;

/** Loads the scanner's rules. From then on, every redactor blanks well-known shapes too. */
export async function loadShapes(): Promise<typeof findShapes> {
  shapesIn ??= (await import("./secret-shapes.ts")).findShapes;
  return shapesIn;
}

export function rememberSecret(name: string, secret: string): void {
  remembered.set(secret, name);
}

/** Replaces the environment's keys and tokens, and the secrets that are remembered, with their names. */
export function redactor(env: NodeJS.ProcessEnv): (text: string) => string {
  const others = Array.from(remembered, ([secret, name]) => ({ name, secret }));
  const secrets = [...knownSecrets(env), ...others].sort((one, other) => other.secret.length - one.secret.length);
  return (text) => {
    const shapes = shapesIn?.(text, "").map(({ name, value }) => ({ name, secret: value })) ?? [];
    return [...secrets, ...shapes].reduce((rest, { name, secret }) => rest.replaceAll(secret, () => `[${name}]`), text);
  };
}

/** This matches a word of a command line, unless it is a variable or the next flag. */
const VALUE = String.raw`"(?!\$)[^"\n]+"|'[^'\n]+'|(?![$-])[^\s'"\x60&;]+`;
/** These words follow a flag in prose, as in the title "Add a --token flag". */
const PROSE = String.raw`(?:flag|option|argument|support|and|or|is|to|in|for|from|with|when)s?(?![^\s.,])`;
const SECRET_FLAG = String.raw`(?<![\w-])--[\w-]*(?:token|password|passwd|secret|(?:api|access|secret)-?key)`;
/** Each pattern has one group, which holds the text that leads up to the secret. */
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
