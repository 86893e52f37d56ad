// These functions are the part of the fold that takes in what people say to a run.
import { approved, reviseEnding } from "./approval.ts";
import { withAwaitedTests } from "./awaited-tests.ts";
import { endings } from "./endings.ts";
import type { Ending, EventOf, Job, Snapshot } from "./events.ts";
import type { Accepted } from "./evidence.ts";
import type { Mail } from "./mail.ts";
import { needsOf } from "./needs.ts";
import { setApproved } from "./refused-work.ts";
import { type Assessment, acceptedOf, type Iteration, type PastIteration, required, type State } from "./state.ts";
import { eligibleTasks, isUnfinished, type TrackedTask } from "./tasks.ts";

/**
 * A note has a person's words for the agent. One about a task goes to every attempt at it, and any other to one
 * iteration.
 */
export type Note = { id: string; text: string; task: string | null } & (
  | { kind: "message" }
  | { kind: "answer"; question: string }
  | { kind: "rejection"; shelf: string }
  | { kind: "redo"; shelf: string | null; isInPlace: boolean }
);

export interface PendingApproval {
  iteration: number;
  task: string | null;
  /** The iteration closed these tasks. */
  closed: string[];
  before: Accepted;
  after: Snapshot;
  /** The rejection stays here from when a person rejects the work until the run has undone it. */
  rejection: { id: string; text: string } | null;
}

const MAIL_REMEMBERED = 100;

/** A reply to something that no longer waits changes nothing. */
export function mailRead(state: State, mail: Mail): Partial<State> {
  if (state.mailRead.includes(mail.id)) return {};
  const read = { mailRead: [...state.mailRead, mail.id].slice(-MAIL_REMEMBERED) };
  if (mail.type === "person-told")
    return { ...read, notes: [...state.notes, { kind: "message", id: mail.id, text: mail.text, task: null }] };
  if (mail.type === "pause-requested" || mail.type === "pause-withdrawn")
    return { ...read, isPausing: mail.type === "pause-requested" && state.phase === "running" };
  const effect = replied(state, mail);
  // The person that the run waited for may also have changed files.
  const wakes = effect && state.awaitsPerson && (mail.type !== "task-approved" || mail.refusedIn !== undefined);
  return {
    ...read,
    ...effect,
    ...(wakes && { awaitsPerson: false, stale: state.stale ?? "waited" }),
    ...(effect && state.ending && { ending: endingAfter(state.ending, state, { ...state, ...effect }) }),
  };
}

/** A run that ended for want of a reply must not go on asking for one that it has. */
function endingAfter(ending: Ending, before: State, after: State): Ending {
  const [then, now] = [endings.needsPerson(needsOf(before)), endings.needsPerson(needsOf(after))];
  if (ending.next !== then.next) return reviseEnding(ending, before, after);
  return { ...ending, reason: ending.reason.replace(then.reason, () => now.reason), next: now.next };
}

function replied(
  state: State,
  mail: Exclude<Mail, { type: "person-told" | `pause-${string}` }>,
): Partial<State> | null {
  const { tasks, held: approval } = state;
  if (mail.type === "task-released")
    return { tasks: tasks.map((task) => (task.id === mail.task ? { ...task, humanGate: false } : task)) };
  if (mail.type === "task-approved") return taskApproved(state, mail);
  if (mail.type === "person-answered") return answered(state, mail);
  if (approval?.iteration !== mail.iteration || approval.rejection) return null;
  if (mail.type === "person-approved")
    return {
      ...approved(state, [...approval.closed, ...(state.promised ? [null] : [])]),
      held: null,
      hasApproved: true,
    };
  return { held: { ...approval, rejection: { id: mail.id, text: mail.text } } };
}

function taskApproved(state: State, { task, refusedIn }: Mail & { type: "task-approved" }): Partial<State> | null {
  const leftOutChecks = state.leftOutChecks?.map((check) => ({ ...check, isWaived: true as const }));
  if (refusedIn === undefined)
    return {
      ...approved(state, [task]),
      ...(task === null && { unverifiable: false, ...(leftOutChecks && { leftOutChecks }) }),
    };
  const isLatest = state.refusedWork?.some((work) => work.task === task && work.iteration === refusedIn);
  return isLatest ? setApproved(state, task, true) : null;
}

