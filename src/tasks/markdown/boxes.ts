import type { TaskStatus } from "../../core/tasks.ts";

export type BoxStatus = Exclude<TaskStatus, "optional">;

/** A checkbox. `start` and `end` bound what is between its brackets, in its line. */
export interface Box {
  line: number;
  start: number;
  end: number;
  status: BoxStatus;
}

export const MARK_OF: Record<BoxStatus, string> = {
  open: " ",
  "in-progress": "~",
  done: "x",
  dropped: "-",
  blocked: "!",
};

const STATUS_OF = new Map<string, BoxStatus>([
  ["", "open"],
  ["~", "in-progress"],
  ["/", "in-progress"],
  ["-", "dropped"],
  ["!", "blocked"],
  ...["x", "X", "✅", "✓", "✔", "☑"].map((mark): [string, BoxStatus] => [mark, "done"]),
]);

/** List markers or a heading's hashes, then short brackets that do not open a link. */
const BRACKETS = /^(\s*(?:(?:[-*+]|\d{1,9}[.)])\s*){1,4}|\s*#{1,6}\s+)\[([^[\]]{0,4})\](?!\()/;

export function findBox(text: string, line: number): Box | null {
  const [, before, inside] = BRACKETS.exec(text) ?? [];
  const status = inside === undefined ? undefined : STATUS_OF.get(markIn(inside));
  if (before === undefined || inside === undefined || !status) return null;
  return { line, start: before.length + 1, end: before.length + 1 + inside.length, status };
}

/** A symbol in a box that has no meaning here, such as `[?]`. Letters and digits are labels, such as `[P]`. */
export function findUnknownMark(text: string): string | null {
  const inside = BRACKETS.exec(text)?.[2];
  return inside && !STATUS_OF.has(markIn(inside)) && !/[\p{L}\p{N}]/u.test(inside) ? inside : null;
}

export function withMark(text: string, box: Box, mark: string): string {
  return text.slice(0, box.start) + mark + text.slice(box.end);
}

/** Each line with its own ending, so that joining them gives the same bytes. */
export function splitLines(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/);
}

export function withoutMark(text: string): string {
  const box = findBox(text, 0);
  return box ? withMark(text, box, " ") : text;
}

function markIn(inside: string): string {
  return inside.replaceAll("\ufe0f", "").trim();
}
