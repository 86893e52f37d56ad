// Each tool that keeps its plan as data has a row here, which says where its tasks are and how it marks them.
import type { TaskStatus } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { type Entry, findEntries, type KeyedEntry, readEntry, refuseOtherLists } from "./entries.ts";
import { findPair, type Pair, ParseError, quoted, type Sequence, textOf, type Value } from "./tree.ts";

export interface Dialect {
  entries(root: Value | null): Entry[];
  /** The tool has these words for a status. Any other status goes in Ralph's own key. */
  words?: Partial<Record<TaskStatus, string>>;
  /** The tool's tasks depend on each other by their order alone. */
  isOrdered?: true;
  /** The tool takes a task for done whatever its subtasks say. */
  ignoresOpenSteps?: true;
  /** Each entry is a whole file of a packed list. */
  hasFileEntries?: true;
  /** Whatever stands above the tasks is the tool's own, and says nothing of the work. */
  hasNoPreamble?: true;
}

/** These types of dependency hold a bead back. The others, such as `related`, only link two beads. */
const BLOCKING = ["blocks", "conditional-blocks", "waits-for"];
const NOT_WORK = ["message", "event", "molecule", "gate"];
const BOOKKEEPING = /^(?:_type|dependencies|content_hash|source_repo|\w+_(?:at|by|count))$/;
const EPIC = /^epic-(\d+[a-z]?(?:[.-]\d+)?)$/i;

export const generic: Dialect = {
  entries(root) {
    const entries = findEntries(root);
    refuseOtherLists(root, entries);
    return entries;
  },
};

export function taskMaster(tag: string): Dialect {
  return {
    words: { open: "pending", "in-progress": "in-progress", done: "done", blocked: "blocked", dropped: "cancelled" },
    ignoresOpenSteps: true,
    entries(root) {
      const tags = pairsOf(root).filter(({ value }) => findPair(pairsOf(value), ["tasks"]));
      if (!root) return [];
      // A file from before Task Master had tags has its one list at the top.
      const active = findPair(pairsOf(root), ["tasks"]) ? root : tags.find(({ key }) => key.text === tag)?.value;
      if (!active && tags.length === 0) return findEntries(root);
      if (!active) {
        const fix = `Switch to one of ${some(tags.map(({ key }) => key.text))} with \`task-master use-tag\`.`;
        throw new ParseError(root.start, `the active tag, ${quoted(tag)}, is not in this file`, fix);
      }
      return describe(listIn(active, "tasks"), ({ pairs }) => ({
        // A task may wait for another's subtask, such as 3.1, which is done when that task is.
        mentions: itemsOf(findPair(pairs, ["dependencies"]))
          .flatMap((item) => (item.kind === "scalar" && /^(\d+)\.\d+$/.exec(item.text)?.[1]) || [])
          .filter((id) => id !== textOf(findPair(pairs, ["id"]))),
      }));
    },
  };
}

export const cursor: Dialect = {
  words: { open: "pending", "in-progress": "in_progress", done: "completed", dropped: "cancelled" },
  entries: (root) =>
    describe(listIn(root, "todos"), ({ pairs, title }) => ({ title: findPair(pairs, ["content"]) ?? title })),
};

export const beads: Dialect = {
  words: { open: "open", "in-progress": "in_progress", done: "closed", blocked: "blocked", optional: "deferred" },
  entries(root) {
    if (root?.kind !== "sequence") return [];
    const isWork = ({ value }: { value: Value }): boolean =>
      ["", "issue"].includes(field(value, "type")) &&
      field(value, "status") !== "pinned" &&
      !NOT_WORK.includes(field(value, "issuetype"));
    return describe({ ...root, items: root.items.filter(isWork) }, ({ pairs, value }) => {
      const links = itemsOf(findPair(pairs, ["dependencies"]));
      const targets = (types: string[]): string[] =>
        links.flatMap((link) => (types.includes(field(link, "type") || "blocks") ? field(link, "dependsonid") : []));
      return {
        pairs: pairs.filter(({ key }) => !BOOKKEEPING.test(key.text)),
        mentions: targets(BLOCKING),
        parent: targets(["parent-child"])[0],
        mayBeGroup: ["epic", "milestone"].includes(field(value, "issuetype")),
      };
    });
  },
};

export const backlog: Dialect = {
  words: { open: "To Do", "in-progress": "In Progress", done: "Done" },
  hasFileEntries: true,
  entries: (root) => describe(root, ({ value }) => ({ parent: field(value, "parenttaskid") })),
};

/** BMAD has no word for a blocked or dropped story, and no room for another key, so Ralph's own word takes its place. */
export const bmad: Dialect = {
  words: {
    open: "ready-for-dev",
    "in-progress": "in-progress",
    done: "done",
    blocked: "blocked",
    dropped: "dropped",
    optional: "deferred",
  },
  isOrdered: true,
  hasNoPreamble: true,
  entries(root) {
    const statuses = findPair(pairsOf(root), ["developmentstatus"])?.value;
    if (!statuses || (statuses.kind === "scalar" && statuses.text === "")) return [];
    if (statuses.kind !== "mapping")
      throw new ParseError(
        statuses.start,
        '"development_status" is not a mapping',
        "Give each story a line: KEY: STATUS.",
      );
    const { flow, start, end } = statuses;
    const list = { sequence: { kind: "sequence", flow, items: [], start, end } as Sequence, key: "", section: null };
    let epic: string | undefined;
    // A retrospective is a meeting, and no work for an agent.
    const work = statuses.pairs.filter(({ key }) => !/^epic-.*-retrospective$/i.test(key.text));
    return work.map((word): KeyedEntry => {
      const { start: from, text: id } = word.key;
      const isEpic = EPIC.test(id);
      if (isEpic) epic = id;
      const value = { ...statuses, origin: word, pairs: [word], start: from, end: word.value.end };
      const title = id.replace(/^(?:\d+[a-z]?[.-]){1,2}(?=.)/, "").replaceAll("-", " ");
      const family = isEpic ? { mayBeGroup: true } : { parent: epic };
      const rest = { flag: undefined, note: undefined, openSteps: [], pairs: [] };
      return { kind: "keyed", list, from, value, word, title, ownId: id, ...family, ...rest };
    });
  },
};

/** Reads a list's entries, and adds what only their tool knows about each. */
function describe(sequence: Value | null, factsOf: (entry: KeyedEntry) => Partial<KeyedEntry>): Entry[] {
  if (sequence?.kind !== "sequence") return [];
  const list = { sequence, key: "", section: null };
  return sequence.items.map((item) => {
    const entry = readEntry({ list, ...item });
    return entry.kind === "keyed" ? Object.assign(entry, factsOf(entry)) : entry;
  });
}

function listIn(parent: Value | null, name: string): Value | null {
  const pair = findPair(pairsOf(parent), [name]);
  if (!pair || pair.value.kind === "sequence" || (pair.value.kind === "scalar" && !textOf(pair)))
    return pair?.value ?? null;
  throw new ParseError(pair.key.start, `${quoted(name)} is not a list`, "Make each task an item of a list.");
}

function pairsOf(value: Value | null): Pair[] {
  return value?.kind === "mapping" ? value.pairs : [];
}

function itemsOf(pair: Pair | undefined): Value[] {
  return pair?.value.kind === "sequence" ? pair.value.items.map(({ value }) => value) : [];
}

function field(value: Value, name: string): string {
  return textOf(findPair(pairsOf(value), [name]));
}
