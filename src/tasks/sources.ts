import { extname, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { findCycle } from "../core/tasks.ts";
import { fileSource, type TaskFormat } from "./file.ts";
import type { Plan, TaskSource } from "./source.ts";

export function openTaskSource(cwd: string, file: string): TaskSource {
  return fileSource(resolve(cwd, file), file, () => loadFormat(extname(file).toLowerCase()));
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
