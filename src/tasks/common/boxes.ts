import type { TaskStatus } from "../../core/tasks.ts";

export type BoxStatus = Exclude<TaskStatus, "optional">;

/** `start` and `end` are the offsets, in the checkbox's line, of the text between its brackets. */
export interface Box {
  line: number;
  start: number;
  end: number;
  status: BoxStatus;
  /** A star after the box makes it optional, as in Kiro's `[ ]* 2.2 Write tests`. */
  optional: boolean;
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
  ...["~", "/", "⚠", "🚧", "🔄", "⏳"].map((mark): [string, BoxStatus] => [mark, "in-progress"]),
  ["-", "dropped"],
  ...["!", "🚫", "⛔"].map((mark): [string, BoxStatus] => [mark, "blocked"]),
  ...["x", "X", "✅", "✓", "✔", "☑"].map((mark): [string, BoxStatus] => [mark, "done"]),
]);

/** Matches list markers or a heading's hashes, followed by short brackets that do not open a link. */
const BRACKETS = /^(\s*(?:(?:[-*+]|\d{1,9}[.)])\s*){1,4}|\s*#{1,6}\s+)\[([^[\]]{0,4})\](?!\()/;

export function findBox(text: string, line: number): Box | null {
  const [, before, inside] = BRACKETS.exec(text) ?? [];
  const status = inside === undefined ? undefined : STATUS_OF.get(markIn(inside));
  if (before === undefined || inside === undefined || !status) return null;
  const end = before.length + 1 + inside.length;
  return { line, start: before.length + 1, end, status, optional: /^\\?\*\s/.test(text.slice(end + 1, end + 4)) };
}

/** Finds a mark that Ralph does not know, such as `[?]`. Letters and digits, as in `[P]`, are labels and not marks. */
export function findUnknownMark(text: string): string | null {
  const inside = BRACKETS.exec(text)?.[2];
  return inside && !STATUS_OF.has(markIn(inside)) && !/[\p{L}\p{N}]/u.test(inside) ? inside : null;
}

/** Combines a task's own box with those of its steps. A `Task N` heading may have no box of its own. */
export function statusOfBoxes(own: BoxStatus | undefined, steps: BoxStatus[]): BoxStatus {
  if (own && own !== "done") return own;
  const unfinished = (["blocked", "in-progress", "open"] as const).find((status) => steps.includes(status));
  if (unfinished) return unfinished;
  if (own || steps.includes("done")) return "done";
  return steps.length > 0 ? "dropped" : "open";
}

export function isSettled(status: TaskStatus): boolean {
  return status === "done" || status === "dropped";
}

export function withMark(text: string, box: Box, mark: string): string {
  return text.slice(0, box.start) + mark + text.slice(box.end);
}

export function withoutMark(text: string): string {
  const box = findBox(text, 0);
  return box ? withMark(text, box, " ") : text;
}

/** Returns a line without its mark, indent and ending, so that two versions of it can be compared. */
export function wording(line: string): string {
  return withoutMark(line).trim();
}

function markIn(inside: string): string {
  return inside.replaceAll("\ufe0f", "").trim();
}
