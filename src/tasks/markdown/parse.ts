import type { Task, TaskStatus } from "../../core/tasks.ts";
import type { ListedTask } from "../source.ts";
import { type BoxStatus, splitLines } from "./boxes.ts";
import { readFields, unquote } from "./fields.ts";
import { identify, splitId, words } from "./identity.ts";
import { type Block, outline } from "./outline.ts";

export interface MarkdownTask extends ListedTask {
  block: Block;
}

export interface Parsed {
  lines: string[];
  tasks: MarkdownTask[];
  notices: string[];
}

export function parseMarkdown(text: string, known: readonly Task[] = []): Parsed {
  const lines = splitLines(text);
  const { blocks, notices } = outline(lines);
  const named = blocks.map((block) => {
    const heading = block.box ? block.heading : block.heading.replace(/^[^\p{L}*_]+/u, "");
    return { ...splitId(heading), status: statusOf(block), block };
  });
  const ids = identify(named, known);
  const lookUp = dependencyFinder(
    named.map(({ title }, index) => ({ title, id: ids[index] ?? "" })),
    known,
  );
  const statusBefore = new Map(known.map((task) => [task.id, task.status]));

  const tasks = named.map(({ title, status, block }, index): MarkdownTask => {
    const id = ids[index] ?? "";
    const { depends, mentions, ...fields } = readFields(block.heading, block.items);
    const wanted = depends.flatMap(lookUp);
    const dependsOn = [...new Set([...wanted, ...mentions.flatMap(lookUp)].flatMap((found) => found.id ?? []))];
    // With no box to hold a mark, only the run knows how far it is.
    const unmarkable = !block.box && block.steps.length === 0;
    return {
      id,
      title,
      status: unmarkable ? (statusBefore.get(id) ?? status) : status,
      dependsOn,
      ...fields,
      text: lines.slice(block.start, block.end).join("").trimEnd(),
      section: block.section,
      line: block.start + 1,
      unknownDependencies: wanted.flatMap((found) => (found.id ? [] : found.name)),
      block,
    };
  });
  return { lines, tasks, notices };
}

function statusOf(block: Block): TaskStatus {
  const status = statusOfBoxes(block);
  return block.optional && status !== "done" && status !== "dropped" ? "optional" : status;
}

function statusOfBoxes({ box, steps }: Block): BoxStatus {
  if (box && box.status !== "done") return box.status;
  const marks = new Set(steps.map((step) => step.status));
  const unfinished = (["blocked", "in-progress", "open"] as const).find((status) => marks.has(status));
  if (unfinished) return unfinished;
  if (box || marks.has("done")) return "done";
  return marks.has("dropped") ? "dropped" : "open";
}

interface Found {
  name: string;
  id: string | undefined;
}

/** Finds the tasks that a list such as `T1, T3-T5 and "Add login"` names. */
function dependencyFinder(tasks: Pick<Task, "id" | "title">[], known: readonly Task[]): (list: string) => Found[] {
  // A finished task may have been taken out of the file.
  const all = [...known, ...tasks];
  let names: Map<string, string> | undefined;
  const find = (name: string): string | undefined => {
    names ??= new Map([
      ...all.map(({ id, title }): [string, string] => [words(title), id]),
      ...all.map(({ id }): [string, string] => [words(id), id]),
    ]);
    return names.get(words(name)) ?? names.get(words(name).replace(/^tasks? /, ""));
  };
  const findAll = (name: string): Found[] => {
    const id = find(name);
    if (id) return [{ name, id }];
    const ends = name.split(/\s*(?:[-–]|\.\.)\s*/).map(find);
    const [first = -1, last = -1] = ends.map((end) => tasks.findIndex((task) => task.id === end));
    if (ends.length === 2 && first >= 0 && last > first)
      return tasks.slice(first, last + 1).map(({ id }) => ({ name, id }));
    const parts = name.split(/\s+/).map((part) => ({ name: part, id: find(part) }));
    return parts.every((part) => part.id) ? parts : [{ name, id: undefined }];
  };
  return (list) =>
    find(list)
      ? findAll(list)
      : list
          .replace(/\([^()]*\)/g, "")
          .split(/[,;，、&]|\band\b/)
          .map(unquote)
          .filter(Boolean)
          .flatMap(findAll);
}
