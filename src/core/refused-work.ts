// The run remembers work that was refused only for a change of tests, so that a person can still have it accepted.
import { personsProof } from "./approval.ts";
import type { Ending, Job, Reply } from "./events.ts";
import type { Evidence, Verdict } from "./evidence.ts";
import { approveCommand } from "./proof.ts";
import { acceptedOf, hasPendingWork, type Iteration, isAccepted, required, type State } from "./state.ts";
import { isSameJob, isUnfinished } from "./tasks.ts";

export interface RefusedWork {
  /** The task is null for work on the prompt, or on a repair. */
  task: string | null;
  iteration: number;
  /** The work is the difference between these two trees. */
  from: string;
  to: string;
  /** The agent gave the completion promise with this work. */
  promised: boolean;
  /** A person has approved the work, and the run has yet to restore it. */
  isApproved: boolean;
}

/** Returns the refused work that a person can approve now, since the agent no longer works on it. */
export function restorableWork(state: State): RefusedWork[] {
  const { refusedWork = [], tasks, ending } = state;
  const isBlocked = (task: string | null): boolean =>
    task === null ? ending?.outcome === "blocked" : tasks.some(({ id, status }) => id === task && status === "blocked");
  // If a stop cuts the restore step short, the task is left open, and the person may well type the command again.
  const approved = approvedWork(state);
  return refusedWork.filter((work) => isBlocked(work.task) || approved.includes(work));
}

export function approvedWork({ refusedWork = [], tasks }: State): RefusedWork[] {
  const isWanted = (id: string | null): boolean =>
    id === null || tasks.some((task) => task.id === id && isUnfinished(task));
  return refusedWork.filter(({ task, isApproved }) => isApproved && isWanted(task));
}

/** Returns the approved work to restore next. It waits while the files hold unaccepted work of another job. */
export function nextToRestore(state: State): RefusedWork | undefined {
  const lastJob = state.recent.at(-1)?.job;
  return approvedWork(state).find((work) => !hasPendingWork(state) || isSameJob(jobOf(state, work), lastJob));
}

export function jobOf({ input }: State, { task }: RefusedWork): Job {
  return task === null ? { kind: input.endsOnPromise ? "prompt" : "repair" } : { kind: "task", task };
}

export function setApproved({ refusedWork }: State, task: string | null, isApproved: boolean): Partial<State> {
  return refusedWork
    ? { refusedWork: refusedWork.map((work) => (work.task === task ? { ...work, isApproved } : work)) }
    : {};
}

/** Restored work takes the place of an agent's turn, and makes the claim that the agent would have made. */
export function replyFor({ task, promised }: RefusedWork): Reply {
  const signals = { promise: promised, taskDone: task !== null, blocked: false, question: null, nearMiss: false };
  return { message: "", signals, failure: null, denied: [] };
}

/** The approval stands in for the gates of the attempt phase: it clears the objections, and proves the claim. */
export function withApproval(evidence: Evidence, { task }: RefusedWork): Evidence {
  const findings = [personsProof(task)];
  return { ...evidence, gateResults: { person: { passed: true, reason: "", clears: true, findings } } };
}

/** Brings the list up to date with an iteration that has landed. Only the latest work on each job is kept. */
export function refusedWorkAfter(state: State, { number, assessment, restores }: Iteration): Partial<State> {
  const { evidence, verdict } = required(assessment, "verdict");
  const { claims, refusedTree: to, signals } = evidence;
  const task = claims.subject;
  const others = state.refusedWork?.filter((work) => work.task !== task) ?? [];
  if (isAccepted(verdict) && (task === null ? verdict.changed : verdict.closed.some((each) => each.task === task)))
    return state.refusedWork ? { refusedWork: others } : {};
  if (restores) return setApproved(state, task, false);
  if (to === undefined) return {};
  const from = acceptedOf(state).files.tree;
  const promised = task === null && signals.promise;
  return { refusedWork: [...others, { task, iteration: number, from, to, promised, isApproved: false }] };
}

/** Adds `ralph approve` to the ways out of a block or a halt, if there is refused work that it would restore. */
export function offerApproval(state: State, { claims, refusedTree }: Evidence, verdict: Verdict): Verdict {
  const { block, halt } = verdict;
  const { subject } = claims;
  if (refusedTree === undefined && !state.refusedWork?.some(({ task }) => task === subject)) return verdict;
  const offer = (next: Ending["next"]): string =>
    `${approveCommand(subject)}, to restore the refused work and accept its change of tests; or else, ${next}`;
  if (block) return { ...verdict, block: { ...block, next: offer(block.next ?? "ralph resume --retry") } };
  return subject === null && halt?.outcome === "blocked"
    ? { ...verdict, halt: { ...halt, next: offer(halt.next) } }
    : verdict;
}
