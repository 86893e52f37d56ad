import { byId, isOpen, type Task } from "../../core/tasks.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import type { BoxStatus } from "../common/boxes.ts";
import { withStages } from "../common/dependencies.ts";
import { type Linker, newLinker } from "../common/drafts.ts";
import { gateNotices } from "../common/fields.ts";
import {
  type Family,
  type Group,
  type Grouped,
  inFileOrder,
  openStepNotices,
  separateGroups,
  withEarlierTick,
} from "../common/groups.ts";
import type { ListedTask } from "../source.ts";
import { type BlockDraft, type Document, documentReader, type Meanings } from "./document.ts";
import { openTaskNotices, worded } from "./notices.ts";
import { type Block, hasBoxes, isTicked } from "./outline.ts";
import { type Criteria, findCriteria } from "./sections.ts";
import { foundationStages } from "./spec-kit.ts";

export interface MarkdownTask extends ListedTask {
  block: Block;
}

/** A style is how one tool's Markdown differs from the rest. */
export interface Style {
  /** Ralph writes `marks` in place of its own, and reads the marks in `meanings` as the tool does. */
  marks?: Partial<Record<BoxStatus, string>>;
  meanings?: Meanings;
  /** The tool's tasks depend on each other by their order alone. */
  isOrdered?: true;
}

/** The lines make up the whole file, without any byte-order mark. */
export interface Parsed extends Grouped<MarkdownTask>, Pick<Document, "lines" | "headings" | "content" | "unclosed"> {
  criteria: Criteria;
  checks: string[];
  notices: string[];
  /** These notices are about lines that look like open work. */
  unread: string[];
}

export type Parse = (text: string, known?: readonly Task[]) => Parsed;

export const parseMarkdown: Parse = (text, known) => markdownParser()(text, known);

/** The parser gives what `parseMarkdown` would, and reuses its own work on the texts before. */
export function markdownParser(style: Style = {}): Parse {
  const [read, link] = [documentReader(style.meanings), newLinker(({ block }: BlockDraft) => ({ block }))];
  return (text, known = []) => findTasks(read(withoutBom(text)), known, link, style);
}

function findTasks(
  document: Document,
  known: readonly Task[],
  link: Linker<BlockDraft, { block: Block }>,
  style: Style,
): Parsed {
  const { lines, headings, content, unclosed, validation } = document;
  const criteria = findCriteria(lines, document, known);
  const drafts = document.drafts.filter(({ block }) => !criteria.blocks.has(block));
  let before: Map<string, Task> | undefined;
  const listed = link(drafts, known).map((task) => {
    if (task.status !== "open" || (hasBoxes(task.block) && !isTicked(task.block))) return task;
    before ??= byId(known);
    return withKnownStatus(task, before.get(task.id));
  });
  const staged = withStages(listed, foundationStages(listed));
  const { tasks, groups } = separateGroups(staged, known, numberedFamily(staged));
  const open = tasks.filter(isOpen).map(({ block }) => block);
  const notices = worded(new Map([...openTaskNotices(lines, open), ...document.notices]));
  return {
    lines,
    headings,
    content,
    unclosed,
    tasks: withGroupTexts(style.isOrdered ? inFileOrder(tasks) : tasks, groups),
    groups,
    criteria,
    checks: validation.checks,
    // A run shows only the first few notices, so those about gates come first.
    notices: [...gateNotices(drafts), ...notices, ...validation.notices, ...openStepNotices(tasks)],
    unread: worded(document.unread),
  };
}

/** The task's text leaves it open, and it has either no box or a tick above open steps. */
function withKnownStatus(task: MarkdownTask, known: Task | undefined): MarkdownTask {
  if (isTicked(task.block)) return withEarlierTick(task, known);
  // A task with no box has nowhere to hold a mark, so only the run knows its status.
  return known && known.status !== "optional" ? { ...task, status: known.status } : task;
}

/** `1.1` belongs to the `1` that stands above it, even where it is not indented. */
function numberedFamily(tasks: MarkdownTask[]): Family<MarkdownTask> {
  const parents = new Map<MarkdownTask, MarkdownTask | undefined>();
  for (const [at, task] of tasks.entries()) {
    if (!task.id.includes(".")) continue;
    let above = tasks[at - 1];
    while (above && !task.id.startsWith(`${above.id}.`)) above = parents.get(above);
    parents.set(task, above);
  }
  return {
    parentOf: (task) => parents.get(task),
    mayBeGroup: ({ block, check, humanGate, status }) =>
      block.box !== null && block.steps.length === 0 && !check && !humanGate && status !== "blocked",
  };
}

/** No agent gets a group as its task, so what the group says goes with each of its members. */
function withGroupTexts(tasks: MarkdownTask[], groups: Group<MarkdownTask>[]): MarkdownTask[] {
  if (groups.length === 0) return tasks;
  const heads = new Map(groups.flatMap(({ head, members }) => members.map((id) => [id, head])));
  return tasks.map((task) => {
    const head = heads.get(task.id);
    const context =
      head && `This is one part of the following, whose other parts are tasks of their own:\n${head.text}`;
    return context ? { ...task, text: `${task.text}\n\n${context}` } : task;
  });
}
