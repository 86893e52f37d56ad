import { type Edit, insertion } from "../../core/edits.ts";
import type { TaskStatus } from "../../core/tasks.ts";
import { findBox, MARK_OF } from "../common/boxes.ts";
import { lineEnding } from "../common/lines.ts";
import type { Dialect } from "./dialects.ts";
import type { Entry, KeyedEntry, LineEntry } from "./entries.ts";
import { gapBefore, lineEnd, lineStart, skipBack } from "./offsets.ts";
import { isFlag, isYes, OWN_KEY, REMARK, SPELLINGS, statusOfSwitch, statusOfWord } from "./status.ts";
import { type Mapping, type Pair, textOf } from "./tree.ts";

/** The conventions describe how the tasks of one file say that they are open or done. */
export interface Conventions {
  /** A finished task that has no key for its status yet gets this pair. */
  tick: { key: string; value: string };
  words: Record<"open" | "done", string>;
  /** The file's tool has these words, which Ralph writes instead of its own key. */
  toolWords: Dialect["words"];
}

const LITERAL = /^(?:true|false|0|1)$/;

/** Edits to the target's mapping follow the style of the text around it. */
interface Target {
  text: string;
  mapping: Mapping;
  /** New pairs go after this one. */
  anchor: Pair;
}

export function findConventions(entries: readonly Entry[], { words: toolWords }: Dialect): Conventions {
  const keyed = entries.filter(
    (entry): entry is KeyedEntry => entry.kind === "keyed" && typeof entry.title !== "string",
  );
  const used = [...new Set(keyed.map(({ word }) => textOf(word)))];
  const wordFor = (status: TaskStatus): string =>
    used.find((word) => statusOfWord(word) === status) ?? toolWords?.[status] ?? status;
  const words = { open: wordFor("open"), done: wordFor("done") };
  const withTick = (key: string, value: string): Conventions => ({ words, toolWords, tick: { key, value } });
  const flag = keyed.find((entry) => entry.flag)?.flag;
  const word = keyed.find((entry) => entry.word)?.word;
  if (flag) return withTick(flag.key.text, "true");
  if (word || toolWords) return withTick(word?.key.text ?? "status", words.done);
  return withTick(/stories/i.test(entries[0]?.list.key ?? "") ? "passes" : "completed", "true");
}

interface Marking {
  text: string;
  entry: Entry;
  /** `earlier` is the same task before the agent's turn. Its status word is restored when a claim is undone. */
  earlier: Entry | undefined;
  status: TaskStatus;
  conventions: Conventions;
}

/** A task's own keys only become open or done, which every tool knows, or a word of the file's tool. Any other status goes in `OWN_KEY`. */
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
  const earlierWord = earlier?.kind === "keyed" ? textOf(earlier.word) : "";
  const toolWord = conventions.toolWords?.[status];
  const exact = toolWord ? [current, earlierWord, toolWord].filter((each) => statusOfWord(each) === status) : [];
  const candidates = isDone
    ? [current, conventions.words.done]
    : [...exact, current, earlierWord, conventions.words.open];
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

/** Returns true if a task can have this status while its own key says `word`. */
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

/** `value` is one word. A pair that is only inherited is overridden. */
function setPair(target: Target, pair: Pair, value: string): Edit {
  const { text, mapping } = target;
  if (!mapping.pairs.includes(pair)) return addPair(target, pair.key.text, value);
  const { start, end } = pair.value;
  const old = text.slice(start, end);
  const quote = /^["']/.exec(old)?.[0];
  const word = quote ? quote + value + quote : spell(target, value);
  const before = old === "" && text[start - 1] === ":" ? " " : "";
  const after = old === "" && text[start] === "#" ? " " : "";
  return { start, end, text: before + word + after };
}

function addPair(target: Target, name: string, value: string): Edit {
  const { text, mapping, anchor } = target;
  const { key, value: last } = anchor;
  if (mapping.flow) {
    const colon = /^\s*:[ \t]?/.exec(text.slice(key.end, last.start))?.[0].replace(/^\s+/, "");
    const gap = gapBefore(text, key.start) || (colon === ":" ? "" : " ");
    return insertion(last.end, `,${gap}${spell(target, name)}${colon ?? ": "}${spell(target, value)}`);
  }
  const indent = text.slice(lineStart(text, key.start), key.start).replace(/\S/g, " ");
  return insertion(lineEnd(text, last.end), `${lineEnding(text)}${indent}${name}: ${value}`);
}

/** Removing a pair that `addPair` wrote gives back the same bytes. */
function removePair(target: Target, pair: Pair): Edit {
  const { text } = target;
  const { pairs, flow } = target.mapping;
  const { key, value } = pair;
  const at = pairs.indexOf(pair);
  const before = skipBack(text, key.start, /\s/);
  const removal = (start: number, end: number): Edit => ({ start, end, text: "" });
  if (at < 0) return setPair(target, pair, "open");
  if (at === 0) return removal(key.start, pairs[1]?.key.start ?? value.end);
  if (!flow) return removal(key.start - gapBefore(text, key.start).length, lineEnd(text, value.end));
  if (text.slice(pairs[at - 1]?.value.end, before).trim() === ",") return removal(before - 1, value.end);
  return removal(key.start, pairs[at + 1]?.key.start ?? value.end);
}

/** Quotes a word if the keys are quoted, as in JSON. */
function spell({ text, anchor }: Target, word: string): string {
  return text[anchor.key.start] === '"' && !LITERAL.test(word) ? `"${word}"` : word;
}
