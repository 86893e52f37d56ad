import type { Fact } from "../../core/events.ts";
import { sourceOf, taskKey } from "../../core/left-to-do.ts";
import { needsProof, unproven } from "../../core/proof.ts";
import type { State } from "../../core/state.ts";
import { bareTask, byId, isUnfinished, type Task, type TrackedTask } from "../../core/tasks.ts";
import { pastRuns } from "../../store/runs.ts";
import { projectOfRun } from "../../system/home.ts";
import { openTaskSource } from "../../tasks/sources.ts";
import type { Run } from "../context.ts";
import type { Setup } from "./setup.ts";

/**
 * Returns the fact that hands a new run the tasks that earlier runs left unproven, or null if there are none. A tick in
 * the list says nothing of proof, so the new run would otherwise call that work verified. `runs` has the newest first.
 */
export function inheritUnproven(
  runs: Iterable<State>,
  setup: Pick<Setup, "input" | "settings" | "plan">,
): (Fact & { type: "tasks-changed" }) | null {
  const { input, plan } = setup;
  if (!needsProof(setup) || !plan) return null;
  const chosen = plan.tasks.filter(({ isChosen }) => isChosen !== false);
  const tasks = input.tracker ? inReview(runs, input, plan.tasks) : ticked(runs, input, chosen);
  const closed = tasks.flatMap(({ closed }) => closed ?? []);
  return tasks.length > 0 ? { type: "tasks-changed", changed: tasks.map(bareTask), order: null, closed } : null;
}

/**
 * Hands a run the tasks that other runs have left unproven since it stopped, or it would take their ticks for a person's.
 * Call this before the session records anything of its own.
 */
export async function inheritFromLaterRuns(run: Run): Promise<void> {
  const { input, settings, tasks, lastEventAt } = run.state;
  if (input.tracker || input.tasksFile === null) return;
  const later = [...pastRuns(projectOfRun(run.folder))].filter((other) => other.lastEventAt > lastEventAt);
  if (later.length === 0) return;
  // The baseline reports a list that cannot be read.
  const plan = await openTaskSource(input.cwd, input.tasksFile)
    .read(tasks)
    .catch(() => null);
  const inherited = inheritUnproven(later, { input, settings, plan });
  // The baseline takes in the ticks of known tasks, since a worktree's copy of the list may not have them yet.
  const known = byId(tasks);
  if (inherited) run.record({ ...inherited, changed: inherited.changed.filter(({ id }) => !known.has(id)) });
}

/** For each ticked task, the last run that closed it tells whether it is proven. */
function ticked(runs: Iterable<State>, input: State["input"], listed: Task[]): TrackedTask[] {
  const unknown = new Set(listed.filter(({ status }) => status === "done").map(taskKey));
  const found: TrackedTask[] = [];
  for (const run of unknown.size > 0 ? runs : []) {
    if (sourceOf(run.input) !== sourceOf(input)) continue;
    found.push(...unprovenIn(run).filter((task) => unknown.has(taskKey(task))));
    for (const task of run.tasks) if (task.closed) unknown.delete(taskKey(task));
    if (unknown.size === 0) break;
  }
  return found;
}

/**
 * A tracker shows people that an unproven issue is in review, and does not list it. So only a run with nothing to do
 * takes such issues over, from the last run on that tracker.
 */
function inReview(runs: Iterable<State>, input: State["input"], listed: Task[]): TrackedTask[] {
  for (const run of listed.some(isUnfinished) ? [] : runs)
    if (sourceOf(run.input) === sourceOf(input)) return unprovenIn(run);
  return [];
}

function unprovenIn(run: State): TrackedTask[] {
  return unproven(run).flatMap(({ task }) =>
    task?.closed ? { ...task, closed: { runId: run.runId, ...task.closed } } : [],
  );
}
