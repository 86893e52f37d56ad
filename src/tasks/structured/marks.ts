import type { TaskStatus } from "../../core/tasks.ts";
import { findBox, MARK_OF } from "../common/boxes.ts";
import type { Entry, KeyedEntry, LineEntry } from "./entries.ts";
import { type Edit, insertion } from "./offsets.ts";
import { addPair, removePair, setPair } from "./pairs.ts";
import { isFlag, isYes, OWN_KEY, REMARK, SPELLINGS, statusOfSwitch, statusOfWord } from "./status.ts";
import { type Pair, textOf } from "./tree.ts";

/** How the tasks of one file say that they are open or done. */
export interface Conventions {
  /** The pair to add to a finished task that has no key for its status yet. */
  tick: { key: string; value: string };
  words: Record<"open" | "done", string>;
}

export function findConventions(entries: readonly Entry[]): Conventions {
  const keyed = entries.filter(
    (entry): entry is KeyedEntry => entry.kind === "keyed" && typeof entry.title !== "string",
  );
  const used = keyed.map(({ word }) => textOf(word));
  const wordFor = (status: TaskStatus): string => used.find((word) => statusOfWord(word) === status) ?? status;
  const words = { open: wordFor("open"), done: wordFor("done") };
  const flag = keyed.find((entry) => entry.flag)?.flag;
  const word = keyed.find((entry) => entry.word)?.word;
  if (flag) return { words, tick: { key: flag.key.text, value: "true" } };
  if (word) return { words, tick: { key: word.key.text, value: words.done } };
  return { words, tick: { key: /stories/i.test(entries[0]?.list.key ?? "") ? "passes" : "completed", value: "true" } };
}

interface Marking {
  text: string;
  entry: Entry;
  /** The same task before the agent's turn. Its status word is restored when a claim is undone. */
  earlier: Entry | undefined;
  status: TaskStatus;
  conventions: Conventions;
}

/** A task's own keys only ever become open or done, which every tool knows. Any other status goes in `OWN_KEY`. */
export function markEntry({ text, entry, earlier, status, conventions }: Marking): Edit[] {
  if (entry.kind === "line") return markLine(text, entry, status);
  const { flag, word, note, value: mapping } = entry;
  const written = mapping.pairs.filter((pair) => pair !== note);
  const anchor = [flag, word, entry.title].find((pair) => written.some((each) => each === pair)) ?? written[0];
  if (typeof anchor !== "object") return [];
  const target = { text, mapping, anchor };
  const edits: Edit[] = [];

  const isDone = status === "done";
  if (flag && (isYes(textOf(flag)) ?? false) !== isDone) edits.push(setPair(target, flag, flagLike(flag, isDone)));
  if (!flag && !word && isDone) edits.push(addPair(target, conventions.tick.key, conventions.tick.value));

  const current = textOf(word);
  const candidates = isDone
    ? [current, conventions.words.done]
    : [current, earlier?.kind === "keyed" ? textOf(earlier.word) : "", conventions.words.open];
  // Beside a flag, a status word that Ralph does not know belongs to the user, and is left alone.
  const isForeign = current !== "" && !statusOfWord(current);
  const chosen =
    isForeign || (current === "" && !isDone)
      ? current
      : (candidates.find((each) => allowsStatus(each, status)) ?? current);
  if (word && chosen !== current) edits.push(setPair(target, word, chosen));

  for (const pair of entry.pairs)
    if ((statusOfSwitch(pair) ?? status) !== status) edits.push(setPair(target, pair, flagLike(pair, false)));

  const isSwitched = entry.pairs.some((pair) => statusOfSwitch(pair) === status);
  const needsNote = !isDone && !isSwitched && status !== (statusOfWord(chosen) ?? "open");
  if (needsNote && !note) edits.push(addPair(target, OWN_KEY, status));
  else if (needsNote && note && textOf(note) !== status) edits.push(setPair(target, note, status));
  else if (!needsNote && note) edits.push(removePair(target, note));
  return [...edits, ...(isDone ? tickSteps(text, entry, conventions) : [])];
}

function tickSteps(text: string, { openSteps }: KeyedEntry, conventions: Conventions): Edit[] {
  return openSteps.map(({ mapping, mark }) =>
    setPair({ text, mapping, anchor: mark }, mark, isFlag(mark) ? flagLike(mark, true) : conventions.words.done),
  );
}

/** Whether a task can have this status while its own key says `word`. */
function allowsStatus(word: string, status: TaskStatus): boolean {
  const current = statusOfWord(word);
  return (
    current === status ||
    (status !== "done" && (current === "open" || (current === "in-progress" && status !== "open")))
  );
}

/** Spells a flag in the style of its old value: `no` becomes `yes`, and `False` becomes `True`. */
function flagLike(flag: Pair, yes: boolean): string {
  const old = textOf(flag);
  const word = (SPELLINGS.find((each) => each.some((one) => one === old.toLowerCase())) ?? SPELLINGS[0])[yes ? 1 : 0];
  if (/^[A-Z]+$/.test(old)) return word.toUpperCase();
  return /^[A-Z]/.test(old) ? word.replace(/^./, (first) => first.toUpperCase()) : word;
}

function markLine(text: string, { value, tail, text: line }: LineEntry, status: TaskStatus): Edit[] {
  const box = findBox(`-${line}`, 0);
  if (box) {
    const start = text.indexOf("[", value.start) + 1;
    const mark = MARK_OF[status === "optional" ? "open" : status];
    return box.status === status ? [] : [{ start, end: text.indexOf("]", start), text: mark }];
  }
  const raw = text.slice(tail.start, tail.end);
  const remark = status === "open" ? "" : ` (${status})`;
  const old = REMARK.exec(raw);
  if (old) return [{ start: tail.start + old.index, end: tail.start + old.index + old[0].length, text: remark }];
  return [insertion(/^["']/.test(raw) ? tail.end - 1 : tail.end, remark)];
}
