import type { TaskDraft } from "../../core/recovery.ts";
import { lineEnding } from "../common/lines.ts";
import { partIds } from "../common/part-ids.ts";
import type { KeyedEntry } from "./entries.ts";
import { blanksBefore, lineStart } from "./offsets.ts";
import type { Parsed } from "./parse.ts";
import { asJson, findPair, nameOf, type Pair } from "./tree.ts";

/** Returns the text with new entries above the task `before`, each with that one's keys and layout. */
export function insertEntries({ text, tasks }: Parsed, drafts: TaskDraft[], before: string): string | null {
  const entry = tasks.find(({ id }) => id === before)?.entry;
  if (!entry) return null;
  const { from, value, list } = entry;
  const ids = partIds(before, drafts.length, tasks);
  const newLineAt = (offset: number): string =>
    lineEnding(text) + text.slice(lineStart(text, offset), offset).replace(/\S/g, " ");
  const items = drafts.map((draft, at) => {
    if (entry.kind === "line") return JSON.stringify(`${draft.title}. ${draft.description}`);
    const pairs = pairsOf(entry, draft, ids[at]);
    const first = entry.value.pairs[0]?.key.start ?? value.start;
    if (!entry.value.flow) return pairs.map(([key, json]) => `${key}: ${json}`).join(newLineAt(first));
    const gap = blanksBefore(text, first);
    const inside = pairs.map(([key, json]) => `${JSON.stringify(key)}: ${json}`).join(`,${gap || " "}`);
    return `{${gap}${inside}${blanksBefore(text, value.end - 1)}}`;
  });
  const dash = text.slice(from, value.start).replace(/^(-\s+).*/s, "$1");
  const after = list.sequence.flow ? `,${blanksBefore(text, from) || " "}` : newLineAt(from);
  return text.slice(0, from) + items.map((item) => dash + item + after).join("") + text.slice(from);
}

/** A new entry has the other's status and place in the order. Each pair is a key and a value in JSON. */
function pairsOf(
  { pairs, title, flag, word }: KeyedEntry,
  draft: TaskDraft,
  id: string | undefined,
): [string, string][] {
  const idKey = findPair(pairs, ["id"])?.key.text;
  const given = typeof title === "string" ? idKey : title.key.text;
  const titleKey = !given || given === idKey || nameOf(given) === "description" ? "title" : given;
  const own = { ...(idKey && id && { [idKey]: id }), [titleKey]: draft.title, description: draft.description };
  const copied = [findPair(pairs, ["priority"]), findPair(pairs, ["parallelgroup"]), flag, word];
  return [
    ...Object.entries(own).map(([key, text]): [string, string] => [key, JSON.stringify(text)]),
    ...copied
      .filter((pair): pair is Pair => pair !== undefined)
      .map(({ key, value }): [string, string] => [key.text, asJson(value)]),
  ];
}
