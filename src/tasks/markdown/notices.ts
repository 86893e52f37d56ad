import type { Token } from "markdown-it";
import { inert } from "../../core/text.ts";
import { findBox, findUnknownMark, isSettled } from "../common/boxes.ts";
import { isModelName, readField } from "../common/fields.ts";
import { type Block, type Heading, hasBoxes, headingsOver, type Outline } from "./outline.ts";
import { findStatusLine } from "./status-line.ts";

/** Matches a box after any bullet that a word processor or an input method makes, or after none. */
const BOX_LIKE =
  /^\s*(?:(?:[-*+•·◦–—－]|\d+[.)、．）])\s*)?(?:\\?[[［【][ \u00a0\u3000xX]?\\?[\]］】](?![(,[])|[☐☑☒⬜🔲])/u;
const ANY_BOX = /([[［【][^\]］】]{0,4}[\]］】]|[☐☑☒⬜🔲])(.*)/u;
const OPEN_CELL = /^\s*\|(?:[^|]*\|)*?\s*(?:- )?(?:\[ \]|☐)[^|]*\|/;
/** Matches an empty box in the wrong place or of the wrong kind: after an id, in a heading, as a word, or in HTML. */
const STRAY_BOX =
  /^(?:[-*+] \**[A-Z]{0,5}-?\d[\d.]*[:.)]?\** \[ \] \S|#{1,6} (?:[☐⬜🔲]|[^`]* \[ \]\s*$)|[-*+] (?:\[(?:TODO|WIP)\]|TODO:|\( \)) \S|(?:[-*+] )?<input type="checkbox"(?![^>]*checked)[^>]*> ?\S)/u;
const STAGE = /^\P{L}*(?:phase|milestone|stage|step) \d/iu;
const FIELD_LIKE = /^\s*(?:[-*+•–—]\s*)?(?:\*\*)?(depends|check|gate)(?:\*\*)?[:：]/i;
const VERIFY = /^\s*[-*+]\s+\W{0,2}verify\W{0,2}[:：]/i;
const CRITERIA = /\b(?:success|acceptance) criteria\b|\bdefinition of done\b/i;
const MOST_NOTICES = 100;

/** Each notice is paired with its line, which counts from 0. `unread` has those about what looks like open work. */
export interface LineNotices {
  notices: Map<number, string>;
  unread: [number, string][];
}

/** Reports lines that look like a task or a field but are neither. */
export function findNotices(lines: string[], tokens: Token[], { blocks, headings }: Outline): LineNotices {
  const notices = new Map<number, string>();
  const understood = new Set(
    headings.flatMap(({ start, text }) => (text && findBox(lines[start] ?? "", 0) ? start : [])),
  );
  const inTask = new Map<number, Block>();
  for (const block of blocks) {
    for (const line of [block.start, ...block.steps.map((step) => step.line)]) understood.add(line);
    for (const line of block.items) {
      const field = readField(lines[line] ?? "");
      if (field?.value) understood.add(line);
      if (field?.name === "model" && field.value && !isModelName(field.value))
        notices.set(line, "a model's name is one word, so this is only a note");
    }
    for (let line = block.start; line < block.end; line++) inTask.set(line, block);
    if (!hasBoxes(block) && !block.remark && !block.statusLine)
      notices.set(block.start, "this task has no box, so the file cannot show when it is done");
  }

  for (const token of tokens) {
    if (!token.map || (token.type !== "fence" && token.type !== "html_block")) continue;
    const [start, end] = token.map;
    for (let line = start; line < end; line++) understood.add(line);
  }

  const unread: [number, string][] = [];
  const sections = new Map(headings.map((heading) => [heading.start, heading]));
  const withTasks = new Set(blocks.flatMap(headingsOver));
  let isOptional = false;
  let section: Heading | undefined;
  for (const [line, text] of lines.entries()) {
    isOptional = sections.get(line)?.optional ?? inTask.get(line)?.section?.optional ?? isOptional;
    section = sections.get(line) ?? section;
    const isBareStage = blocks.length > 0 && section && STAGE.test(section.text) && !withTasks.has(section);
    if (isBareStage && !isOptional && !understood.has(line) && findStatusLine(text, line)?.isDone === false) {
      const notice = 'this part is not done, and has no "- [ ]" task for Ralph to run';
      notices.set(line, notice);
      unread.push([line, notice]);
    }
    const notice = understood.has(line) ? null : (boxNotice(text) ?? (inTask.has(line) ? fieldNotice(text) : null));
    if (!notice) continue;
    notices.set(line, notice);
    // A line that is indented under a task reaches the agent as a part of that task.
    const isPart = inTask.get(line)?.isHeading === false && /^\s/.test(text);
    if (!isOptional && !isPart && looksOpen(text)) unread.push([line, notice]);
  }
  return { notices, unread };
}

export function worded(notices: Iterable<[number, string]>): string[] {
  return [...notices]
    .sort(([a], [b]) => a - b)
    .slice(0, MOST_NOTICES)
    .map(([line, notice]) => `line ${line + 1}: ${notice}`);
}

/** Returns true for a box that is not ticked and has something to do after it. */
function looksOpen(text: string): boolean {
  if (OPEN_CELL.test(text) || STRAY_BOX.test(text)) return true;
  const [, inside, rest = ""] = ANY_BOX.exec(inert(text.slice(0, 200))) ?? [];
  return !/[xX✅✓✔☑☒-]/u.test(inside ?? "x") && /[\p{L}\p{N}]/u.test(rest);
}

/** Reports what Ralph will do with open tasks where their author may expect something else. */
export function openTaskNotices(lines: string[], open: Block[]): [number, string][] {
  const sections = [...new Set(open.map(({ section }) => section))];
  const found = [...new Set(sections.flatMap((section) => headingsOver({ section })))].flatMap(
    ({ start, text }): [number, string][] => {
      if (CRITERIA.test(text)) return [[start, "the open boxes under this heading are run as tasks, like any others"]];
      if (!/\boptional\b/i.test(text)) return [];
      return [[start, 'the open boxes under this heading are run: only one named just "Optional" holds them back']];
    },
  );
  const isVerify = (line: number): boolean => VERIFY.test(lines[line] ?? "");
  const verify = open.find(({ items }) => items.some(isVerify))?.items.find(isVerify);
  if (verify !== undefined) found.push([verify, 'the agent reads "Verify:" lines, but Ralph runs only "check:" lines']);
  return found;
}

export function findUnclosed(lines: string[], tokens: Token[]): number | null {
  const last = tokens.findLast(({ type }) => type === "fence" || type === "html_block");
  if (last?.map?.[1] !== lines.length || !isUnclosed(last, lines)) return null;
  const hidesWork = lines.slice(last.map[0]).some((text) => !isSettled(findBox(text, 0)?.status ?? "done"));
  return hidesWork ? last.map[0] : null;
}

function isUnclosed({ type, content, markup }: Token, lines: string[]): boolean {
  return type === "fence" ? !lines.at(-1)?.trim().startsWith(markup) : !/-->|<\/pre>/i.test(content);
}

function boxNotice(text: string): string | null {
  const start = text.slice(0, 100);
  const visible = inert(start).replace(/\p{Cf}/gu, "");
  if (findBox(visible, 0) && visible.indexOf("]") !== start.indexOf("]")) {
    return "colour codes or invisible characters hide this box, so it is not a task";
  }
  if (/^#+ Task \d/.test(visible) && !start.startsWith("#")) {
    return "colour codes or invisible characters hide this heading, so it is not a task";
  }
  const mark = findUnknownMark(text);
  if (mark) return `[${mark}] is not a mark that Ralph knows, so this is not a task`;
  const box = findBox(text, 0);
  if (box?.optional) return null;
  if (box && text.slice(box.end + 1).trim() === "") return "this box has no text, so it is not a task";
  if (box && /^(?: {4}| *\t)/.test(text)) return "this box is indented too far to be a list item, so it is not a task";
  return box || BOX_LIKE.test(text) || OPEN_CELL.test(text) || STRAY_BOX.test(text)
    ? 'a task starts its line with "- [ ]", so this is not one'
    : null;
}

function fieldNotice(text: string): string | null {
  const name = FIELD_LIKE.exec(text)?.[1]?.toLowerCase();
  return name ? `a field is one line, "- ${name}: VALUE", directly under its task, so this is not one` : null;
}