function answered(state: State, { id, iteration, text }: Mail & { type: "person-answered" }): Partial<State> | null {
  const parked = state.tasks.find((task) => task.question?.iteration === iteration);
  const question = parked?.question ?? state.question;
  if (question?.iteration !== iteration) return null;
  const notes: Note[] = [
    ...state.notes,
    { kind: "answer", id, text, task: parked?.id ?? null, question: question.text },
  ];
  if (!parked) return { notes, question: null };
  return { notes, tasks: state.tasks.map((task) => (task === parked ? { ...task, question: null } : task)) };
}

/** Returns the notes for a job's prompt. A message that is in another lane's prompt is not given twice. */
export function notesFor({ notes, tasks, lanes }: Pick<State, "notes" | "tasks" | "lanes">, job: Job): Note[] {
  if (notes.length === 0) return notes;
  const subjects = eligibleTasks(tasks, job).map(({ id }) => id);
  const carried = Object.values(lanes).flatMap(({ current }) => current?.notes ?? []);
  return notes.filter(({ id, task }) => (task === null ? !carried.includes(id) : subjects.includes(task)));
}

/** Returns the messages that no iteration has been given. One that was in an interrupted call counts as not given. */
export function unheardMessages({ notes, current, lanes }: State): Note[] {
  const underWay = [current, ...Object.values(lanes).map((lane) => lane.current)];
  const given = underWay.flatMap((each) => (each && !each.interrupted && !each.reply ? each.notes : []));
  return notes.filter(({ kind, id }) => kind === "message" && !given.includes(id));
}

/** Call this only after a call that ran to its end. An agent that was killed has not acted on what it was told. */
export function withoutDeliveredNotes({ notes, tasks }: State, iteration: Iteration): Pick<State, "notes"> {
  const isNeeded = ({ id, task }: Note): boolean =>
    task === null ? !iteration.notes.includes(id) : !tasks.some((each) => each.id === task && !isUnfinished(each));
  return { notes: notes.filter(isNeeded) };
}

export function wantsApproval({ settings, hasApproved }: State): boolean {
  return settings.approve === "each" || (settings.approve === "first" && !hasApproved);
}

/** Returns the approval that newly accepted work must wait for, if any. `state` is the state before that work. */
export function approvalFor(
  state: State,
  work: { number: number; assessment: Assessment },
  after: Snapshot,
): PendingApproval | null {
  const { verdict, evidence } = work.assessment;
  const before = acceptedOf(state);
  const hasResult = !verdict.shelve && (verdict.changed || verdict.closed.length > 0);
  // A merge also lands what the lane accepted before its last iteration, however that one ended.
  if (!wantsApproval(state) || !(hasResult || after.workPrint !== before.files.workPrint)) return null;
  return {
    iteration: work.number,
    task: evidence.claims.subject,
    closed: verdict.closed.map(({ task }) => task),
    before,
    after,
    rejection: null,
  };
}

/** Returns the tasks as they are once rejected work has been undone. */
export function tasksWithout({ closed }: PendingApproval, tasks: TrackedTask[]): TrackedTask[] {
  return tasks.map((task) => (closed.includes(task.id) ? { ...task, status: "open", closed: null } : task));
}

/** Returns the state for a view that counts finished tasks. Work that is held, or rejected, has finished none yet. */
export function withoutHeldWork(state: State): State {
  return state.held ? { ...state, tasks: tasksWithout(state.held, state.tasks), promised: false } : state;
}

/** From here on the iteration counts as refused, so that nothing pushes it or closes its issue. */
export function rejectionUndone(state: State, { files, shelf }: EventOf<"rejection-undone">): Partial<State> {
  const approval = required(state.held, "held work");
  const refuse = (past: PastIteration): PastIteration => {
    if (past.number !== approval.iteration || !past.assessment) return past;
    const refusals = [{ cause: "person" as const, command: null, reason: "a person rejected it" }];
    const verdict = { ...past.assessment.verdict, refusals, closed: [], shelve: true, promised: false };
    return {
      ...past,
      assessment: { ...past.assessment, verdict },
      landing: { files, shelf, commit: null, deferred: [] },
    };
  };
  const isAsBefore = files.checkPrint === approval.before.files.checkPrint;
  return {
    held: null,
    files,
    accepted: { ...approval.before, files, checks: isAsBefore ? approval.before.checks : [] },
    tasks: withAwaitedTests(tasksWithout(approval, state.tasks), approval.before.checks, { earlier: true }),
    notes: [
      ...state.notes,
      { kind: "rejection", ...required(approval.rejection, "rejection"), task: approval.task, shelf },
    ],
    recent: state.recent.map(refuse),
    promised: false,
    halt: null,
  };
}
