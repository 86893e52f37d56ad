import { expectedFailures, waitsForLaterTask } from "./awaited-tests.ts";
import { brokenTests, failing, regressed, resultOf } from "./checks.ts";
import { findClosings, hasChanged, isPromised, mayAskForProof, nextAttemptGate } from "./closings.ts";
import type { MessageRule } from "./commit-subject.ts";
import { awaitsRuling } from "./disputes.ts";
import { endings } from "./endings.ts";
import type { Ending, Fact } from "./events.ts";
import type { Evidence, Refusal, Verdict } from "./evidence.ts";
import { finishFailures } from "./gates.ts";
import { verdictOnIdea } from "./ideas.ts";
import type { Objection } from "./objections.ts";
import { approveCommand } from "./proof.ts";
import { recoveryFor } from "./recovery.ts";
import { attemptsUsed } from "./recovery-record.ts";
import { offerApproval } from "./refused-work.ts";
import { gateResultsIn } from "./standard-gates.ts";
import { isAccepted, onlyLacksProof, required, type State } from "./state.ts";
import { byId, isUnfinished, type TrackedTask } from "./tasks.ts";
import { count, sentence, some } from "./text.ts";

const IDLE_LIMIT = 2;
const IDLE_BLOCK_LIMIT = 2;
const EMPTY_CLOSE_LIMIT = 3;
const MESSAGE_LIMIT = 3;
const DEFAULT_FIX = "if that change is right, make it yourself; then ralph resume";

/**
 * Weighs the current iteration against the last accepted state. `test/core/verdict.test.js` has a row for each rule.
 */
export function verdictOn(state: State, evidence: Evidence): Verdict {
  const verdict = weigh(state, evidence);
  return state.current?.restores ? onRestoredWork(evidence, verdict) : offerApproval(state, evidence, verdict);
}

/** Approved work has no agent to mend it, so it goes back where it was if anything else refuses it. */
function onRestoredWork({ claims: { subject } }: Evidence, verdict: Verdict): Verdict {
  const [refusal] = verdict.refusals;
  if (!refusal) return { ...verdict, idle: false, block: null, shelve: false };
  const reason = `The work that you approved is set aside again, since ${refusal.reason}.`;
  const next = `mend that, then ${approveCommand(subject)}; or ralph resume --retry`;
  const block = subject === null ? null : { task: subject, cause: "guard" as const, reason, next };
  return { ...verdict, shelve: true, block, halt: block ? null : { outcome: "blocked", reason, next } };
}

function weigh(state: State, evidence: Evidence): Verdict {
  const { signals, claims } = evidence;
  const tasks = byId(state.tasks);
  const subject = claims.subject === null ? undefined : tasks.get(claims.subject);
  const claimed = claims.claimed.flatMap((id) => tasks.get(id) ?? []);
  const changed = hasChanged(state, evidence);

  const isDue = ({ cause }: Refusal): boolean => cause !== "proof" || mayAskForProof(state, evidence);
  const refusals = refusalsOf(state, evidence, claimed).filter(isDue);
  const refused = refusals.length > 0;
  const asksForProof = onlyLacksProof({ refusals });
  const closings = refused ? [] : findClosings(state, evidence);
  const closesTooManyEmpty =
    state.streaks.emptyCloses + 1 >= EMPTY_CLOSE_LIMIT &&
    closings.length > 0 &&
    closings.every((closing) => closing.empty) &&
    !subject?.claimedEarlier;
  const closed = closesTooManyEmpty ? [] : closings;
  const closedIds = new Set(closed.map((closing) => closing.task));

  const promised = !refused && isPromised(evidence);
  // A promise alone is progress if it completes the run. It cannot if there is a goal, or a finish gate has said no.
  const wasSentBack = finishFailures(state).length > 0;
  const completes = promised && !state.tasks.some(isUnfinished) && state.input.goal === null && !wasSentBack;
  const isExcused = completes || asksForProof || signals.question !== null || (!refused && mayBeQuiet(state));
  const idle =
    closings.length === 0 && !isExcused && !state.current?.repeats && state.seen.includes(evidence.idlePrint);
  const verdict: Verdict = {
    refusals,
    changed,
    idle,
    closed,
    returned: claims.claimed.filter((id) => !closedIds.has(id)),
    block: null,
    shelve: refused && !asksForProof && state.settings.onFail === "reset",
    promised,
    halt: null,
  };

  if (asksForProof) return verdict;
  if (evidence.messageRule)
    return { ...verdict, idle: false, shelve: false, halt: haltOnMessage(state, evidence.messageRule) };
  if (state.input.objective) return verdictOnIdea(state, evidence, verdict);
  // Other tasks go on while this one is parked, and must not find its broken work in their way.
  if (signals.question) return { ...verdict, shelve: verdict.shelve || (refused && subject !== undefined) };
  const halt = closesTooManyEmpty ? endings.emptyCloses(EMPTY_CLOSE_LIMIT) : findHalt(state, evidence, verdict);
  const block = subject && !halt ? findBlock(state, evidence, verdict, subject) : null;
  const recovery = subject && !halt && !block && !state.current?.restores && recoveryFor(state, subject, verdict);
  if (recovery) return { ...verdict, recovery, shelve: verdict.shelve || recovery === "restart" };
  if (!block) return { ...verdict, halt };
  const stalls = block.cause === "idle" && state.streaks.idleBlocks + 1 >= IDLE_BLOCK_LIMIT;
  return { ...verdict, block, shelve: true, halt: stalls ? endings.idleTasks(IDLE_BLOCK_LIMIT) : null };
}

