import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError } from "../core/errors.ts";
import type { Task } from "../core/tasks.ts";
import { overwriteTextFile, readTextFile } from "../system/git/text-file.ts";
import { OverLimit } from "./common/limits.ts";
import type { Guide, Plan, TaskSource } from "./source.ts";

const PROGRESS_FILE = "progress.txt";

/** A file format for task lists. Both functions may throw `BadLine` or `OverLimit`. */
export interface TaskFormat {
  read(text: string, known: readonly Task[]): Omit<Plan, "backup"> & Pick<Guide, "begin" | "tick">;
  /** Returns `text` with each task in its wanted status, and restores unfinished tasks that only `backup` has. */
  edit(text: string, wanted: readonly Task[], backup: string | null): string;
}

export class BadLine extends UsageError {
  constructor(line: number, cause: string, fix: string) {
    super(`line ${line}: ${cause}`, fix);
  }
}

/** Opens a task file, which messages call `name`. The format is loaded on first use. */
export function fileSource(path: string, name: string, load: () => Promise<TaskFormat>): TaskSource {
  let loaded: Promise<TaskFormat> | undefined;
  const withFormat = async <T>(work: (format: TaskFormat) => T): Promise<T> => {
    loaded ??= load();
    try {
      return work(await loaded);
    } catch (error) {
      if (error instanceof OverLimit) throw new UsageError(`${name} ${error.message}.`, "Shorten it, or split it.");
      throw error instanceof BadLine ? new UsageError(`${name}, ${error.message}.`, error.fix) : error;
    }
  };
  return {
    read: (known, backup) =>
      withFormat((format) => {
        const text = backup ?? readTextFile(path, name);
        const { tasks, notices, content, begin, tick } = format.read(text, known);
        const progressFile = existsSync(join(dirname(path), PROGRESS_FILE)) ? join(dirname(name), PROGRESS_FILE) : null;
        const guide = { begin, tick, progressFile };
        return { tasks, notices: notices.map((notice) => `${name}, ${notice}.`), content, backup: text, guide };
      }),
    write: (wanted, backup) =>
      withFormat((format) => {
        const text = readTextFile(path, name);
        const edited = format.edit(text, wanted, backup);
        if (edited !== text) overwriteTextFile(path, edited);
      }),
    async recover(backup) {
      overwriteTextFile(path, backup);
    },
  };
}
