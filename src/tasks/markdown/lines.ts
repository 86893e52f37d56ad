import { lineEnding } from "../common/line-ending.ts";

/** Each line with its own ending, so that joining them gives the same bytes. */
export function splitLines(text: string): string[] {
  return text.match(/[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n/g) ?? [];
}

/** A line that was the last may no longer be, and then needs an ending. */
export function joinLines(lines: string[]): string {
  const isEnded = (line: string): boolean => line.endsWith("\n") || line.endsWith("\r");
  const ending = lineEnding(lines.find(isEnded) ?? "");
  return lines.map((line, at) => (at === lines.length - 1 || isEnded(line) ? line : line + ending)).join("");
}

export function isBlank(line: string | undefined): boolean {
  return line?.trim() === "";
}

/** `end`, moved back over blank lines. */
export function trimmedEnd(lines: string[], start: number, end: number): number {
  let trimmed = end;
  while (trimmed > start + 1 && isBlank(lines[trimmed - 1])) trimmed--;
  return trimmed;
}
