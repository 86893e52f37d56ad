import markdownIt from "markdown-it";
import { type Box, findBox, findUnknownMark } from "./boxes.ts";

/** Where a task stands in the file. Lines count from 0, and `end` is the first line after it. */
export interface Block {
  start: number;
  end: number;
  /** The first line, less its marker and its box. */
  heading: string;
  /** A `Task N` heading has none. */
  box: Box | null;
  steps: Box[];
  /** The text of the plain items directly under it, which may be fields. */
  items: string[];
  section: string | null;
  optional: boolean;
}

export interface Outline {
  blocks: Block[];
  notices: string[];
}

const TASK_HEADING = /^[^\p{L}\p{N}]*Task\s+\d[\w.]*[*_]*\s*[:：]/iu;
const OPTIONAL_HEADING = /^[^\p{L}]*(?:optional|future|future\s+enhancements|nice[\s-]to[\s-]have)[^\p{L}]*$/iu;
const LIST_MARKER = /^\s*(?:[-*+]|\d+[.)])\s*/;

const parser = markdownIt({ html: true, maxNesting: 100 }).disable(["reference", "table"]);
parser.core.ruler.enableOnly(["normalize", "block"]);

export function outline(lines: string[]): Outline {
  const tokens = parser.parse(lines.map(asMeant).join(""), {});
  const blocks: Block[] = [];
  const notices: string[] = [];
  let headings: { level: number; text: string }[] = [];
  let headingTask: { block: Block; level: number } | null = null;
  let listTask: { block: Block; level: number } | null = null;
  let quotes = 0;

  const open = (start: number, end: number, heading: string, box: Box | null): Block => {
    const optional = headings.some(({ text }) => OPTIONAL_HEADING.test(text));
    const block = { start, end, heading, box, steps: [], items: [], section: headings.at(-1)?.text ?? null, optional };
    blocks.push(block);
    return block;
  };

  for (const [index, token] of tokens.entries()) {
    if (token.type.startsWith("blockquote")) quotes += token.nesting;
    if (quotes > 0 || !token.map) continue;
    const [start, end] = token.map;
    const line = lines[start] ?? "";
    const box = findBox(line, start);
    if (listTask && start >= listTask.block.end) listTask = null;

    if (token.type === "heading_open" && token.level === 0) {
      const level = Number(token.tag.slice(1));
      const text = box ? line.slice(box.end + 1).trim() : (tokens[index + 1]?.content ?? "");
      const isTask = TASK_HEADING.test(text);
      if (headingTask && (level <= headingTask.level || isTask)) {
        headingTask.block.end = start;
        headingTask = null;
      }
      headings = headings.filter((heading) => heading.level < level);
      if (isTask) headingTask = { block: open(start, lines.length, text, box), level };
      headings.push({ level, text });
    } else if (token.type === "list_item_open") {
      const owner: { block: Block; level: number } | null = headingTask ? { ...headingTask, level: -1 } : listTask;
      // `- - [ ] a` opens two items on one line.
      if (box && (owner?.block.steps.at(-1) ?? owner?.block.box)?.line === start) continue;
      if (box && owner) owner.block.steps.push(box);
      else if (box) listTask = { block: open(start, end, line.slice(box.end + 1).trim(), box), level: token.level };
      else if (owner && token.level === owner.level + 2) owner.block.items.push(line.replace(LIST_MARKER, "").trim());
      const mark = box ? null : findUnknownMark(line);
      if (mark) notices.push(`line ${start + 1}: [${mark}] is not a mark that Ralph knows, so this is not a task`);
    } else if (token.type === "code_block" && box) {
      notices.push(`line ${start + 1}: the indent makes this box code, so it is not a task`);
    } else if (token.type === "paragraph_open" && token.level === 0) {
      const stray = lines.slice(start, end).findIndex((text) => /^\s*(?:[-*+•–—]\s*)?\[[ xX]?\]\s/.test(text));
      if (stray >= 0) notices.push(`line ${start + stray + 1}: a task starts a line with "- [ ]", so this is not one`);
    }
  }

  const hasBoxes = blocks.some((block) => block.box || block.steps.length > 0);
  return { blocks: hasBoxes ? blocks : [], notices };
}

/** Mends, for the parser only, what people type for a list item and strict Markdown takes for something else. */
function asMeant(line: string): string {
  const text = line.replace(/^\ufeff/, "");
  // Markdown takes the lines after `<details>` for HTML. Only comments and `<pre>` should hide a box.
  if (!findBox(text, 0)) return text.replace(/^(\s*)<(?!!--|pre\b)/i, "$1_");
  return text.replace(/^(\s*)(?:([-*+])|(\d+)([.)]))\s*(?=\[)/, (_, indent: string, bullet, digits = "", dot) => {
    // Only a list that starts at 1 may follow a paragraph directly.
    const marker = bullet ?? "1".padStart(digits.length, "0") + dot;
    return `${indent.replace(/[^\t]/g, " ")}${marker} `;
  });
}
