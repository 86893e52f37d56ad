import markdownIt, { type StateBlock, type Token } from "markdown-it";
import { byId, isOpen, type Task, type TaskStatus } from "../../core/tasks.ts";
import { count } from "../../core/text.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { type BoxStatus, findBox, isSettled, statusOfBoxes } from "../common/boxes.ts";
import { resolveDependencies, withStages } from "../common/dependencies.ts";
import { gateNotices, gatherFields, readField } from "../common/fields.ts";
import {
  type Family,
  type Group,
  type Grouped,
  inFileOrder,
  openStepNotices,
  separateGroups,
  withEarlierTick,
} from "../common/groups.ts";
import { identify } from "../common/identity.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";
import { splitLines } from "../common/lines.ts";
import { splitId } from "../common/titles.ts";
import type { ListedTask } from "../source.ts";
import { findNotices, findUnclosed } from "./notices.ts";
import { type Block, type Heading, hasBoxes, isOptional, outline } from "./outline.ts";
import { type Criteria, findCriteria, findValidation } from "./sections.ts";
import { foundationStages, placeOf } from "./spec-kit.ts";

export interface MarkdownTask extends ListedTask {
  block: Block;
}

/** A style is how one tool's Markdown differs from the rest. */
export interface Style {
  /** Ralph writes `marks` in place of its own, and reads the marks in `meanings` as the tool does. */
  marks?: Partial<Record<BoxStatus, string>>;
  meanings?: Record<string, BoxStatus>;
  /** The tool's tasks depend on each other by their order alone. */
  isOrdered?: true;
}

export interface Parsed extends Grouped<MarkdownTask> {
  style: Style;
  /** The lines make up the whole file, without any byte-order mark. */
  lines: string[];
  headings: Heading[];
  criteria: Criteria;
  checks: string[];
  notices: string[];
  /** These notices are about lines that look like open work. */
  unread: string[];
  /** A fence or comment opens on this line and is never closed, so it hides unfinished boxes. */
  unclosed: number | null;
}

/** Matches a quoted line, or a tag that does not open a comment or `<pre>`. */
const QUOTE_OR_TAG = /^(?:>|<(?!pre\b)\/?[a-z])/i;

// At its own limit on nesting the parser drops the rest of the file, so `checkLimits` must object first.
const parser = markdownIt({ html: true, maxNesting: Number.POSITIVE_INFINITY }).disable(["reference", "table"]);
parser.core.ruler.enableOnly(["normalize", "block"]);
parser.block.ruler.before("code", "limits", checkLimits);
parser.block.ruler.at("blockquote", skipLine, { alt: ["paragraph", "list"] });

