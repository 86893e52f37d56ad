import type { Token } from "markdown-it";
import { clip, collapse } from "../../core/text.ts";
import { type Box, findBox } from "../common/boxes.ts";
import { trimmedEnd } from "../common/lines.ts";
import { splitId } from "../common/titles.ts";
import { findStatusLine, type StatusLine } from "./status-line.ts";

/** Lines count from 0, and `end` is the first line after the span. */
export interface Span {
  start: number;
  end: number;
}

export interface Heading extends Span {
  level: number;
  text: string;
  /** A heading is optional if it is named Optional or the like, or is under one that is. */
  optional: boolean;
  parent: Heading | null;
  /** These list items stand directly under the heading, and have no box. */
  items: Span[];
}

/** A block is the lines of the file that make up one task. */
export interface Block extends Span {
  /** The text is the task's first line, without its list marker and its box. */
  text: string;
  /** A `Task N` heading needs no box. */
  box: Box | null;
  /** A heading with no box may end in a remark such as `✅ COMPLETED`, which stands for a tick. */
  remark: string | null;
  /** Only a heading with no box has its status line read. */
  statusLine: StatusLine | null;
  isHeading: boolean;
  steps: Box[];
  /** These lines hold the plain items directly under the task, which may be fields. */
  items: number[];
  section: Heading | null;
}

export interface Outline {
  blocks: Block[];
  /** A heading that is a task is not among these. */
  headings: Heading[];
}

interface OpenTask {
  block: Block;
  itemDepth: number;
  /** The level is 0 for a task that is a list item. */
  headingLevel: number;
}

const MAX_HEADING = 500;
const TASK_HEADING = /^[^\p{L}\p{N}]*(?:\d+[.)] )?Task \d[\w.]*\**\s*[:：]/iu;
/** ralphex also calls a task an iteration. In any other plan, such a heading is a sprint or an entry in a log. */
const ITERATION_HEADING = /^Iteration \d[\w.]*:/;
const RALPHEX_HEADING = "Validation Commands";
const DONE_WORD = "(?:done|completed?|finished)";
/** A bare word is a remark only after a dash, since a title may well end in "complete". */
const DONE_REMARK = new RegExp(
  String.raw`[ \t](?:[-–—] )?\*{0,2}(?:[✅✓✔☑]\ufe0f?(?: ?\*{0,2}\(?${DONE_WORD}\)?)?|[(\[](?:[✅✓✔☑]\ufe0f? ?)?${DONE_WORD}[)\]]|(?<=[-–—] \*{0,2})${DONE_WORD})\*{0,2}(?: ?[✅✓✔☑]\ufe0f?)?(?: \([^()]{0,60}\))?(?=\s*$)`,
  "iu",
);
const GROUP_HEADING = /^[^\p{L}]*(?:phase|milestone|epic|sprint|stage)\b/iu;
const OPTIONAL_HEADING =
  /^[^\p{L}]*(?:optional|future|future enhancements|nice[ -]to[ -]haves?)(?: ?\([^()]*\))?[^\p{L}]*$/iu;

