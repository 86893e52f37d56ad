// The run remembers what each attempt at a job left for the next one. A task's own counts start again when it is
// reopened, but this record does not, and all lanes share it.

import { resultOf } from "./checks.ts";
import type { EventOf, Job } from "./events.ts";
import { takesOut } from "./reopening.ts";
import { textSignalsIn, withoutTags } from "./signals.ts";
import { hasFailed, type PastIteration, type State } from "./state.ts";
import { isUnfinished } from "./tasks.ts";
import { clip, clipStart, inert, oneLine, some } from "./text.ts";

export interface Attempt {
  iteration: number;
  /** The task is null for the prompt and for a repair, which `kind` tells apart. */
  task: string | null;
  kind: Job["kind"];
  /** The result is a predicate, such as `was refused: …`. Of a failed attempt, it says why that failed. */
  result: string;
  /** The work was refused or idle, or the agent gave up. */
  hasFailed: boolean;
  /** These words are the agent's handoff or, without one, the end of its final message. */
  words: string;
  isHandoff: boolean;
  /** The work is no longer in the files, for this reason. */
  undone?: "shelved" | "rolled-back" | undefined;
}

const MOST = { perJob: 8, inAll: 64 };
/** Only the last characters of a message are `read` for its ending, since the message of a command may be a long log. */
const LENGTH = { reason: 240, output: 120, ending: 600, superseded: 300, read: 8000 };

/** Returns the attempts at a task, or at the prompt or a repair, with the newest last. */
export function attemptsAt({ attempts = [] }: Pick<State, "attempts">, job: Job): Attempt[] {
  return attempts.filter(({ task, kind }) => (job.kind === "task" ? task === job.task : !task && kind === job.kind));
}

/** Adds an iteration that has ended. A lane's iteration comes again with the merge's verdict, which replaces its own. */
export function withAttempt(state: Pick<State, "attempts" | "tasks">, past: Omit<PastIteration, "serial">): Attempt[] {
  const added = attemptOf(past);
  const others = (state.attempts ?? []).filter(({ iteration }) => iteration !== added.iteration);
  const earlier = attemptsAt({ attempts: others }, added.task ? { kind: "task", task: added.task } : past.job);
  const tooOld = earlier.slice(0, 1 - MOST.perJob);
  // Refused work stays in the files for the next attempt, and so is shelved together with that attempt's.
  const shelved = added.undone ? earlier.slice(earlier.findLastIndex(({ hasFailed }) => !hasFailed) + 1) : [];
  const kept = others.flatMap((each): Attempt | [] => {
    if (tooOld.includes(each)) return [];
    const short = earlier.includes(each) && (added.isHandoff || !each.isHandoff) ? shortened(each) : each;
    return shelved.includes(each) ? { ...short, undone: each.undone ?? "shelved" } : short;
  });
  if (kept.length < MOST.inAll) return [...kept, added];
  const unfinished = new Set(state.tasks.filter(isUnfinished).map(({ id }) => id));
  const leastNeeded = kept.find(({ task }) => task !== null && !unfinished.has(task)) ?? kept[0];
  return [...kept.filter((each) => each !== leastNeeded), added];
}

/** Notes which attempts' work a rollback has taken out of the files, or has put back. */
export function afterRollback({ attempts = [] }: State, to: EventOf<"rolled-back">["to"]): Attempt[] {
  return attempts.map((each) => {
    if (to === "undo") return each.undone === "rolled-back" ? { ...each, undone: undefined } : each;
    const isUndone = typeof to === "object" ? takesOut(to, each.task) : each.iteration > to;
    return isUndone && !each.undone ? { ...each, undone: "rolled-back" } : each;
  });
}

function shortened(attempt: Attempt): Attempt {
  return { ...attempt, words: (attempt.isHandoff ? clip : clipStart)(attempt.words, LENGTH.superseded) };
}

function attemptOf(past: Omit<PastIteration, "serial">): Attempt {
  const { number, job, reply, assessment } = past;
  const { evidence, verdict } = assessment ?? {};
  const message = reply?.message ?? "";
  const { handoff } = evidence?.signals ?? reply?.signals ?? textSignalsIn(message);
  return {
    iteration: number,
    task: job.kind === "task" ? job.task : (evidence?.claims.subject ?? null),
    kind: job.kind,
    result: describeResult(past),
    hasFailed: verdict !== undefined && (hasFailed(verdict) || verdict.idle || verdict.block !== null),
    words: handoff ?? clipStart(inert(withoutTags(message.slice(-LENGTH.read))).trim(), LENGTH.ending),
    isHandoff: handoff !== undefined,
    ...(verdict?.shelve && { undone: "shelved" }),
  };
}

/** Says what came of an iteration, as a predicate. The next prompt and the hand-over to a person both quote it. */
export function describeResult({ assessment, cutoff }: Pick<PastIteration, "assessment" | "cutoff">): string {
  if (!assessment) return "was interrupted";
  const { evidence, verdict } = assessment;
  const refusal = verdict.refusals.find(({ cause }) => cause !== "proof");
  if (refusal) {
    const check = evidence.hook ?? (refusal.command ? resultOf(evidence.checks, refusal.command) : undefined);
    const detail = oneLine(some(check?.tests?.failed ?? [], 3) || (check?.excerpt ?? ""), LENGTH.output);
    const reason = oneLine(refusal.reason, LENGTH.reason);
    return `was refused: ${reason}${detail && !reason.includes(detail) ? ` (${detail})` : ""}`;
  }
  if (verdict.refusals.length > 0) return "was sent back for a proof";
  if (evidence.signals.question) return "asked the user a question";
  if (verdict.block?.cause === "signal") return "gave up";
  if (verdict.closed.length > 0) return "claimed the task, which has been reopened since";
  if (cutoff !== null) return "was cut short";
  return verdict.idle ? "brought nothing new" : "was accepted";
}
