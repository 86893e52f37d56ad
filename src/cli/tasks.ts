import { UsageError } from "../core/errors.ts";
import { bareTask } from "../core/tasks.ts";
import { readConfigFile } from "../settings/config-file.ts";
import { findTasksFile } from "../settings/input.ts";
import { openTaskSource, validatePlan } from "../tasks/sources.ts";
import { taskTable } from "../views/task-table.ts";
import { print, printJson } from "../views/terminal.ts";
import type { Invocation } from "./program.ts";

export default async function tasks({ args, flags }: Invocation): Promise<void> {
  const cwd = process.cwd();
  const file = args[0] ?? readConfigFile(cwd).tasks ?? findTasksFile(cwd);
  if (file === null || file === "none") {
    throw new UsageError(
      "There is no task list here.",
      'Write "- [ ] task" lines in TASKS.md, or name a file: ralph tasks FILE.',
    );
  }
  const plan = await openTaskSource(cwd, file).read([]);
  validatePlan(plan, file);
  if (flags.json) printJson(plan.tasks.map((task) => ({ ...bareTask(task), line: task.line })));
  if (!flags.json || plan.tasks.length === 0)
    print(taskTable(file, plan), flags.json ? process.stderr : process.stdout);
  print(plan.notices, process.stderr);
}
