import { existsSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { findCycle } from "../core/tasks.ts";
import { overwriteTextFile, readTextFile } from "../system/files/text-file.ts";
import { OverLimit } from "./common/limits.ts";
import { BadLine, type Plan, type TaskFormat, type TaskSource } from "./source.ts";

const PROGRESS_FILE = "progress.txt";

/** Opens a task file, which messages call `name`. The format is loaded on first use. */
export function openTaskSource(cwd: string, name: string): TaskSource {
  const path = resolve(cwd, name);
  let loaded: Promise<TaskFormat> | undefined;
  const withFormat = async <T>(work: (format: TaskFormat) => T): Promise<T> => {
    loaded ??= loadFormat(extname(name).toLowerCase());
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

/** Each format brings a parser, so only the one in use is loaded. */
async function loadFormat(extension: string): Promise<TaskFormat> {
  const isJson = extension === ".json" || extension === ".jsonc";
  const isYaml = extension === ".yaml" || extension === ".yml";
  if (!isJson && !isYaml) return (await import("./markdown/format.ts")).markdownFormat;
  const { structuredFormat } = await import("./structured/format.ts");
  if (isJson) return structuredFormat((await import("./structured/json.ts")).readJson);
  return structuredFormat((await import("./structured/yaml.ts")).readYaml);
}

/** Refuses a plan that could never be finished. */
export function validatePlan({ tasks, notices }: Plan, file: string): void {
  for (const { id, line, unknownDependencies } of tasks) {
    const [unknown] = unknownDependencies;
    if (unknown === undefined) continue;
    throw new UsageError(
      `${file}, line ${line}: ${id} depends on "${unknown}", and no task has that id.`,
      // The task may be there, on a line that was not read as one.
      ["Name a task by its id, such as T2, or by its whole title.", ...notices.slice(0, 3)].join("\n"),
    );
  }
  const cycle = findCycle(tasks);
  if (cycle) {
    const shown = cycle.length > 12 ? [...cycle.slice(0, 10), "…", cycle[0]] : cycle;
    throw new UsageError(`${file} has a dependency cycle: ${shown.join(" → ")}.`, "Remove one of these dependencies.");
  }
}
