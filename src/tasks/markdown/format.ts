import { withoutMark } from "../common/boxes.ts";
import { BadLine, type TaskFormat } from "../file.ts";
import { editMarkdown } from "./edit.ts";
import { parseMarkdown } from "./parse.ts";

export const markdownFormat: TaskFormat = {
  read(text, known) {
    const { lines, tasks, notices, unclosed } = parseMarkdown(text, known);
    if (unclosed !== null)
      throw new BadLine(unclosed + 1, "this code or comment is never closed, and hides open boxes", "Close it.");
    return {
      tasks: tasks.map(({ block: _, ...task }) => task),
      notices,
      content: lines.map(withoutMark).join(""),
      begin: "mark it `[~]`",
      tick: "tick it",
    };
  },
  edit: editMarkdown,
};