/** A hook that refuses every message would refuse those of the other tasks too, so the run ends and keeps the work. */
function haltOnMessage({ recent }: State, { complaint }: MessageRule): Ending | null {
  const before = recent
    .slice(1 - MESSAGE_LIMIT)
    .filter(({ assessment: past }) => past?.evidence.messageRule && !past.verdict.halt);
  if (before.length + 1 < MESSAGE_LIMIT) return null;
  return {
    outcome: "blocked",
    reason: `A git hook refused the commit's message in ${MESSAGE_LIMIT} iterations in a row.${complaint && ` It said: ${sentence(complaint)}`}`,
    next: 'ralph tell "what a message must look like", or change the hook; then ralph resume',
  };
}

type Grounds = Pick<Evidence, "objections" | "checks" | "claims"> & Partial<Evidence>;

/** Returns what stands against some work, whether an iteration's or a merge's. */
export function refusalsOf(state: State, grounds: Grounds, claimed: TrackedTask[]): Refusal[] {
  return [...objectionsIn(grounds), ...failedChecks(state, grounds, claimed)];
}

/** Returns the fact that ends an assessment. Work that nothing refuses gets no verdict until every gate has seen it. */
export function verdictOrNextGate(state: State, found: Evidence): Fact {
  const evidence = withEarlierMessage(state, found);
  const iteration = required(state.current, "iteration").number;
  const verdict = verdictOn(state, evidence);
  if (isAccepted(verdict) && nextAttemptGate(state, evidence))
    return { type: "iteration-examined", iteration, evidence };
  if (evidence.dispute && awaitsRuling(evidence)) {
    const dispute = { ...evidence.dispute, isUpheld: true as const };
    return { type: "iteration-examined", iteration, evidence: { ...evidence, dispute } };
  }
  return { type: "iteration-assessed", iteration, evidence, verdict };
}

/** An agent that is only asked for a proof describes that, if anything, so the message for the work itself stands. */
function withEarlierMessage({ recent }: State, evidence: Evidence): Evidence {
  const last = recent.at(-1)?.assessment;
  const isSameWork = last && onlyLacksProof(last.verdict) && last.evidence.claims.subject === evidence.claims.subject;
  const commit = isSameWork && last.evidence.signals.commit;
  return commit ? { ...evidence, signals: { ...evidence.signals, commit } } : evidence;
}

/** A prompt on a timer often finds nothing to do. An agent that was denied something may not have been able to look. */
function mayBeQuiet({ settings, current }: State): boolean {
  return settings.every !== 0 && current?.job.kind === "prompt" && current.reply?.denied.length === 0;
}

