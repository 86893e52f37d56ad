import type { Job } from "./events.ts";
import type { Settings } from "./settings.ts";
import { readyTasks, type Task } from "./tasks.ts";

/** Returns the job for an iteration in which the runner would choose the task `next`. */
export function jobFor(next: Task, { pick }: Pick<Settings, "pick">): Job {
  return pick === "agent" ? { kind: "pick" } : { kind: "task", task: next.id };
}

export function isAssigned({ id }: Pick<Task, "id">, job: Job): boolean {
  return job.kind === "task" && job.task === id;
}

export function assignedTask<T extends Task>(tasks: readonly T[], job: Job): T | null {
  return tasks.find((task) => isAssigned(task, job)) ?? null;
}

/** Returns the tasks that the agent may work on: its own, or those that it may pick from. */
export function eligibleTasks<T extends Task>(tasks: readonly T[], job: Job): T[] {
  return job.kind === "pick" ? readyTasks(tasks) : tasks.filter((task) => isAssigned(task, job));
}
