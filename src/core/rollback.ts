// These functions are the part of the fold that follows a rollback or a redo.

import { afterRollback } from "./attempts.ts";
import type { EventOf } from "./events.ts";
import { NO_STREAKS } from "./first-state.ts";
import { endingOfReopening, reopenedBy, type TaskRollback } from "./reopening.ts";
import type { State } from "./state.ts";
import { withChoice } from "./task-choice.ts";
import { applyTaskChanges, bareTask, isOpen, isRequired, type TrackedTask } from "./tasks.ts";

const ROLLED_BACK = { outcome: "cancelled", reason: "The run was rolled back.", next: "ralph resume" } as const;

export function rolledBack(state: State, event: EventOf<"rolled-back">): Partial<State> {
  const { files, accepted, attention, held = null, to } = event;
  const reopened = typeof to === "object" ? reopenedBy(to) : null;
  // A rollback to an iteration forgets what the run knew of every task, and a task's rollback only what it knew of that.
  const isKept = (task: string | null | undefined): boolean => reopened?.every((id) => id !== task) ?? false;
  return {
    files,
    accepted,
    attention,
    ...(typeof to === "object" && { tasks: withWholeReopened(state.tasks, to, accepted.files.tree) }),
    ...(reopened && { taskRolledBackAt: state.serial }),
    phase: "ended",
    ending: typeof to === "object" ? endingOfReopening(to) : ROLLED_BACK,
    seen: [],
    recent: state.recent.filter(({ job, assessment }) =>
      isKept(job.kind === "task" ? job.task : assessment?.evidence.claims.subject),
    ),
    attempts: afterRollback(state, to),
    streaks: NO_STREAKS,
    promised: false,
    promptFindings: [],
    askedForProof: state.askedForProof?.filter(isKept) ?? [],
    refusedWork: state.refusedWork?.filter(({ task }) => isKept(task)) ?? [],
    recoveries: state.recoveries?.flatMap((each) => {
      const { task, parts } = each;
      if (isKept(task)) return each;
      // The parts stay in the list, unless the list itself goes back to an iteration.
      return parts?.length && typeof to !== "number" ? { task, parts, shelves: [] } : [];
    }),
    gateResults: {},
    stale: "stopped",
    halt: null,
    held,
    question: isKept(null) ? state.question : null,
    queue: state.queue.filter(({ task }) => isKept(task.id)),
    batchLimit: null,
    setAside: state.setAside.filter(({ task }) => isKept(task)),
    notes: state.notes.filter(({ kind, task }) => kind !== "redo" || isKept(task)),
    redoing: undefined,
  };
}

/** The proof of a task that was split must cover its parts' new work, which begins at the tree `from`. */
function withWholeReopened(tasks: TrackedTask[], to: TaskRollback, from: string): TrackedTask[] {
  const whole = tasks.find(({ id }) => id === (to.parts ? to.task : to.whole));
  if (!whole) return tasks;
  const reopened = applyTaskChanges(tasks, { changed: [{ ...bareTask(whole), status: "open" }], order: null });
  return reopened.map((task) => (task.id === whole.id ? { ...task, workedFrom: from } : task));
}

export function redoRequested({ notes }: State, event: EventOf<"redo-requested">): Partial<State> {
  const { text, shelf, isInPlace, only, at } = event;
  const note = { kind: "redo", id: `redo-${at}`, text, shelf, isInPlace } as const;
  return { redoing: only, notes: [...notes, ...reopenedBy(event).map((task) => ({ ...note, task }))] };
}

/** A redo that was only stopped goes on when the run resumes. After any other, the run has all its tasks again. */
export function afterRedo({ redoing, tasks, settings }: State): Partial<State> {
  if (!redoing || tasks.some((task) => task.isChosen && isOpen(task))) return {};
  return { redoing: undefined, tasks: withChoice(tasks, settings.only) };
}

/** Returns whether the run would still have tasks to do, were it not limited to those of a redo. */
export function isUnfinishedAfterRedo({ redoing, tasks, settings }: State): boolean {
  return redoing !== undefined && withChoice(tasks, settings.only).some(isRequired);
}
