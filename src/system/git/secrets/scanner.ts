import { loadShapes, rememberSecret } from "../../process/redact.ts";
import type { Secret } from "../../process/secret-shapes.ts";
import type { Git } from "../git.ts";
import type { SecretPolicy } from "./commit-rules.ts";

export interface KnownSecret {
  name: string;
  secret: string;
}

/** Finds secrets in any bytes: the values that Ralph knows, and well-known shapes. */
export class SecretScanner {
  readonly #git: Git;
  readonly #policy: SecretPolicy;
  readonly #inTree = new Map<string, boolean>();

  constructor(git: Git, policy: SecretPolicy) {
    this.#git = git;
    this.#policy = policy;
  }

  /** Some shapes depend on the file's `path`. The values are returned in the form that `searchable` gives. */
  async find(bytes: Buffer, path: string): Promise<Secret[]> {
    const findShapes = await loadShapes();
    const text = searchable(bytes);
    const known = this.#policy.known().flatMap(({ name, secret }) =>
      encodings(secret)
        .filter((value) => text.includes(value))
        .map((value) => ({ kind: `the value of ${name}`, name, value })),
    );
    // In a binary file a NUL ends a word, and the rules would take a byte above 127 for a letter.
    const views = bytes.includes(0) ? [text, bytes.toString("latin1")] : [text];
    const shapes = views.flatMap((view) => findShapes(view.replace(/[^\t-~]/g, " "), path));
    const dummies = this.#policy.dummies().flatMap(encodings);
    const all = [...known, ...shapes].filter(({ value }) => !dummies.some((dummy) => dummy.includes(value)));
    return all.filter(({ value }, at) => all.findIndex((other) => other.value === value) === at);
  }

  /** Returns those of the secrets that no file of `base`, a commit or a tree, has already. */
  async newSince(base: string | null, secrets: Secret[], path: string): Promise<Secret[]> {
    if (secrets.length === 0) return [];
    const before = base && (await this.#git.files(base)).get(path);
    const text = searchable(Buffer.concat(before ? await this.#git.blobs([before.id]) : []));
    const fresh: Secret[] = [];
    for (const secret of secrets) {
      if (text.includes(secret.value) || (base && (await this.#isIn(base, secret.value)))) continue;
      // A check may print the file, and its output goes into the journal and the next prompt.
      for (const line of linesOf(secret.value)) rememberSecret(secret.name, line);
      fresh.push(secret);
    }
    return fresh;
  }

  /** Blanks the secrets in a commit message, except for those that the files of `base` have already. */
  async redact(text: string, base: string | null): Promise<string> {
    const bytes = Buffer.from(text);
    const secrets = await this.newSince(base, await this.find(bytes, ""), "");
    return secrets.length === 0 ? text : blanked(bytes, secrets).toString();
  }

  async #isIn(base: string, value: string): Promise<boolean> {
    const key = `${base} ${value}`;
    const args = ["grep", "--quiet", "--fixed-strings", "--all-match", "-f", "-", base, "--"];
    const input = Buffer.from(linesOf(value).join("\n") || value, "latin1").toString();
    const answer = this.#inTree.get(key) ?? (await this.#git.ask(args, { input })) !== null;
    this.#inTree.set(key, answer);
    return answer;
  }
}

/** Replaces each secret with its name. A file that has NULs loses them. */
export function blanked(bytes: Buffer, secrets: Secret[]): Buffer {
  const text = secrets
    .toSorted((one, other) => other.value.length - one.value.length)
    .reduce((rest, { name, value }) => rest.replaceAll(value, () => `[${name}]`), searchable(bytes));
  return Buffer.from(text, "latin1");
}

/** Decodes each byte as one character. Without its NULs, UTF-16 or UTF-32 text reads like ASCII. */
function searchable(bytes: Buffer): string {
  return bytes.toString("latin1").replaceAll("\0", "");
}

/** Lists the forms in which a program or a manifest usually holds a value. */
function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // The last characters of Base64 depend on what follows the value, such as a line break.
  const base64 = bytes.toString("base64").slice(0, Math.floor(bytes.length / 3) * 4);
  const texts = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(bytes.toString()), base64];
  return [...new Set([...texts.map((text) => Buffer.from(text)), Buffer.from(secret, "utf16le")].map(searchable))];
}

/** Lists the lines that tell a value from any other, whatever the line ends and the indentation of its file are. */
function linesOf(value: string): string[] {
  const lines = value.split(/[\r\n]+|\\n/).map((line) => line.trim());
  return lines.filter((line) => line.length >= 12 && !line.startsWith("-----"));
}
