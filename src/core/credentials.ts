// Decides which variables hold credentials, in the environment or in a file such as `.env`.

/** A shorter value, such as `true` or `test`, would match ordinary words. */
const SHORTEST_SECRET = 12;

const CREDENTIAL_WORD =
  /(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|SECRET|PRIVATE|AUTH)KEY)(?:_|\d*$)|(?:^|_)(?:KEYS?|PASS|PAT|JWT|CREDS|COOKIE|DSN|WEBHOOK|CONNECTION_STRING)(?:_|\d*$)|_(?:PWD|AUTH)$/;
/** These names have one of those words, but hold a setting, a location or something public. */
const NO_CREDENTIAL =
  /^GIT_CONFIG_KEY_|(?:^|_)(?:PUBLIC|PUBLISHABLE|MAX|SKIP|DISABLE|ENABLE|USE)_|_(?:FILE|PATH|DIR|HOME|SOCK|NAME|TYPE|TTL|MS|LIMIT|LENGTH|ENABLED|PREFIX|HEADER|COMMAND)$|TOKEN_(?:URL|URI|ENDPOINT)$|^GPG_KEYS?$/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/]+)@/;
/** OpenCode takes its whole configuration in one variable. */
const KEY_IN_JSON = /"apiKey"\s*:\s*"([^"]+)"/g;

/** Whether a variable or a setting of this name usually holds a credential. The name may be in any case. */
export function isCredentialName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toUpperCase();
  return CREDENTIAL_WORD.test(words) && !NO_CREDENTIAL.test(words);
}

/** The credentials in one variable, of any length: its whole value, the password in its URL, or the keys in its JSON. */
export function credentialsIn(name: string, value: string): string[] {
  // A value that was read from a file may end in a line break, which programs drop.
  const whole = isCredentialName(name) ? [value.trim()] : [];
  const keys = [...value.matchAll(KEY_IN_JSON)].map(([, key = ""]) => key);
  return [...whole, URL_PASSWORD.exec(value)?.[1] ?? "", ...keys].filter(Boolean);
}

/** The credentials that are long enough to search for in other text, longest first, since one may hold another. */
export function knownSecrets(variables: Record<string, string | undefined>): { name: string; secret: string }[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => credentialsIn(name, value).map((secret) => ({ name, secret })))
    .filter(({ secret }) => secret.length >= SHORTEST_SECRET)
    .sort((one, other) => other.secret.length - one.secret.length);
}
