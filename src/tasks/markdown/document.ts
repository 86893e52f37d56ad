// A document is all that a Markdown plan says by itself, whatever a run knows of its tasks.
import type { TaskStatus } from "../../core/tasks.ts";
import { type Box, type BoxStatus, findBox, isSettled, statusOfBoxes, withMark, withoutMark } from "../common/boxes.ts";
import type { Draft } from "../common/drafts.ts";
import { gatherFields, readField } from "../common/fields.ts";
import { splitLines } from "../common/lines.ts";
import { Recent } from "../common/recent.ts";
import { splitId } from "../common/titles.ts";
import { findNotices, findUnclosed, type LineNotices } from "./notices.ts";
import { type Block, isOptional, isTicked, type Outline, outline, withRemark } from "./outline.ts";
import { findValidation } from "./sections.ts";
import { placeOf } from "./spec-kit.ts";
import { withStatus } from "./status-line.ts";
import { blockTokens } from "./tokens.ts";

/** These marks mean something else to the plan's tool than to Ralph. */
export type Meanings = Record<string, BoxStatus>;

export interface BlockDraft extends Draft {
  block: Block;
}

export interface Document extends Outline, LineNotices {
  text: string;
  lines: string[];
  /** The content is the text without its marks. */
  content: string;
  /** Each block has a draft, at the same index. */
  drafts: BlockDraft[];
  validation: { checks: string[]; notices: string[] };
  /** A fence or comment opens on this line and is never closed, so it hides unfinished boxes. */
  unclosed: number | null;
}

/** If a text differs from a recent one only in its tasks' marks, the reader reads no other task again. */
export function documentReader(meanings: Meanings = {}): (text: string) => Document {
  const recent = new Recent<Document>();
  return (text) =>
    recent.get(
      (document) => document.text === text,
      (others) =>
        others.reduce<Document | null>((found, other) => found ?? withNewMarks(other, text, meanings), null) ??
        readWhole(text, meanings),
    );
}

function readWhole(text: string, meanings: Meanings): Document {
  const lines = splitLines(text);
  const tokens = blockTokens(lines);
  const found = outline(lines, tokens);
  const unmarked = lines.map(withoutMark);
  for (const { start, box, steps, remark, statusLine } of found.blocks) {
    for (const each of box ? [box, ...steps] : steps) each.status = meaningOf(each, lines, meanings);
    if (remark) unmarked[start] = withRemark(lines[start], "");
    if (statusLine) unmarked[statusLine.line] = withStatus(lines[statusLine.line], "");
  }
  return {
    ...found,
    text,
    lines,
    content: unmarked.join(""),
    drafts: found.blocks.map((block) => draftOf(block, lines)),
    validation: findValidation(lines, found),
    ...findNotices(lines, tokens, found),
    unclosed: findUnclosed(lines, tokens),
  };
}

/**
 * Returns null unless `text` is the old one with other marks in its tasks' boxes. It keeps the old lines, since a slice
 * of each new text would hold all of that text in memory.
 */
function withNewMarks(old: Document, text: string, meanings: Meanings): Document | null {
  const lines = [...old.lines];
  const newBoxes = new Map<number, Box>();
  const changed = new Set<number>();
  let [offset, at] = [0, 0];
  for (let line = 0; line < lines.length; offset += lines[line++]?.length ?? 0) {
    const before = lines[line] ?? "";
    if (text.startsWith(before, offset)) continue;
    while ((old.blocks[at + 1]?.start ?? lines.length) <= line) at++;
    const block = old.blocks[at];
    const box = block && [block.box, ...block.steps].find((each) => each?.line === line);
    // A starred box is a step only while it has a mark, and a task with no words takes the next line as its text.
    if (!box || box.optional || block.text === before.trim()) return null;
    const mark = /^[^\]\r\n]*/.exec(text.slice(offset + box.start, offset + box.start + 8))?.[0] ?? "";
    const now = withMark(before, box, mark);
    const found = findBox(now, line);
    if (found?.start !== box.start || !text.startsWith(now, offset)) return null;
    lines[line] = now;
    newBoxes.set(line, { ...found, status: meaningOf(found, lines, meanings) });
    changed.add(at);
  }
  if (offset !== text.length) return null;

  const current = (box: Box): Box => newBoxes.get(box.line) ?? box;
  const drafts = old.drafts.map((draft, index) => {
    if (!changed.has(index)) return draft;
    const { block } = draft;
    return draftOf({ ...block, box: block.box && current(block.box), steps: block.steps.map(current) }, lines);
  });
  return { ...old, text, lines, drafts, blocks: drafts.map(({ block }) => block) };
}

function meaningOf({ line, start, end, status }: Box, lines: string[], meanings: Meanings): BoxStatus {
  return meanings[lines[line]?.slice(start, end) ?? ""] ?? status;
}

function draftOf(block: Block, lines: string[]): BlockDraft {
  const fields = block.items.flatMap((line) => readField(lines[line] ?? "") ?? []);
  const { ownId, title } = splitId(block.box ? block.text : block.text.replace(/^[^\p{L}*_]+/u, ""));
  const text = lines.slice(block.start, block.end).join("").trimEnd();
  const own = {
    ownId,
    title,
    text,
    block,
    status: statusOf(block),
    section: block.section?.text ?? null,
    line: block.start + 1,
  };
  return Object.assign(own, gatherFields(block.text, fields), placeOf(block));
}

function statusOf(block: Block): TaskStatus {
  const marks = block.steps.map((step) => step.status);
  const status = statusOfBoxes(isTicked(block) ? "done" : block.box?.status, marks);
  return isOptional(block) && !isSettled(status) ? "optional" : status;
}
