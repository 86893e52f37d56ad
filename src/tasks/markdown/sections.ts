// Two sections of a plan are about the whole of it, and hold no tasks: its closing criteria and its validation commands.
import type { Task } from "../../core/tasks.ts";
import { clip, collapse } from "../../core/text.ts";
import { findBox, isSettled } from "../common/boxes.ts";
import { unquote } from "../common/fields.ts";
import { normalTitle, splitId } from "../common/titles.ts";
import { type Block, type Heading, headingsOver, type Outline, type Span } from "./outline.ts";

const CRITERIA =
  /^[^\p{L}]*(?:(?:final|overall|global) )?(?:(?:success|acceptance|completion|exit) criteria|definition of done|done when)(?: ?\([^()]*\))?[^\p{L}]*$/iu;
const VALIDATION = /^[^\p{L}]*validation commands[^\p{L}]*$/iu;
/** A command is the code span that opens an item, or that follows a short label. */
const COMMAND = /^([^`:：]{1,40}[:：]\**\s*)?(`.*)$/;
/** Such a label says that the command is for a person, or never ends. */
const NO_CHECK = /\b(?:do not|don['’]t|never|avoid|manual(?:ly)?|optional|start|serve|watch)\b/i;
const MAX_CRITERION = 1000;

export interface Criteria {
  /** The boxes of these blocks are criteria, and not tasks. */
  blocks: Set<Block>;
  /** These criteria have not been ticked. */
  open: string[];
}

/**
 * A section holds criteria only if there are tasks beside it, since the criteria are otherwise all the work there is.
 * One that holds a `known` task does not either, or renaming a heading would make tasks vanish.
 */
export function findCriteria(lines: string[], { blocks, headings }: Outline, known: readonly Task[]): Criteria {
  const named = new Set(headings.filter(({ text, optional }) => !optional && CRITERIA.test(text)));
  if (named.size === 0) return { blocks: new Set(), open: [] };
  const outermost = new Map(
    headings.map((section) => [section, headingsOver({ section }).findLast((heading) => named.has(heading))]),
  );
  const sectionOver = ({ section }: Pick<Block, "section">): Heading | undefined =>
    section ? outermost.get(section) : undefined;
  const others = [...new Set(blocks.filter((block) => !sectionOver(block)).map(({ section }) => section))];
  const withTasks = new Set(others.flatMap((section) => [null, ...headingsOver({ section })]));
  const inside = blocks.filter(sectionOver);
  const titles = new Set(inside.length > 0 ? known.map(({ title }) => normalTitle(title)) : []);
  const isTask = ({ text, isHeading }: Block): boolean => isHeading || titles.has(normalTitle(splitId(text).title));
  const refused = new Set(inside.filter(isTask).map(sectionOver));
  const holdsCriteria = (heading: Heading | undefined): heading is Heading =>
    heading !== undefined && withTasks.has(heading.parent) && !refused.has(heading);

  const boxed = inside.filter((block) => holdsCriteria(sectionOver(block)));
  const plain = headings.flatMap((section) => {
    const heading = sectionOver({ section });
    // Plain items under a phase describe that phase, which may have been finished long ago.
    return holdsCriteria(heading) && (heading.parent?.level ?? 1) === 1 ? section.items : [];
  });
  const open = [...boxed.filter(({ box }) => box && !box.optional && !isSettled(box.status)), ...plain]
    .sort((a, b) => a.start - b.start)
    .map((span) => clip(itemText(lines, span), MAX_CRITERION));
  return { blocks: new Set(boxed), open: open.filter((text) => text !== "" && !/^[✅✓✔☑]/u.test(text)) };
}

export function findValidation(lines: string[], { headings }: Outline): { checks: string[]; notices: string[] } {
  const sections = headings.filter((section) => headingsOver({ section }).some(({ text }) => VALIDATION.test(text)));
  const items = sections.flatMap(({ items }) => items).map(({ start }) => ({ start, ...commandOn(lines, start) }));
  const checks = [...new Set(items.flatMap(({ command, isUnfit }) => (!isUnfit && command) || []))];
  const notice = (line: number): string =>
    `line ${line + 1}: a validation command is a list item in backticks, so Ralph runs nothing from here`;
  const unfit = items.filter(({ isUnfit }) => isUnfit);
  return {
    checks,
    notices: [
      ...unfit.map(
        ({ start }) => `line ${start + 1}: this command does not look like a check, so Ralph does not run it`,
      ),
      ...(checks.length + unfit.length > 0 ? items.filter(({ command }) => !command) : sections.slice(0, 1)).map(
        ({ start }) => notice(start),
      ),
    ],
  };
}

function commandOn(lines: string[], line: number): { command: string; isUnfit: boolean } {
  const [, label = "", span = ""] = COMMAND.exec((lines[line] ?? "").replace(/^\s*\S+/, "").trim()) ?? [];
  const command = unquote(span) === span ? "" : unquote(span);
  return { command, isUnfit: command !== "" && NO_CHECK.test(label) };
}

/** Returns an item as one line, without its list marker and its box. */
export function itemText(lines: string[], { start, end }: Span): string {
  const [first = "", ...rest] = lines.slice(start, end);
  const box = findBox(first, start);
  return collapse([box ? first.slice(box.end + 1) : first.replace(/^\s*\S+/, ""), ...rest].join(" "));
}
