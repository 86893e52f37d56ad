import type { Surroundings } from "../source.ts";
import { type Heading, headingsOver } from "./outline.ts";
import type { Parsed } from "./parse.ts";

const COMMENT = /^ {0,3}<!--[\s\S]*?(?:-->|(?![\s\S]))/gm;

/**
 * Returns the prose of the sections that a task is in. A section with no tasks, such as "Context", belongs to the
 * nearest one above it that has some. At the top of the plan, only those that come before the task count.
 */
export function markdownAround({ lines, tasks, groups, headings }: Parsed, id: string): Surroundings {
  const own = tasks.find((task) => task.id === id)?.block;
  if (!own) return { preamble: "", section: "" };
  const blocks = [...tasks, ...groups.map(({ head }) => head)].map(({ block }) => block);
  // Markdown reads the last line of front matter as the underline of a heading, which is no section.
  const front = headings.find(({ end }, at) => at === 0 && [0, end - 1].every((line) => lines[line]?.trim() === "---"));
  const withTasks = new Set(blocks.flatMap(headingsOver).filter((heading) => heading !== front));
  const over = headingsOver(own);
  const bearsOnTask = (heading: Heading): boolean => {
    const holder = headingsOver({ section: heading }).find((each) => withTasks.has(each));
    if (heading.optional || (holder && !over.includes(holder))) return false;
    return heading.start < own.start || (holder?.level ?? 1) > 1;
  };

  const prose = [...lines];
  for (const { start, end } of blocks) prose.fill("", start, end);
  for (const [at, heading] of headings.entries())
    if (!bearsOnTask(heading)) prose.fill("", heading.start, headings[at + 1]?.start);
  const firstTask = blocks.reduce((first, { start }) => Math.min(first, start), own.start);
  const outermost = over.findLast((heading) => heading.level > 1 && heading !== front);
  const border = Math.min(outermost?.start ?? firstTask, firstTask);
  return { preamble: proseIn(prose.slice(0, border).join("")), section: proseIn(prose.slice(border).join("")) };
}

/** Removes comments and spare blank lines. Headings with nothing under them are no prose. */
export function proseIn(markdown: string): string {
  const text = markdown.replace(/\r\n?/g, "\n").replace(COMMENT, "");
  const hasWords = text.split("\n").some((line) => !/^#+\s/.test(line) && /[\p{L}\p{N}]/u.test(line));
  return hasWords ? text.replace(/\n\s*\n/g, "\n\n").trim() : "";
}