function objectionsIn(grounds: Grounds): Refusal[] {
  const failed = Object.values(gateResultsIn(grounds)).filter(({ passed }) => !passed);
  return [
    ...grounds.objections.map(({ reason }): Refusal => ({ cause: "guard", command: null, reason })),
    ...failed.map(({ reason, feedback, wantsProof }): Refusal => {
      return { cause: wantsProof ? "proof" : "review", command: null, reason: feedback ?? reason };
    }),
  ];
}

/** Returns an objection that was also made to the last attempt at the same work. */
function repeatedObjection({ recent }: State, { objections, claims }: Evidence): Objection | undefined {
  const last = recent.at(-1)?.assessment;
  if (!last || last.verdict.block || last.evidence.claims.subject !== claims.subject) return undefined;
  return objections.find(({ reason }) => last.evidence.objections.some((earlier) => earlier.reason === reason));
}

function failedChecks(state: State, grounds: Grounds, claimed: TrackedTask[]): Refusal[] {
  const { checks, hook } = grounds;
  const reason = `a git hook refused the commit${grounds.messageRule ? "'s message" : ""}`;
  if (hook) return [{ cause: "hook", command: hook.command, reason }];
  if (state.settings.onFail === "continue") return [];
  // A type checker fails too while the subject of a new test does not exist, so this excuses every check.
  const isExpected = expectedFailures(state, grounds).length > 0;
  return failing(checks).flatMap((now): Refusal[] => {
    const { command } = now;
    const fails = now.timedOut ? "timed out" : "fails";
    const owner = claimed.find((task) => task.check === command);
    if (owner) return [{ cause: "task-check", command, reason: `\`${command}\`, the check of ${owner.id}, ${fails}` }];
    const before = resultOf(state.accepted?.checks ?? [], command);
    if (isExpected || !before || !regressed(before, now)) return [];
    const reason = before.passed
      ? `\`${command}\` passed before and now ${fails}`
      : `tests that passed before now fail in \`${command}\`: ${some(brokenTests(before, now))}`;
    return [{ cause: "regression", command, reason }];
  });
}

function findHalt(state: State, evidence: Evidence, verdict: Verdict): Ending | null {
  const { signals, claims, checks } = evidence;
  const { job, reply } = required(state.current, "iteration");
  const denied = reply?.denied ?? [];
  const failed = isAccepted(verdict) && waitsForLaterTask(state, verdict) ? [] : failing(checks);
  const repeated = claims.subject === null && repeatedObjection(state, evidence);
  if (verdict.idle && denied.length > 0) return endings.denied(denied);
  if (state.settings.onFail === "stop" && failed.length + verdict.refusals.length > 0) {
    return endings.stoppedOnFailure(failed, verdict.refusals);
  }
  if (repeated) return endings.refusedTwice(repeated.reason, repeated.fix ?? DEFAULT_FIX);
  if (signals.blocked && claims.subject === null) return endings.agentBlocked();
  const stalls = job.kind === "prompt" && verdict.idle && state.streaks.idle + 1 >= IDLE_LIMIT;
  return stalls ? endings.idle(IDLE_LIMIT) : null;
}

function findBlock(state: State, evidence: Evidence, verdict: Verdict, subject: TrackedTask): Verdict["block"] {
  const task = subject.id;
  const message = state.current?.reply?.message.trim() || "no message";
  if (evidence.signals.blocked || evidence.claims.gaveUp) return { task, cause: "signal", reason: message };
  const repeated = repeatedObjection(state, evidence);
  if (repeated) {
    const next = repeated.fix ?? DEFAULT_FIX;
    return { task, cause: "guard", reason: `Refused twice in a row: ${repeated.reason}.`, next };
  }
  const refusal = verdict.refusals[0]?.reason;
  if (refusal === undefined && !verdict.idle) return null;

  const last = refusal === undefined ? `The agent said: ${message}` : `The last was refused: ${refusal}`;
  if (verdict.idle && state.streaks.idle + 1 >= IDLE_LIMIT) {
    return { task, cause: "idle", reason: `${IDLE_LIMIT} iterations in a row brought nothing new. ${last}` };
  }
  const { maxAttempts } = state.settings;
  const attempts = attemptsUsed(state, subject) + 1;
  if (maxAttempts === 0 || attempts < maxAttempts) return null;
  return { task, cause: "attempts", reason: `${count(attempts, "attempt")} failed. ${last}` };
}
