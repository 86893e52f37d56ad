// These functions are the part of the fold that follows a rollback or a redo.

import { afterRollback } from "./attempts.ts";
import type { EventOf } from "./events.ts";
import { NO_STREAKS } from "./first-state.ts";
import type { State } from "./state.ts";
import { withChoice } from "./task-choice.ts";
import { isOpen } from "./tasks.ts";

const ROLLED_BACK = { outcome: "cancelled", reason: "The run was rolled back.", next: "ralph resume" } as const;

export function rolledBack(state: State, { files, accepted, attention, to }: EventOf<"rolled-back">): Partial<State> {
  // A rollback to an iteration forgets what the run knew of every task, and a task's rollback only what it knew of that.
  const isKept = (task: string | null | undefined): boolean => typeof to === "object" && task !== to.task;
  return {
    files,
    accepted,
    attention,
    phase: "ended",
    ending: typeof to === "object" ? { ...ROLLED_BACK, reason: `${to.task} was reopened.` } : ROLLED_BACK,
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
    recoveries: state.recoveries?.filter(({ task }) => isKept(task)),
    gateResults: {},
    stale: "stopped",
    halt: null,
    held: null,
    question: isKept(null) ? state.question : null,
    queue: state.queue.filter(({ task }) => isKept(task.id)),
    batchLimit: null,
    setAside: state.setAside.filter(({ task }) => isKept(task)),
    notes: state.notes.filter(({ kind, task }) => kind !== "redo" || isKept(task)),
    redoing: undefined,
  };
}

export function redoRequested({ notes }: State, event: EventOf<"redo-requested">): Partial<State> {
  const { task, text, shelf, isInPlace, only, at } = event;
  return { redoing: only, notes: [...notes, { kind: "redo", id: `redo-${at}`, task, text, shelf, isInPlace }] };
}

/** A redo that was only stopped goes on when the run resumes. After any other, the run has all its tasks again. */
export function afterRedo({ redoing, tasks, settings }: State): Partial<State> {
  if (!redoing || tasks.some((task) => task.isChosen && isOpen(task))) return {};
  return { redoing: undefined, tasks: withChoice(tasks, settings.only) };
}
