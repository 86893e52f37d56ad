import markdownIt, { type StateBlock, type Token } from "markdown-it";
import { byId, isOpen, type Task, type TaskStatus } from "../../core/tasks.ts";
import { count } from "../../core/text.ts";
import { withoutBom } from "../../system/files/text-file.ts";
import { findBox, isSettled, statusOfBoxes } from "../common/boxes.ts";
import { resolveDependencies, withStages } from "../common/dependencies.ts";
import { gateNotices, gatherFields, readField } from "../common/fields.ts";
import { identify } from "../common/identity.ts";
import { LIMITS, OverLimit } from "../common/limits.ts";
import { splitLines } from "../common/lines.ts";
import { splitId } from "../common/titles.ts";
import type { ListedTask } from "../source.ts";
import { findNotices, findUnclosed } from "./notices.ts";
import { type Block, type Heading, hasBoxes, isOptional, outline } from "./outline.ts";
import { foundationStages, placeOf } from "./spec-kit.ts";

export interface MarkdownTask extends ListedTask {
  block: Block;
}

export interface Parsed {
  /** The lines make up the whole file, without any byte-order mark. */
  lines: string[];
  tasks: MarkdownTask[];
  headings: Heading[];
  notices: string[];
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
