import { extname, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { findCycle } from "../core/tasks.ts";
import { markdownSource } from "./markdown/source.ts";
import type { Plan, TaskSource } from "./source.ts";

export function openTaskSource(cwd: string, file: string): TaskSource {
  if ([".json", ".yaml", ".yml"].includes(extname(file).toLowerCase())) {
    throw new UsageError(
      `${file} is not Markdown, the only kind of task list that Ralph reads.`,
      "Name a Markdown list with --tasks FILE, or run on the prompt alone with --tasks none.",
    );
  }
  return markdownSource(resolve(cwd, file), file);
}

/** Refuses a plan that could never be finished. */
export function validatePlan({ tasks, notices }: Plan, file: string): void {
  for (const { id, line, unknownDependencies } of tasks) {
    const [unknown] = unknownDependencies;
    if (unknown === undefined) continue;
    throw new UsageError(
      `${file}, line ${line}: ${id} depends on "${unknown}", and no task has that id.`,
      // The task may be there, on a line that was not read as one.
      [
        "Name a task by its id, such as T2 in `- [ ] T2 Add login`, or by its whole title.",
        ...notices.slice(0, 3),
      ].join("\n"),
    );
  }
  const cycle = findCycle(tasks);
  if (cycle) {
    const shown = cycle.length > 12 ? [...cycle.slice(0, 10), "…", cycle[0]] : cycle;
    throw new UsageError(`${file} has a dependency cycle: ${shown.join(" → ")}.`, "Remove one of these dependencies.");
  }
}
