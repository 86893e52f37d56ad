import { UsageError } from "../../core/errors.ts";
import { overwriteTextFile, readTextFile } from "../../workspace/text-file.ts";
import type { TaskSource } from "../source.ts";
import { withoutMark } from "./boxes.ts";
import { editMarkdown } from "./edit.ts";
import { OverLimit } from "./limits.ts";
import { parseMarkdown } from "./parse.ts";

export function markdownSource(path: string, name: string): TaskSource {
  return {
    async read(known, backup) {
      const text = backup ?? readTextFile(path, name);
      const { lines, tasks, notices } = withinLimits(name, () => parseMarkdown(text, known));
      return {
        tasks: tasks.map(({ block: _, ...task }) => task),
        notices: notices.map((notice) => `${name}, ${notice}.`),
        content: lines.map(withoutMark).join(""),
        backup: text,
      };
    },
    async write(wanted, backup) {
      const text = readTextFile(path, name);
      const edited = withinLimits(name, () => editMarkdown(text, wanted, backup));
      if (edited !== text) overwriteTextFile(path, edited);
    },
    async recover(backup) {
      overwriteTextFile(path, backup);
    },
  };
}

function withinLimits<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof OverLimit ? new UsageError(`${name} ${error.message}.`, "Shorten it, or split it.") : error;
  }
}
