import { UsageError } from "../../core/errors.ts";
import { bareTask } from "../../core/tasks.ts";
import { type Choices, parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { chooseTasksFile, findTasksFile } from "../../engine/settings/input.ts";
import { chooseTracker, mergeChoices } from "../../engine/settings/tracker.ts";
import { previewIssues } from "../../services/preview-issues.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot } from "../../system/git/repository.ts";
import { retryUntil } from "../../system/http/http.ts";
import type { Plan } from "../../tasks/source.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import { taskTable } from "../../ui/text/task-table.ts";
import { print, printJson } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";

export default async function tasks({ args, flags }: Invocation): Promise<void> {
  const cwd = process.cwd();
  const typed = { ...parseChoices(flags), ...(args[0] !== undefined && { tasks: args[0] }) };
  const choices = mergeChoices(readConfigFile(cwd), typed);
  const issues = await readIssues(cwd, choices);
  const file = (await chooseTasksFile({ cwd, promptText: null, choices, tracker: null })) ?? findTasksFile(cwd);
  if (file === null || file === "none") {
    throw new UsageError(
      "There is no task list here.",
      'Write "- [ ] task" lines in TASKS.md, or name a file: ralph tasks FILE.',
    );
  }
  const plan = issues ?? (await openTaskSource(cwd, file).read([]));
  if (!issues) validatePlan(plan, file);
  const isFreeForm = !issues && plan.tasks.length === 0;
  if (flags.json) printJson(plan.tasks.map((task) => ({ ...bareTask(task), ...(!issues && { line: task.line }) })));
  if (isFreeForm || (!flags.json && plan.tasks.length > 0))
    print(taskTable(file, plan), flags.json ? process.stderr : process.stdout);
  print(plan.notices, process.stderr);
}

/** Resolves to null if the source is not a tracker. Only a tracker needs a repository. */
async function readIssues(cwd: string, choices: Choices): Promise<Plan | null> {
  const { env } = process;
  const tracker = await chooseTracker(choices, new Git(cwd, env));
  const retry = retryUntil(undefined, (text) => print([text], process.stderr));
  return tracker && previewIssues(tracker, new Git(await findRoot(cwd, env), env), retry);
}
