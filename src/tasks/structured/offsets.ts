/** Goes back from `offset` over the characters that match `test`, and returns where they begin. */
export function skipBack(text: string, offset: number, test: RegExp): number {
  let at = offset;
  while (at > 0 && test.test(text.charAt(at - 1))) at--;
  return at;
}

export function lineStart(text: string, offset: number): number {
  return skipBack(text, offset, /[^\r\n]/);
}

/** Returns the offset just before the line's ending. */
export function lineEnd(text: string, offset: number): number {
  return offset + text.slice(offset).search(/[\r\n]|$/);
}

export function blanksBefore(text: string, offset: number): string {
  return text.slice(skipBack(text, offset, /\s/), offset);
}

/** Returns the white space before `offset`, without the trailing spaces of the line above. */
export function gapBefore(text: string, offset: number): string {
  return blanksBefore(text, offset).replace(/^[ \t]+(?=[\r\n])/, "");
}

/** Returns a function from an offset to its line number, which counts from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(/\r\n?|\n/g), ({ index }) => index);
  return (offset) => countBelow(breaks, offset) + 1;
}

/** Counts how many of these ascending numbers are less than `limit`. */
export function countBelow(numbers: readonly number[], limit: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((numbers[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * Blanks out the first lines while `isTitle` holds for them, and the end of a code fence that they open. Every offset
 * stays the same.
 */
export function withoutTitle(text: string, isTitle: (line: string) => boolean): string {
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const isContent = line.trim() !== "" && !isTitle(line);
    if (!isContent) continue;
    const [title, rest] = [text.slice(0, index), text.slice(index)];
    return title.replace(/[^\r\n]/g, " ") + (title.includes("```") ? rest.replace(/^```/m, "   ") : rest);
  }
  return text;
}
