import { withoutMark } from "../../tasks/common/boxes.ts";

/** The first line of `before` whose words are no longer in `after`. Marks, punctuation and wrapping may change. */
export function firstLostLine(before: string, after: string): string | undefined {
  const lines = after.split("\n").map(words);
  const [whole, joined] = [new Set(lines), lines.join("")];
  return before.split("\n").find((line) => !whole.has(words(line)) && !joined.includes(words(line)));
}

function words(line: string): string {
  return withoutMark(line).replace(/[^\p{L}\p{N}]+/gu, "");
}
