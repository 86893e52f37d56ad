import type { Fact } from "../../core/events.ts";
import { needsProof, unproven } from "../../core/proof.ts";
import type { State } from "../../core/state.ts";
import { bareTask, isUnfinished, type Task } from "../../core/tasks.ts";
import type { Setup } from "./setup.ts";

/**
 * Returns the fact that hands the last run's unproven tasks to a new run with nothing open, or null if there is none.
 * A tick in the list says nothing of proof, so that run would otherwise call the same work verified.
 */
export function inheritUnproven(last: State, setup: Pick<Setup, "input" | "settings" | "plan">): Fact | null {
  const { input, plan } = setup;
  const source = ({ cwd, tasksFile, tracker }: State["input"]): string => JSON.stringify(tracker ?? [cwd, tasksFile]);
  if (!needsProof(setup) || !plan || plan.tasks.some(isUnfinished) || source(input) !== source(last.input)) return null;

  // A tracker does not list the issues that are in review.
  const isStillDone = ({ id, title }: Task): boolean =>
    input.tracker !== null ||
    plan.tasks.some((task) => task.id === id && task.title === title && task.status === "done");
  const tasks = unproven(last).flatMap(({ task }) => (task && isStillDone(task) ? task : []));
  const closed = tasks.flatMap(({ closed }) => (closed ? { runId: last.runId, ...closed } : []));
  return tasks.length > 0 ? { type: "tasks-changed", changed: tasks.map(bareTask), order: null, closed } : null;
}
