// A task whose attempts keep failing checks or review gets two kinds of help before it is blocked: one restart from
// clean files, and then one split by the planner. Both are part of a verdict, so `land` carries them out as it does any.
import { isNamed } from "./confinement.ts";
import type { Refusal, Verdict } from "./evidence.ts";
import { recoveryOf, splitOf } from "./recovery-record.ts";
import type { AgentChoice } from "./settings.ts";
import { type Iteration, required, type State } from "./state.ts";
import { applyTaskChanges, type Task, type TrackedTask } from "./tasks.ts";

/** A part is a smaller task that comes before the task that was split. The task list gets its draft. */
export interface Part {
  task: Task;
  draft: TaskDraft;
}

export interface TaskDraft {
  title: string;
  description: string;
}

/** Work that is refused once or twice is often nearly right, so a restart waits for this many failures. */
const FAILURES = { least: 2, withNoLimit: 3 };
/** Another approach cannot help with the guard's objection, a conflict or a person's rejection. */
const HELPED: Refusal["cause"][] = ["regression", "task-check", "hook", "review"];

/**
 * Returns the help that a task gets for a failed attempt that does not block it. The restart comes once half of
 * `--max-attempts` is used. `test/core/recovery.test.js` has a row for each rule.
 */
export function recoveryFor(
  state: State,
  task: TrackedTask,
  { refusals, idle }: Pick<Verdict, "refusals" | "idle">,
): Verdict["recovery"] {
  const { maxAttempts } = state.settings;
  const { restartedIn, parts } = recoveryOf(state, task.id) ?? {};
  const failures = task.attempts + 1;
  const restartsAfter = maxAttempts === 0 ? FAILURES.withNoLimit : Math.max(FAILURES.least, maxAttempts / 2);
  if (idle || refusals.length === 0 || !refusals.every(({ cause }) => HELPED.includes(cause))) return undefined;
  if ((maxAttempts > 0 && failures >= maxAttempts) || splitOf(state, task.id)) return undefined;
  if (restartedIn === undefined) return failures >= restartsAfter ? "restart" : undefined;
  return !parts && plannerOf(state) ? "split" : undefined;
}

/** Returns the agent that may split a task of this run. A task that has a branch of its own stays whole. */
export function plannerOf({ input, settings: { agent, escalate, prPerTask } }: State): AgentChoice | undefined {
  return !input.tasksFile || input.tracker || prPerTask
    ? undefined
    : ([escalate, agent].find((each) => each && isNamed(each)) ?? undefined);
}

/** The parts start from clean files. With no answer, the verdict is an ordinary one, and the next failure asks again. */
export function withSplit(iteration: Iteration, parts: Part[] | null): Iteration {
  const { evidence, verdict } = required(iteration.assessment, "verdict");
  const answer = parts ? { parts, shelve: verdict.shelve || parts.length > 0 } : { recovery: undefined };
  return { ...iteration, assessment: { evidence, verdict: { ...verdict, ...answer } } };
}

/**
 * Puts the parts before the task that was split. That task stays as it is, with its check and its criteria, and comes
 * last. So whatever waits for it waits for every part, and its proof covers their work, which began at the tree `from`.
 */
export function withParts(
  tasks: TrackedTask[],
  whole: string | null,
  parts: Part[] = [],
  from: string | null = null,
): TrackedTask[] {
  if (parts.length === 0) return tasks;
  const { isChosen } = tasks.find(({ id }) => id === whole) ?? {};
  const changed = parts.map(({ task }) => ({ ...task, isChosen }));
  const ids = changed.map(({ id }) => id);
  const order = tasks.flatMap(({ id }) => (id === whole ? [...ids, id] : ids.includes(id) ? [] : id));
  return applyTaskChanges(tasks, { changed, order }).map((task) =>
    task.id === whole ? { ...task, dependsOn: [...task.dependsOn, ...ids], workedFrom: task.workedFrom ?? from } : task,
  );
}
