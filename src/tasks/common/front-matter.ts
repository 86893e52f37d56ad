const RULE = /^\ufeff?---[ \t]*$/gm;

/** The YAML runs from `start` to `end`, and the Markdown begins at `body`. A title may stand above it all. */
export function findFrontMatter(text: string): { start: number; end: number; body: number } | null {
  const [opening, closing] = text.matchAll(RULE);
  if (!opening || !closing || /[\r\n]/.test(text.slice(0, opening.index).trim())) return null;
  return { start: opening.index + opening[0].length, end: closing.index, body: closing.index + closing[0].length };
}
