// These rules decide which variables hold credentials, in the environment or in a file such as `.env`.

/** A shorter value, such as `true` or `test`, would match ordinary words. */
const SHORTEST_SECRET = 12;

const CREDENTIAL_NAMES = [
  /(?:TOKEN|SECRETS?|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(?:API|ACCESS|SECRET|PRIVATE|AUTH)KEY)(?:_|\d*$)/,
  /(?:^|_)KEYS?(?:_|\d*$)/,
  /(?:^|_)(?:PASS|PAT|JWT|CREDS|COOKIE|DSN|AUTHORIZATION|CONNECTION_STRING)$|_(?:PWD|AUTH)$/,
  // These variables unlock the vaults of Bitwarden and 1Password.
  /^BW_SESSION$|^OP_SESSION_/,
];
/** These names may have one of those words, but hold a setting, a location or something public. */
const SETTING_NAMES = [
  /^GIT_CONFIG_KEY_|^GPG_KEYS?$|(?:^|_)(?:PUBLIC|PUBLISHABLE|SKIP|DISABLE|ENABLE)_|(?:^|_)(?:CACHE|SORT|PARTITION|ROUTING)_KEY$/,
  /_(?:FILE|DESCRIPTOR|PATH|DIR|DIRECTORY|HOME|SOCK|URL|URI|ROUTE|ENDPOINT|HOST|DOMAIN|REGION|COMMAND)$/,
  /_(?:NAME|TYPE|PREFIX|HEADER|ISSUER|AUDIENCE|SCOPES?|ALGORITHM|ENABLED|TTL|MS|EXPIRY|TIMEOUT|LIMIT|LENGTH)$/,
];
/** Each pattern captures a credential inside a value, whatever the variable is called. */
const CREDENTIAL_PLACES = [
  /:\/\/[^\s/:@]*:([^\s/]+)@/g,
  /^https:\/\/\S*(?:hooks\.slack\.com|webhook\.office\.com|\/api\/webhooks)\/(\S+)/g,
  /\b(?:Bearer|Basic) ([\w.~+/=-]{12,})/g,
  /(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+)/g,
  // OpenCode takes its whole configuration in one variable.
  /"apiKey"\s*:\s*"([^"]+)"/g,
];
/** Base64 can start with a slash as a path does, but it has capitals and no dot. */
const PATH_OF_A_FILE = /^[~.]+\/|^\/\S*\.|^(?:\/[a-z_-]+)+$|^[\w./-]+\.(?:json|pem|key|p8|p12|pfx)$/;

/** Returns whether a variable or a setting of this name usually holds a credential. The name may be in any case. */
function isCredentialName(name: string): boolean {
  const words = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/[.-]/g, "_")
    .toUpperCase();
  const matches = (pattern: RegExp): boolean => pattern.test(words);
  return CREDENTIAL_NAMES.some(matches) && !SETTING_NAMES.some(matches);
}

/** Returns a variable's credentials, of any length: its whole value, or a part such as the password in a URL. */
export function credentialsIn(name: string, value: string): string[] {
  const parts = CREDENTIAL_PLACES.flatMap((place) => [...value.matchAll(place)].map(([, part = ""]) => part));
  // A value that was read from a file may end in a line break, which programs drop.
  return [isCredentialName(name) ? value.trim() : "", ...parts].filter(Boolean);
}

/** Returns the credentials that are long enough to search for. The longest come first, since one may hold another. */
export function knownSecrets(variables: Record<string, string | undefined>): { name: string; secret: string }[] {
  return Object.entries(variables)
    .flatMap(([name, value = ""]) => credentialsIn(name, value).map((secret) => ({ name, secret })))
    .filter(({ secret }) => secret.length >= SHORTEST_SECRET && !PATH_OF_A_FILE.test(secret))
    .sort((one, other) => other.secret.length - one.secret.length);
}