export function outline(lines: string[], tokens: Token[]): Outline {
  const blocks: Block[] = [];
  const headings: Heading[] = [];
  let section: Heading | null = null;
  let latest: OpenTask | null = null;
  let isRalphex = false;
  let latestHeading = -1;

  const taskAt = (line: number): OpenTask | null => (latest && line < latest.block.end ? latest : null);

  function open({ start, end }: Span, text: string, box: Box | null, isHeading = false): Block {
    const remark = (isHeading && !box && DONE_REMARK.exec(lines[start] ?? "")?.[0]) || null;
    const title = remark ? text.replace(DONE_REMARK, "") : text;
    const block = { start, end, text: title, box, remark, statusLine: null, isHeading, steps: [], items: [], section };
    blocks.push(block);
    return block;
  }

  function readHeading(span: Span, level: number, index: number): void {
    const content = tokens[index + 1]?.content ?? "";
    const box = findBox(lines[span.start] ?? "", span.start);
    const text = clip(collapse(box ? textAfter(box, lines) : content), MAX_HEADING);
    latestHeading = span.start;
    isRalphex ||= text === RALPHEX_HEADING;
    const isNamedTask = TASK_HEADING.test(text) || (isRalphex && ITERATION_HEADING.test(text));
    const isOptional = OPTIONAL_HEADING.test(text);
    const task = taskAt(span.start);
    if (task && level > task.headingLevel && !isNamedTask && !isOptional) {
      if (box) task.block.steps.push(box);
      return;
    }
    const isTask = isNamedTask || (box !== null && text !== "" && !isOptional && !groupsTasks(text, level, index));
    if (task) task.block.end = span.start;
    // `Task 1` with nothing but `Task 1.1` and `Task 1.2` under it only groups them.
    if (task && isTask && level > task.headingLevel && !hasBoxes(task.block)) blocks.pop();

    while (section && section.level >= level) section = section.parent;
    if (isTask) {
      latest = {
        block: open({ start: span.start, end: lines.length }, text, box, true),
        itemDepth: 1,
        headingLevel: level,
      };
    } else {
      section = {
        level,
        text,
        optional: isOptional || section?.optional === true,
        parent: section,
        items: [],
        ...span,
      };
      headings.push(section);
    }
  }

  /** A heading with a box is a task, unless what stands under it is. The boxes under one that has an id are its steps. */
  function groupsTasks(text: string, level: number, index: number): boolean {
    const hasSteps = splitId(text).ownId !== null && !GROUP_HEADING.test(text);
    for (let at = index + 1; at < tokens.length; at++) {
      const { type, tag, map } = tokens[at] as Token;
      const isHeading = type === "heading_open";
      if (isHeading && Number(tag[1]) <= level) break;
      if (isHeading && TASK_HEADING.test(tokens[at + 1]?.content ?? "")) return true;
      const mayBeTask = isHeading || (type === "list_item_open" && !hasSteps);
      if (mayBeTask && map && findBox(lines[map[0]] ?? "", 0)) return true;
    }
    return false;
  }

  function readItem(span: Span, depth: number): void {
    const box = findBox(lines[span.start] ?? "", span.start);
    const task = taskAt(span.start);
    if (task && box) {
      if (box.optional && box.status === "open") return;
      // `- - [ ] a` opens two items on one line.
      if ((task.block.steps.at(-1) ?? task.block.box)?.line !== box.line) task.block.steps.push(box);
    } else if (task) {
      if (depth === task.itemDepth) task.block.items.push(span.start);
    } else if (box) {
      const below = lines.slice(span.start + 1, span.end);
      const text = textAfter(box, lines) || below.find((line) => line.trim())?.trim();
      if (text) latest = { block: open(span, text, box), itemDepth: depth + 2, headingLevel: 0 };
    } else if (depth === 1) {
      section?.items.push(span);
    }
  }

  function readParagraph({ start, end }: Span): void {
    const block = taskAt(start)?.block;
    if (!block?.isHeading || block.start !== latestHeading) return;
    for (let line = start; line < end; line++) block.statusLine ??= findStatusLine(lines[line] ?? "", line);
  }

  for (const [index, { type, map, level, tag }] of tokens.entries()) {
    if (!map) continue;
    const span = { start: map[0], end: map[1] };
    if (type === "paragraph_open") readParagraph(span);
    if (type === "list_item_open") readItem(span, level);
    if (type === "heading_open" && level === 0) readHeading(span, Number(tag[1]), index);
  }
  for (const block of blocks) {
    block.end = trimmedEnd(lines, block.start, block.end);
    // A tick with no word may be decoration, so it does not overrule the task's own boxes.
    if (hasBoxes(block) && !/\p{L}/u.test(block.remark ?? "")) block.remark = null;
    if (hasBoxes(block)) block.statusLine = null;
  }
  // Status lines alone leave a plan free-form, since its agent keeps them in words of its own.
  return { blocks: blocks.some((block) => hasBoxes(block) || block.remark) ? blocks : [], headings };
}

function textAfter(box: Box, lines: string[]): string {
  const text = lines[box.line]?.slice(box.end + 1) ?? "";
  return (box.optional ? text.slice(text.indexOf("*") + 1) : text).trim();
}

export function hasBoxes({ box, steps }: Block): boolean {
  return box !== null || steps.length > 0;
}

export function isTicked({ box, remark, statusLine }: Block): boolean {
  return remark !== null || statusLine?.isDone === true || box?.status === "done";
}

/** Replaces a heading's remark, or adds one. */
export function withRemark(line: string | undefined, remark: string): string {
  const bare = (line ?? "").replace(DONE_REMARK, "");
  return bare.trimEnd() + remark + bare.slice(bare.trimEnd().length);
}

export function isOptional({ box, section }: Block): boolean {
  return box?.optional === true || section?.optional === true;
}

export function headingsOver(block: Pick<Block, "section"> | undefined): Heading[] {
  const headings: Heading[] = [];
  for (let heading = block?.section; heading; heading = heading.parent) headings.push(heading);
  return headings;
}
