// Finds secrets by their well-known shapes, with secretlint's rules. The rules are large, so `loadShapes` imports this file.
import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";

export interface Secret {
  /** A person or an agent is told of the secret in these words, such as "a private key". */
  kind: string;
  /** The name replaces the secret, between square brackets. */
  name: string;
  value: string;
}

interface Shape {
  kind: string;
  /** Returns the secret in a match, or false, for a rule that also matches examples and local defaults. */
  secretIn?(match: string): string | false;
}

const SHORTEST_PASSWORD = 12;
const URL_LOGIN = /:\/\/[^\s/:]*:(?<password>[^\s/@"\\]+)@(?<host>[\w.-]*)/;
/** Docs and tests fill a key's shape with one character, and the keys in the docs of AWS end in a word. */
const PLACEHOLDER = /x{8}|(\w)\1{15}$|EXAMPLE(?:KEY)?$/i;
/** A host without a dot is this machine, or a container beside it. */
const LOCAL_HOST = /^[^.]*$|^127\.|\.(?:localhost|test|docker\.internal)$/;
const EXAMPLE_LOGIN = /(?:password|secret|changeme).*@(?:.*\.)?example(?:\.(?:com|net|org))?$/i;
/** Secretlint has no rule for these. */
const OWN_SHAPES = {
  "a Stripe key": /\b[rs]k_live_[A-Za-z\d]{20,}/g,
  "a GitLab token": /\bglpat-(?=[\w-]*[A-Z])[\w-]{20,}/g,
};

/**
 * Each key is the end of a rule's id. Two rules are left out: `filter-comments` would let a comment switch the
 * scan off, and `gcp` reads files from the disk, while `privatekey` finds the same keys in JSON.
 */
const SHAPES: Record<string, Shape> = {
  "1password": { kind: "a 1Password token" },
  anthropic: { kind: "an Anthropic API key" },
  // The rule also reports the ids of accounts, users, groups and roles, which are no secret.
  aws: { kind: "an AWS key", secretIn: (match) => !/account|^(?:AIDA|AGPA|AROA)\w{16}$/i.test(match) && match },
  basicauth: { kind: "a URL with a password", secretIn: passwordIn },
  "database-connection-string": { kind: "a database URL with a password", secretIn: passwordIn },
  github: { kind: "a GitHub token" },
  linear: { kind: "a Linear API key" },
  npm: { kind: "an npm token", secretIn: (match) => isRealPassword(match) && match.trim() },
  openai: { kind: "an OpenAI API key" },
  privatekey: { kind: "a private key" },
  sendgrid: { kind: "a SendGrid API key" },
  shopify: { kind: "a Shopify API key" },
  slack: {
    kind: "a Slack token or webhook",
    secretIn: (match) => match.length >= 40 && isRealPassword(match) && match,
  },
};

/**
 * Calls the rules directly. Secretlint's own runner records timings for each file that it has seen and searches them
 * all for the next, which a long run cannot afford.
 */
export function findShapes(content: string, filePath: string): Secret[] {
  const found = Object.entries(OWN_SHAPES).flatMap(([kind, pattern]) =>
    Array.from(content.matchAll(pattern), ([value]) => ({ kind, value })),
  );
  for (const rule of rules) {
    const shape = SHAPES[rule.meta.id.replace("@secretlint/secretlint-rule-", "")];
    if (!shape) continue;
    const context = {
      // A message's fields hold the secret itself, and its range is not exact in every rule.
      createTranslator:
        () =>
        (_id: string, { typeName: _, ...fields }: Record<string, string>) =>
          Object.values(fields),
      report({ message: [match = ""] }: { message: string[] }): void {
        const value = shape.secretIn?.(match) ?? match;
        if (value) found.push({ kind: shape.kind, value });
      },
    };
    const handlers = rule.create(context as unknown as SecretLintRuleContext, { enableIDScanRule: true });
    handlers.file?.({ content, filePath } as SecretLintSourceCode);
  }
  return found.filter(({ value }) => !PLACEHOLDER.test(value)).map((each) => ({ ...each, name: "secret" }));
}

function isRealPassword(value: string): boolean {
  return value.length >= SHORTEST_PASSWORD && /\d/.test(value);
}

function passwordIn(url: string): string | false {
  const { password = "", host = "" } = URL_LOGIN.exec(url)?.groups ?? {};
  return isRealPassword(password) && !LOCAL_HOST.test(host) && !EXAMPLE_LOGIN.test(`${password}@${host}`) && password;
}
