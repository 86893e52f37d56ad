import type { Surroundings } from "../source.ts";
import { childrenOf, LIST_KEYS } from "./entries.ts";
import type { Parsed } from "./parse.ts";
import { FLAG_KEYS, markOf, STATUS_KEYS } from "./status.ts";
import { asProse, findPair, nameOf, type Pair, type Value } from "./tree.ts";

/** A tool keeps these keys for itself, and they tell an agent nothing. */
const BOOKKEEPING = /^(?:\$?schema|version|branchname|(?:created|updated|generated|lastmodified)(?:at)?)$/;

/**
 * The preamble is the comment that opens a YAML file, and the keys at the top. The section is the keys of the phases
 * that hold the task, and the text of the epics that it belongs to.
 */
export function dataAround({ text, tasks, groups }: Parsed, root: Value | null, id: string): Surroundings {
  const entry = tasks.find((task) => task.id === id)?.entry;
  const path = root && entry ? pathTo(entry.list.sequence, root) : [];
  const [top = [], ...below] = path.map((holder) =>
    holder.kind === "mapping" ? asProse(wordsIn(holder.pairs.filter(({ value }) => !path.includes(value)))) : [],
  );
  const opening = text.slice(0, root?.start ?? 0).split(/\r\n?|\n/);
  const comment = opening.flatMap((line) => /^#(?: (.*))?$/.exec(line)?.[1] ?? []);
  const epics = groups.filter(({ members }) => members.includes(id)).map(({ head }) => head.text);
  return { preamble: [...comment, ...top].join("\n"), section: [...below.flat(), ...epics].join("\n") };
}

/** Returns the values that hold `target`, from `value` down to itself. */
function pathTo(target: Value, value: Value): Value[] {
  const child = childrenOf(value).find(({ start, end }) => start <= target.start && target.end <= end);
  return child && value !== target ? [value, ...pathTo(target, child)] : [value];
}

function wordsIn(pairs: Pair[]): Pair[] {
  return pairs.flatMap(({ key, value }) => {
    const name = nameOf(key.text);
    if (BOOKKEEPING.test(name) || [...FLAG_KEYS, ...STATUS_KEYS].includes(name) || holdsWork(value)) return [];
    return { key, value: value.kind === "mapping" ? { ...value, pairs: wordsIn(value.pairs) } : value };
  });
}

function holdsWork(value: Value): boolean {
  if (value.kind === "mapping" && findPair(value.pairs, LIST_KEYS)) return true;
  return childrenOf(value).some((child) => (value.kind === "sequence" && markOf(child)) || holdsWork(child));
}
