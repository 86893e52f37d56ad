// A plan that keeps its tasks in front matter has Markdown too, and open boxes there must not go unnoticed.
import { isUnfinished } from "../../core/tasks.ts";
import { findBox, isSettled } from "../common/boxes.ts";
import { findFrontMatter } from "../common/front-matter.ts";
import { splitLines } from "../common/lines.ts";
import { normalTitle } from "../common/titles.ts";
import { unpack } from "../list-files.ts";
import { parseMarkdown } from "../markdown/parse.ts";
import { itemText } from "../markdown/sections.ts";
import { proseIn } from "../markdown/surroundings.ts";
import type { TaskFormat } from "../source.ts";
import { lineFinder } from "./offsets.ts";

/** Takes the open boxes below the front matter for criteria of the whole plan, unless they only repeat its tasks. */
export function withMarkdownBody(format: TaskFormat): TaskFormat {
  return {
    ...format,
    read(text, known) {
      const plan = format.read(text, known);
      const start = findFrontMatter(text)?.body ?? 0;
      const body = parseMarkdown(text.slice(0, start).replace(/[^\r\n]/g, "") + text.slice(start));
      const titles = new Set(plan.tasks.map(({ title }) => normalTitle(title)));
      const open = body.tasks.filter((task) => isUnfinished(task) && !titles.has(normalTitle(task.title)));
      const boxes = open.flatMap(({ block }) =>
        block.box || block.steps.length > 0 ? itemText(body.lines, block) : [],
      );
      const overview = /^overview: *([^|>\s].*)/m.exec(text.slice(0, start))?.[1] ?? "";
      return {
        ...plan,
        pinned: { checks: body.checks, criteria: [...boxes, ...body.criteria.open] },
        around: () => ({ preamble: proseIn(`${overview}\n\n${text.slice(start)}`), section: "" }),
      };
    },
  };
}

/** Reports a file in a folder of tasks that is not a task, and has an open box or a status. A readme may show either. */
export function withStrayFiles(format: TaskFormat): TaskFormat {
  return {
    ...format,
    read(list, known) {
      const plan = format.read(list, known);
      const lineOf = lineFinder(list);
      const taskLines = new Set(plan.tasks.map(({ line }) => line));
      const strays = unpack(list).filter(({ name, from }) => !taskLines.has(lineOf(from)) && !/^readme\./i.test(name));
      const unread = strays.flatMap(({ text, start }) => {
        const at = splitLines(text).findIndex(
          (line) => /^status:/.test(line) || !isSettled(findBox(line, 0)?.status ?? "done"),
        );
        return at < 0 ? [] : `line ${lineOf(start) + at}: this file has no task between two "---" lines at its top`;
      });
      return { ...plan, notices: [...unread, ...plan.notices], unread };
    },
  };
}
