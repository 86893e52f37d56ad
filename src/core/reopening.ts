// A task's rollback or redo also reopens the tasks that a split ties to it.

import type { Ending } from "./events.ts";

const WAS_REOPENED = " was reopened.";

/** A task that the planner has split has `parts`, and each of those has the `whole`. */
export interface Relatives {
  parts?: string[] | undefined;
  whole?: string;
}

/** With `keepsWork`, the task was only reopened, since its work could not come out. */
export type TaskRollback = Relatives & { task: string; keepsWork: boolean };

/** Returns the tasks that a rollback reopens, in the order in which they are done. */
export function reopenedBy({ task, parts = [], whole }: Relatives & { task: string }): string[] {
  return [...parts, task, ...(whole ? [whole] : [])];
}

/** Returns whether a rollback has taken the work on this task out of the files. */
export function takesOut({ task, parts = [], keepsWork }: TaskRollback, id: string | null): boolean {
  return !keepsWork && [task, ...parts].some((each) => each === id);
}

export function endingOfReopening({ task }: TaskRollback): Ending {
  return { outcome: "cancelled", reason: `${task}${WAS_REOPENED}`, next: "ralph resume" };
}

export function isReopening(ending: Ending | null): boolean {
  return ending?.outcome === "cancelled" && ending.reason.endsWith(WAS_REOPENED);
}
