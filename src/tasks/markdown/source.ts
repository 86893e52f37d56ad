import { overwriteTextFile, readTextFile } from "../../workspace/text-file.ts";
import type { TaskSource } from "../source.ts";
import { withoutMark } from "./boxes.ts";
import { editMarkdown } from "./edit.ts";
import { parseMarkdown } from "./parse.ts";

export function markdownSource(path: string, name: string): TaskSource {
  return {
    async read(known, backup) {
      const text = backup ?? readTextFile(path, name);
      const { lines, tasks, notices } = parseMarkdown(text, known);
      return {
        tasks: tasks.map(({ block: _, ...task }) => task),
        notices: notices.map((notice) => `${name}, ${notice}.`),
        content: lines.map(withoutMark).join(""),
        backup: text,
      };
    },
    async write(wanted, backup) {
      const text = readTextFile(path, name);
      const edited = editMarkdown(text, wanted, backup);
      if (edited !== text) overwriteTextFile(path, edited);
    },
    async recover(backup) {
      overwriteTextFile(path, backup);
    },
  };
}
