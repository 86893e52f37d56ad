/** Names are written with spaces between them, and `*` stands for any text: `"skip skipIf expected*"`. */
export type Names = string;

const patterns = new Map<Names, RegExp>();

export function isAmong(name: string, names: Names): boolean {
  const pattern = patterns.get(names) ?? new RegExp(`^(?:${names.trim().split(/\s+/).map(wildcard).join("|")})$`);
  patterns.set(names, pattern);
  return name !== "" && pattern.test(name);
}

export function anyOf(choices: RegExp[], flags = ""): RegExp {
  return new RegExp(choices.map(({ source }) => source).join("|"), flags);
}

export function matchesAny(text: string, patterns: RegExp[]): boolean {
  return patterns.some((pattern) => pattern.test(text));
}

/** Turns a name with `*` into the source of a regular expression. */
export function wildcard(name: string): string {
  return name.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, ".*");
}
