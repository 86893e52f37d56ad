/** Each line keeps its own ending, so that joining the lines gives the same bytes. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n/g) ?? [];
}

/** Joins lines, and gives an ending to a line that was once the last and no longer is. */
export function joinLines(lines: string[]): string {
  const isEnded = (line: string): boolean => line.endsWith("\n") || line.endsWith("\r");
  const ending = lineEnding(lines.find(isEnded) ?? "");
  return lines.map((line, at) => (at === lines.length - 1 || isEnded(line) ? line : line + ending)).join("");
}

export function isBlank(line: string | undefined): boolean {
  return line?.trim() === "";
}

/** Returns `end`, moved back over blank lines. */
export function trimmedEnd(lines: string[], start: number, end: number): number {
  let trimmed = end;
  while (trimmed > start + 1 && isBlank(lines[trimmed - 1])) trimmed--;
  return trimmed;
}

/** Returns the first line ending in a text, so that new lines end as the existing ones do. */
export function lineEnding(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}