export function parseMarkdown(text: string, known: readonly Task[] = [], style: Style = {}): Parsed {
  const lines = splitLines(withoutBom(text));
  const tokens = blockTokens(lines);
  const found = outline(lines, tokens);
  if (style.meanings) applyMeanings(found.blocks, lines, style.meanings);
  const criteria = findCriteria(lines, found, known);
  const drafts = found.blocks
    .filter((block) => !criteria.blocks.has(block))
    .map((block) => {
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
  const listed = resolveDependencies(identify(drafts, known), known).map(
    ({ ownId, depends, mentions, gateNotice, ...task }) => withKnownStatus(task, before.get(task.id)),
  );
  const staged = withStages(listed, foundationStages(listed));
  const { tasks, groups } = separateGroups(staged, known, numberedFamily(staged));
  const { checks, notices: aboutChecks } = findValidation(lines, found);
  const open = tasks.filter(isOpen).map(({ block }) => block);
  const { notices, unread } = findNotices(lines, tokens, found, open);
  return {
    lines,
    style,
    tasks: withGroupTexts(style.isOrdered ? inFileOrder(tasks) : tasks, groups),
    groups,
    headings: found.headings,
    criteria,
    checks,
    // A run shows only the first few notices, so those about gates come first.
    notices: [...gateNotices(drafts), ...notices, ...aboutChecks, ...openStepNotices(tasks)],
    unread,
    unclosed: findUnclosed(lines, tokens),
  };
}

function applyMeanings(blocks: Block[], lines: string[], meanings: Record<string, BoxStatus>): void {
  for (const box of blocks.flatMap(({ box, steps }) => [...(box ? [box] : []), ...steps]))
    box.status = meanings[lines[box.line]?.slice(box.start, box.end) ?? ""] ?? box.status;
}

function statusOf(block: Block): TaskStatus {
  const marks = block.steps.map((step) => step.status);
  const status = statusOfBoxes(isTicked(block) ? "done" : block.box?.status, marks);
  return isOptional(block) && !isSettled(status) ? "optional" : status;
}

export function isTicked({ box, remark, statusLine }: Block): boolean {
  return remark !== null || statusLine?.isDone === true || box?.status === "done";
}

function withKnownStatus(task: MarkdownTask, known: Task | undefined): MarkdownTask {
  if (task.status !== "open") return task;
  if (isTicked(task.block)) return withEarlierTick(task, known);
  // A task with no box has nowhere to hold a mark, so only the run knows its status.
  return !hasBoxes(task.block) && known && known.status !== "optional" ? { ...task, status: known.status } : task;
}

/** `1.1` belongs to the `1` that stands above it, even where it is not indented. */
function numberedFamily(tasks: MarkdownTask[]): Family<MarkdownTask> {
  const parents = new Map<MarkdownTask, MarkdownTask | undefined>();
  for (const [at, task] of tasks.entries()) {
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
  const heads = new Map(groups.flatMap(({ head, members }) => members.map((id) => [id, head])));
  return tasks.map((task) => {
    const head = heads.get(task.id);
    const context =
      head && `This is one part of the following, whose other parts are tasks of their own:\n${head.text}`;
    return context ? { ...task, text: `${task.text}\n\n${context}` } : task;
  });
}

/** Parses a file's blocks by CommonMark's rules, except where people who write task lists mean something else. */
function blockTokens(lines: string[]): Token[] {
  if (lines.length > LIMITS.lines) throw new OverLimit(`has more than ${count(LIMITS.lines, "line")}`);
  return parser.parse(lines.map(withPlainBullet).join(""), {});
}

/**
 * Lets `-[ ]` be an item, `14. [ ]` follow a paragraph, and two spaces nest an item under `1. [ ]`. An indent of
 * no-break or ideographic spaces becomes one of spaces, and so does a no-break space after a heading's hashes.
 */
function withPlainBullet(line: string): string {
  const spaced = line
    .replace(/^(#{1,6})\u00a0/, "$1 ")
    .replace(/^[ \t\u00a0\u3000]+/, (indent) => indent.replaceAll("\u00a0", " ").replaceAll("\u3000", "  "));
  return spaced.replace(findBox(line, 0) ? /^([ \t]*)(?:[-*+]|\d+[.)])\s*(?=\[)/ : /^([ \t]*)[-*+]\u00a0/, "$1- ");
}

/**
 * Skips quotes and tags. Nothing in a quote matters here, and the parser's own rule for quotes can take quadratic time.
 * A tag such as `<details>` would hide the lines after it.
 */
function skipLine(state: StateBlock, line: number, _end: number, silent: boolean): boolean {
  const start = (state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0);
  if (!QUOTE_OR_TAG.test(state.src.slice(start, start + 5))) return false;
  if (!silent) state.line = line + 1;
  return true;
}

function checkLimits(state: StateBlock, line: number): boolean {
  if (state.level > 2 * LIMITS.listDepth) {
    throw new OverLimit(`nests lists more than ${LIMITS.listDepth} deep, on line ${line + 1}`);
  }
  if (state.tokens.length > LIMITS.tokens) throw new OverLimit("has too many list items and paragraphs");
  return false;
}
