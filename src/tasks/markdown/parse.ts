import { byId, isOpen, type Task, type TaskStatus } from "../../core/tasks.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { isSettled, statusOfBoxes } from "../common/boxes.ts";
import { resolveDependencies, withStages } from "../common/dependencies.ts";
import { gateNotices, gatherFields, readField } from "../common/fields.ts";
import { identify } from "../common/identity.ts";
import { splitLines } from "../common/lines.ts";
import { splitId } from "../common/titles.ts";
import type { ListedTask } from "../source.ts";
import { findNotices, findUnclosed } from "./notices.ts";
import { type Block, type Heading, hasBoxes, isOptional, outline } from "./outline.ts";
import { foundationStages, placeOf } from "./spec-kit.ts";
import { blockTokens } from "./tokens.ts";

export interface MarkdownTask extends ListedTask {
  block: Block;
}

export interface Parsed {
  /** The lines of the whole file, without any byte-order mark. */
  lines: string[];
  tasks: MarkdownTask[];
  headings: Heading[];
  notices: string[];
  /** The line of a fence or comment that is never closed, and so hides unfinished boxes. */
  unclosed: number | null;
}

export function parseMarkdown(text: string, known: readonly Task[] = []): Parsed {
  const lines = splitLines(withoutBom(text));
  const tokens = blockTokens(lines);
  const { blocks, headings } = outline(lines, tokens);
  const drafts = blocks.map((block) => {
    const fields = block.items.flatMap((line) => readField(lines[line] ?? "") ?? []);
    return {
      status: statusOf(block),
      text: lines.slice(block.start, block.end).join("").trimEnd(),
      section: block.section?.text ?? null,
      line: block.start + 1,
      block,
      ...splitId(block.box ? block.text : block.text.replace(/^[^\p{L}*_]+/u, "")),
      ...gatherFields(block.text, fields),
      ...placeOf(block),
    };
  });

  const before = byId(known);
  const tasks = resolveDependencies(identify(drafts, known), known).map(
    ({ ownId, depends, mentions, gateNotice, ...task }) => {
      // A task with no box has nowhere to hold a mark, so only the run knows its status.
      const isRemembered = !hasBoxes(task.block) && task.status !== "optional";
      const remembered = isRemembered ? before.get(task.id)?.status : undefined;
      return remembered && remembered !== "optional" ? { ...task, status: remembered } : task;
    },
  );
  const notices = findNotices(
    lines,
    tokens,
    blocks,
    tasks.filter(isOpen).map(({ block }) => block),
  );
  return {
    lines,
    tasks: withStages(tasks, foundationStages(tasks)),
    headings,
    // A run shows only the first few notices, so those about gates come first.
    notices: [...gateNotices(drafts), ...notices],
    unclosed: findUnclosed(lines, tokens),
  };
}

function statusOf(block: Block): TaskStatus {
  const { box, steps } = block;
  const marks = steps.map((step) => step.status);
  const status = statusOfBoxes(box?.status, marks);
  return isOptional(block) && !isSettled(status) ? "optional" : status;
}
