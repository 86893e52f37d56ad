import type { EventOf } from "./events.ts";
import type { PastIteration, State } from "./state.ts";
import type { TrackedTask } from "./tasks.ts";

/** The run remembers this of a task that was stuck. Unlike the task's own counts, it outlasts a reopening. */
export interface Recovery {
  task: string;
  /** These refs hold the task's work that was set aside, with the newest last. */
  shelves: string[];
  /** The verdict on this iteration restarted the task. A block clears that, so a retry may restart too. */
  restartedIn?: number | undefined;
  /** The planner has split the task into these, or has declined to if there are none. */
  parts?: string[];
  /** The task and its parts count their attempts together, until one of them is blocked. */
  sharesAttempts?: boolean;
  /** The task has been blocked, and a person has since changed the files from and to these trees. */
  editsSinceBlock?: { from: string; to: string }[] | undefined;
}

type Recoveries = Pick<State, "recoveries">;

const MOST_SHELVES = 3;
const MOST_EDITS = 5;

export function recoveryOf({ recoveries = [] }: Recoveries, task: string): Recovery | undefined {
  return recoveries.find((each) => each.task === task);
}

/** Returns the split that a task is a part of, or the subject of. */
export function splitOf({ recoveries = [] }: Recoveries, id: string): Recovery | undefined {
  return recoveries.find(({ task, parts = [] }) => parts.length > 0 && (task === id || parts.includes(id)));
}

/** Counts the failed attempts that `--max-attempts` limits, so that a split buys a task no more of them. */
export function attemptsUsed(state: Recoveries & Pick<State, "tasks">, task: TrackedTask): number {
  const split = splitOf(state, task.id);
  if (!split?.sharesAttempts) return task.attempts;
  const others = state.tasks.filter(({ id }) => id !== task.id && (id === split.task || split.parts?.includes(id)));
  return others.reduce((sum, { attempts }) => sum + attempts, task.attempts);
}

/** Takes in an iteration that has ended. It may do so twice, as a lane's iteration ends again at the merge. */
export function withRecovery(state: Recoveries, past: Omit<PastIteration, "serial">): Recovery[] | undefined {
  const { evidence, verdict } = past.assessment ?? {};
  const task = evidence?.claims.subject;
  if (!verdict || !task) return state.recoveries;
  const { recovery, parts, block, closed } = verdict;
  const before = recoveryOf(state, task);
  if (!before && !recovery && !block) return state.recoveries;
  const shelves = new Set([...(before?.shelves ?? []), past.landing?.shelf ?? []].flat());
  const after: Recovery = {
    ...before,
    task,
    shelves: [...shelves].slice(-MOST_SHELVES),
    ...(recovery === "restart" && { restartedIn: past.number }),
    ...(parts && { parts: parts.map((part) => part.task.id), sharesAttempts: true }),
    ...(block && { restartedIn: undefined, editsSinceBlock: [], sharesAttempts: false }),
    ...(closed.some((each) => each.task === task) && { restartedIn: undefined, editsSinceBlock: undefined }),
  };
  const split = block && splitOf(state, task);
  const others = (state.recoveries ?? []).filter((each) => each !== before);
  return [...others.map((each) => (each === split ? { ...each, sharesAttempts: false } : each)), after];
}

/** Notes for each task that has been blocked what a baseline has found changed, since only a person can have done that. */
export function recoveriesAfterEdits(state: State, { files, idlePrint }: EventOf<"surveyed">): Recoveries {
  const { recoveries, files: left, seen, lane } = state;
  if (!recoveries || !left || lane !== null || left.tree === files.tree) return {};
  // The marks in the task list change with every retry, and neither fingerprint has them.
  if (left.checkPrint === files.checkPrint && seen.includes(idlePrint)) return {};
  const edit = { from: left.tree, to: files.tree };
  return {
    recoveries: recoveries.map((each) =>
      each.editsSinceBlock ? { ...each, editsSinceBlock: [...each.editsSinceBlock, edit].slice(-MOST_EDITS) } : each,
    ),
  };
}
