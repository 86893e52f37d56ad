import { resolve } from "node:path";
import { MachineError, UsageError } from "../../core/errors.ts";
import { byId, type Task } from "../../core/tasks.ts";
import type { StoredRun } from "../../store/runs.ts";
import { readIfAble } from "../../system/files/inspect.ts";
import { LIST_BACKUP } from "../../system/home.ts";
import type { ListedTask } from "../../tasks/source.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import { planOf } from "../../tasks/trackers/mirror.ts";
import { tailOf } from "./details.ts";
import type { Requirements } from "./model.ts";

const LARGEST_LIST = 20_000_000;

/** Returns what the user asked for, in their own words. A text that can no longer be found is left out. */
export async function requirementsOf(run: StoredRun): Promise<Requirements> {
  const { tasks, input } = run.state;
  const listed = byId(await listedTasks(run).catch(noneIfUnreadable));
  const texts = tasks.flatMap((task): Requirements => {
    const text = task.usersText ?? listed.get(task.id)?.text;
    return text === undefined ? [] : [{ key: `task ${task.id}`, text: withoutTitle(text, task) }];
  });
  const prompt = input.promptText ?? (input.promptFile && readIfAble(resolve(input.cwd, input.promptFile)).toString());
  const request = [input.goal, prompt].filter(Boolean).join("\n\n").trim();
  return request ? [...texts, { key: "prompt", text: request }] : texts;
}

/** The run's folder has the list as the run left it. On Temporal only a worker has that, so the project's list is read. */
async function listedTasks({ folder, state: { input, tasks } }: StoredRun): Promise<ListedTask[]> {
  const backup = tailOf(folder, LIST_BACKUP, LARGEST_LIST)?.text;
  if (input.tasksFile === null) return planOf(JSON.parse(backup || "[]")).tasks;
  return (await openTaskSource(input.cwd, input.tasksFile, input.plan).read(tasks, backup)).tasks;
}

function noneIfUnreadable(error: unknown): ListedTask[] {
  if (error instanceof UsageError || error instanceof SyntaxError || MachineError.describe(error) !== null) return [];
  throw error;
}

/** A page shows the title as a heading, so a first line that only repeats it is dropped, as is an issue's fence. */
function withoutTitle(text: string, { title }: Task): string {
  const lines = text.replace(/^(`{3,})\n(.*)\n\1$/s, "$2").split(/\r?\n/);
  const rest = lines[0]?.trimEnd().endsWith(title) ? lines.slice(1) : lines;
  const indent = Math.min(...rest.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  return rest
    .map((line) => line.slice(indent))
    .join("\n")
    .trim();
}
