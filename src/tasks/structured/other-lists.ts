import { isSettled } from "../common/boxes.ts";
import type { Entry } from "./entries.ts";
import { isUnfinishedMark, markOf, readLine, statusOfWord } from "./status.ts";
import { nameOf, type Pair, ParseError, quoted, type Value } from "./tree.ts";

/** Everything listed under such a key is work, whether or not it has a mark. */
const WORK = /^(?:todos?|backlog|pending|inprogress|doing|wip|blocked|bugs|defects|chores)$/;
/** Entries under such a key may have a status, but are not work, or not yet. */
const NOT_WORK = /risk|question|assumption|decision|dependenc|phase|epic|milestone|sprint|future|outofscope/;

/** Open work in a list that is not read would let a run complete without it. */
export function refuseOtherLists(root: Value | null, entries: Entry[]): void {
  const tasks = new Set<Value>(entries.map(({ value }) => value));
  const holdsTasks = (value: Value): boolean => tasks.has(value) || childrenOf(value).some(holdsTasks);

  const visit = (value: Value): void => {
    if (tasks.has(value)) return;
    if (value.kind === "sequence") for (const item of value.items) visit(item.value);
    for (const pair of value.kind === "mapping" ? value.pairs : []) {
      if (!holdsTasks(pair.value)) {
        if (isNoWork(nameOf(pair.key.text))) continue;
        if (hasOpenWork(pair)) throw refusal(pair);
      }
      visit(pair.value);
    }
  };
  if (root) visit(root);
}

function isNoWork(name: string): boolean {
  return NOT_WORK.test(name) || ["done", "dropped", "optional"].includes(statusOfWord(name) ?? "");
}

function hasOpenWork({ key, value }: Pair): boolean {
  const isOpen = ({ value: item }: { value: Value }): boolean => {
    const mark = markOf(item);
    if (mark) return isUnfinishedMark(mark);
    return WORK.test(nameOf(key.text)) && (item.kind !== "scalar" || !isSettled(readLine(item.text).status));
  };
  return value.kind === "sequence" && value.items.some(isOpen);
}

function refusal({ key }: Pair): ParseError {
  const cause = `${quoted(key.text)} has open work, and is not the list of tasks`;
  return new ParseError(key.start, cause, 'Move its entries to that list, or name it "future" to leave them out.');
}

function childrenOf(value: Value): Value[] {
  if (value.kind === "scalar") return [];
  return (value.kind === "mapping" ? value.pairs : value.items).map((child) => child.value);
}
