import type { TaskStatus } from "../../core/tasks.ts";
import { findBox } from "../common/boxes.ts";
import type { KeyedEntry } from "./entries.ts";
import { findPair, nameOf, type Pair, ParseError, quoted, textOf, type Value } from "./tree.ts";

const FLAGS = ["passes", "completed", "done", "complete", "passed", "finished", "checked", "implemented"];
export const FLAG_KEYS = [...FLAGS, ...FLAGS.map((name) => `is${name}`)];
export const STATUS_KEYS = ["status", "state"];
/** Ralph's own key is not `status`, because ralph-tui refuses a file that has that key. */
export const OWN_KEY = "ralphStatus";

/** Each way to spell a flag has the word for no, and then the word for yes. */
export const SPELLINGS = [
  ["false", "true"],
  ["no", "yes"],
  ["off", "on"],
  ["n", "y"],
  ["0", "1"],
] as const;

const WORDS: Record<TaskStatus, string> = {
  open: "open todo pending notstarted new ready backlog planned incomplete failing failed readyfordev drafted contexted",
  "in-progress": "inprogress doing started active wip review inreview readyforreview testing hooked",
  done: "done complete completed closed finished passed passing resolved",
  blocked: "blocked onhold waiting",
  dropped: "dropped cancelled canceled skipped wontfix wontdo tombstone",
  optional: "optional deferred",
};
const STATUS_OF = new Map(
  Object.entries(WORDS).flatMap(([status, words]) => words.split(" ").map((word) => [word, status as TaskStatus])),
);

/** A task that is only a line of text, with no box, shows its status in a remark at its end. */
export const REMARK = / \((in-progress|done|blocked|dropped|optional)\)(?=\s*["']?$)/;

export function statusOfWord(word: string): TaskStatus | undefined {
  return STATUS_OF.get(nameOf(word));
}

export function kindOfMark(text: string): "flag" | "word" | null {
  return isYes(text) !== undefined ? "flag" : statusOfWord(text) ? "word" : null;
}

export function isYes(text: string): boolean | undefined {
  const spelling = text.toLowerCase();
  const pair = SPELLINGS.find((each) => each.some((word) => word === spelling));
  return pair && pair[1] === spelling;
}

/** Returns the status that a pair such as `blocked: true` or `isSkipped: yes` gives. */
export function statusOfSwitch(pair: Pair): TaskStatus | undefined {
  const status = statusOfWord(nameOf(pair.key.text).replace(/^is/, ""));
  const isSwitch = status === "blocked" || status === "dropped" || status === "optional";
  return isSwitch && isYes(textOf(pair)) ? status : undefined;
}

/** Returns the flag, or else the status word, of a value that is not itself a task. */
export function markOf(value: Value): Pair | undefined {
  return value.kind === "mapping" ? findPair(value.pairs, [...FLAG_KEYS, ...STATUS_KEYS]) : undefined;
}

export function isFlag({ key }: Pair): boolean {
  return FLAG_KEYS.includes(nameOf(key.text));
}

export function isUnfinishedMark(mark: Pair): boolean {
  if (isFlag(mark)) return isYes(textOf(mark)) === false;
  return ["open", "in-progress", "blocked"].includes(statusOfWord(textOf(mark)) ?? "");
}

/** A task is unfinished while any of its steps is. */
export function statusOfEntry(entry: KeyedEntry): TaskStatus {
  const status = statusOfPairs(entry);
  if (status === "done") return entry.openSteps.length > 0 ? "open" : status;
  return entry.pairs.map(statusOfSwitch).find(Boolean) ?? status;
}

/** Where there is a flag, it alone says whether the task is done, as it does for the tools that wrote it. */
export function statusOfPairs({ flag, word, note }: KeyedEntry): TaskStatus {
  if (flag && read(flag, isYes, false, "true or false")) return "done";
  const fromWord = flag
    ? statusOfWord(textOf(word))
    : word && read(word, statusOfWord, "open", "open, done, blocked or dropped");
  const own = flag && fromWord === "done" ? "open" : (fromWord ?? "open");
  const noted = note && read(note, statusOfWord, "open", "in-progress, blocked or dropped");
  return (own === "open" || own === "in-progress") && noted && noted !== "done" ? noted : own;
}

export function readLine(text: string): { status: TaskStatus; title: string } {
  const box = findBox(`-${text}`, 0);
  if (box) return { status: box.status, title: text.slice(box.end).trim() };
  return { status: statusOfWord(REMARK.exec(text)?.[1] ?? "") ?? "open", title: text.replace(REMARK, "") };
}

function read<T>(pair: Pair, meaning: (text: string) => T | undefined, empty: T, choices: string): T {
  const text = textOf(pair);
  const meant = text === "" && pair.value.kind === "scalar" ? empty : meaning(text);
  if (meant !== undefined) return meant;
  const cause = `${quoted(pair.key.text)} is ${text ? quoted(text) : "not one word"}, which Ralph does not know`;
  throw new ParseError(pair.value.start, cause, `Make it ${choices}.`);
}
