// These functions are the part of the fold that carries a lane's work to the run's branch.

import { turnedGreen, withAwaitedTests } from "./awaited-tests.ts";
import { failing } from "./checks.ts";
import { findingsOn } from "./closings.ts";
import { endings } from "./endings.ts";
import type { Claims, MergeVerdict } from "./evidence.ts";
import { expireResults, gateSpecs } from "./gates.ts";
import { withTry } from "./hand-over.ts";
import { addToRecent } from "./iteration-end.ts";
import { addedTasks, othersSetAside, type Queued, withoutLane } from "./lanes.ts";
import { union } from "./lists.ts";
import { keepsWorkLocal } from "./local-work.ts";
import { needsProof } from "./proof.ts";
import { recoveryFor, withParts } from "./recovery.ts";
import { attemptsUsed } from "./recovery-record.ts";
import { acceptedOf, type Iteration, isAccepted, type PastIteration, required, type State } from "./state.ts";
import { approvalFor, wantsApproval } from "./steering.ts";
import { byId, isOpen, isUnfinished, type TrackedTask, unlistedTask } from "./tasks.ts";
import { count } from "./text.ts";

type Landed = Extract<MergeVerdict, { result: "landed" }>;
type Refused = Exclude<MergeVerdict, Landed>;

/** Queues a lane's landed iteration and frees the lane. After a refused or idle iteration, the lane tries again. */
export function queued(state: State, number: number): Partial<State> {
  const lane = required(state.lanes[number], "such lane");
  const iteration = required(lane.recent.at(-1), "iteration");
  const { verdict } = required(iteration.assessment, "verdict");
  if (state.input.objective && !isAccepted(verdict)) {
    const freed = { lanes: withoutLane(state, number), setAside: othersSetAside(state, lane.task) };
    return { ...freed, ...addToRecent(state, [iteration]) };
  }
  const task = state.input.objective
    ? unlistedTask(lane.task, `Idea ${iteration.number}`)
    : required(byId(lane.tasks).get(lane.task), "task");
  const { attempts, tries } = task;
  const shared = {
    tasks: state.tasks.map((each) => (each.id === task.id ? { ...each, attempts, tries } : each)),
    streaks: { ...state.streaks, idleBlocks: lane.streaks.idleBlocks, emptyCloses: lane.streaks.emptyCloses },
    restingSince: lane.restingSince,
  };
  const isHandedBack = verdict.block || task.question || verdict.parts?.length;
  if ((verdict.refusals.length > 0 || verdict.idle) && !isHandedBack) return shared;

  const { files, deferred } = acceptedOf(lane);
  const entry: Queued = {
    iteration,
    task,
    given: lane.given,
    added: addedTasks(lane),
    claimedEarly: lane.tasks.filter(({ claimedEarlier }) => claimedEarlier).map(({ id }) => id),
    peers: beingChecked(state),
    work: files.checkPrint === lane.base.checkPrint ? null : { base: lane.base, files, deferred },
  };
  return {
    ...shared,
    lanes: withoutLane(state, number),
    queue: [...state.queue, entry],
    setAside: othersSetAside(state, task.id),
  };
}

/**
 * Says whether a lane may queue its finished task unchecked, since the merge checks it anyway. That frees the lane a
 * whole check sooner. But a failure holds the queue up, so only a first attempt may, while nothing has lately been
 * refused. On Temporal, queued work travels through the remote, which by default gets nothing unchecked.
 */
export function leavesChecksToMerge(state: State, { subject, claimed }: Claims): boolean {
  const { lane, recent, tasks } = state;
  if (keepsWorkLocal(state) || gateSpecs(state).some(({ phase }) => phase === "attempt")) return false;
  const task = tasks.find(({ id }) => id === subject);
  if (lane === null || !task || !claimed.includes(task.id) || task.tries.length > 0) return false;
  return recent.every(({ assessment }) => assessment?.verdict.refusals.length === 0);
}

function beingChecked({ lanes }: State): number[] {
  const isChecked = ({ reply, examined: evidence }: Iteration): boolean =>
    reply !== null && !reply.failure && !evidence;
  return Object.values(lanes).flatMap(({ current }) => (current && isChecked(current) ? current.number : []));
}

/**
 * Returns the entries to merge and check together next. It waits for the first entry's peers, which would otherwise need
 * a merge of their own straight after. Work is merged alone if a person is to approve it, if it is to be measured,
 * or if the guard is lifted for it.
 */
export function nextBatch(state: State): Queued[] {
  if (beingChecked(state).some((iteration) => state.queue[0]?.peers.includes(iteration))) return [];
  const most = wantsApproval(state) || state.input.objective ? 1 : (state.batchLimit ?? state.queue.length);
  const alone = state.queue.findIndex(
    ({ task, iteration }) => task.testsMayChange || iteration.assessment?.evidence.dispute,
  );
  return state.queue.slice(0, alone < 0 ? most : Math.min(most, Math.max(1, alone)));
}

/** Returns the tasks as they will be once these entries have landed. What a person has done meanwhile stands. */
export function tasksWith(tasks: TrackedTask[], entries: readonly Queued[], provisional = false): TrackedTask[] {
  const results = byId(entries.map(({ task }) => task));
  const early = new Set(entries.flatMap(({ claimedEarly }) => claimedEarly));
  const updated = tasks.map((task): TrackedTask => {
    const result = results.get(task.id);
    if (!result || !isOpen(task)) return early.has(task.id) ? { ...task, claimedEarlier: true } : task;
    const { status, closed, block, question, workedFrom } = result;
    return { ...task, status, closed: closed && { ...closed, provisional }, block, question, workedFrom };
  });
  const all = byId(updated);
  for (const task of entries.flatMap(({ added }) => added)) if (!all.has(task.id)) all.set(task.id, task);
  return entries.reduce(
    (rest, { task, iteration }) => withParts(rest, task.id, iteration.assessment?.verdict.parts),
    [...all.values()],
  );
}

/** Returns the added tasks that cannot be listed, because another lane has given their ids to other work. */
export function clashingTasks(tasks: TrackedTask[], entries: readonly Queued[]): TrackedTask[] {
  const listed = byId(tasksWith(tasks, entries));
  return entries.flatMap(({ added }) => added.filter(({ id, title }) => listed.get(id)?.title !== title));
}

/** Returns the tasks whose checks a merge must pass: those that it closes, and those closed since its lanes began. */
export function tasksAtStake({ tasks }: State, entries: readonly Queued[]): TrackedTask[] {
  const unseen = new Set(entries.flatMap(({ given }) => given.filter(isUnfinished).map(({ id }) => id)));
  const closed = [...entries.map(({ task }) => task), ...tasks.filter(({ id }) => unseen.has(id))];
  return closed.filter((task) => task.closed && task.check);
}

export function mergeEnded(state: State): Partial<State> {
  const { verdict } = required(state.merge, "merge");
  if (!verdict) return { merge: null };
  if (verdict.result === "split") return { merge: null, batchLimit: Math.floor(verdict.iterations.length / 2) };
  return { merge: null, ...(verdict.result === "landed" ? landed(state, verdict) : returned(state, verdict)) };
}

export function entryOf({ queue }: State, iteration: number | undefined): Queued {
  return required(
    queue.find((entry) => entry.iteration.number === iteration),
    "such work in its queue",
  );
}

function landed(state: State, { commits, accepted, projectChecks, idlePrint }: Landed): Partial<State> {
  const { files, checks } = accepted;
  const provisional = failing(checks).length > 0;
  const entries = commits.map(({ iteration }) => entryOf(state, iteration));
  const ended = entries.map(({ iteration }, at) => {
    const { evidence, verdict } = required(iteration.assessment, "verdict");
    const closed = verdict.closed.map((closing) => ({ ...closing, provisional }));
    const landing = {
      files,
      commit: commits[at]?.commit ?? null,
      shelf: iteration.landing?.shelf ?? null,
      deferred: [],
    };
    const onTheTip = verdict.shelve ? evidence : { ...evidence, checks };
    return { ...iteration, assessment: { evidence: onTheTip, verdict: { ...verdict, closed } }, landing };
  });
  const confirm = (task: TrackedTask): TrackedTask =>
    task.closed?.provisional && !provisional ? { ...task, closed: { ...task.closed, provisional } } : task;
  // A lane has not seen the failing tests that landed after it began. In a batch, any entry may be what passes them.
  const [only, ...others] = entries.filter(({ work }) => work);
  const credit = (task: TrackedTask): TrackedTask => {
    const { id, closed } = task;
    if (!closed || id !== only?.task.id || others.length > 0) return task;
    const seen = byId(only.given.filter((each) => each.closed));
    const found = turnedGreen({ ...state, tasks: state.tasks.filter((each) => !seen.has(each.id)) }, id, checks);
    return found.length > 0
      ? { ...task, closed: { ...closed, findings: [...(closed.findings ?? []), ...found] } }
      : task;
  };
  const last = ended.at(-1)?.assessment;
  const queue = state.queue.filter((entry) => !entries.includes(entry));
  return {
    ...expireResults(state),
    ...addToRecent(state, ended),
    files,
    accepted,
    projectChecks,
    seen: union(state.seen, [idlePrint]),
    flakyChecks: union(
      state.flakyChecks,
      checks.flatMap(({ flaky, command }) => (flaky ? command : [])),
    ),
    tasks: withAwaitedTests(tasksWith(state.tasks, entries, provisional).map(confirm).map(credit), checks),
    promised: last?.verdict.promised ?? false,
    ...(last && needsProof(state) && { promptFindings: findingsOn(last.evidence, null) }),
    held: ended[0] ? approvalFor(state, ended[0], files) : null,
    queue,
    batchLimit: queue.length > 0 ? state.batchLimit : null,
  };
}

/** The task goes back to be done on the new tip. Its first conflict is nobody's fault, and does not count as an attempt. */
function returned(state: State, { iterations, refusals, checks, paths, shelf }: Refused): Partial<State> {
  const entry = entryOf(state, iterations[0]);
  const before = state.input.objective ? entry.task : required(byId(state.tasks).get(entry.task.id), "task");
  const { evidence, verdict } = required(entry.iteration.assessment, "verdict");
  const isConflict = refusals.some(({ cause }) => cause === "conflict");
  const attempts = before.attempts + Number(!isConflict || before.conflicts.count > 0);
  const { maxAttempts, onFail } = state.settings;
  const used = attemptsUsed(state, { ...before, attempts });
  const reason = `${count(used, "attempt")} failed. The last was refused: ${refusals[0]?.reason}`;
  const isOver = !state.input.objective && isOpen(before) && maxAttempts > 0 && used >= maxAttempts;
  // Only a lane can ask the planner, so a split waits for the next failure there.
  const restarts = !state.input.objective && recoveryFor(state, before, { refusals, idle: false }) === "restart";
  const block = isOver ? { task: before.id, cause: "attempts" as const, reason } : null;
  const last: PastIteration = {
    ...entry.iteration,
    assessment: {
      evidence: { ...evidence, checks },
      verdict: { ...verdict, refusals, block, closed: [], shelve: true, ...(restarts && { recovery: "restart" }) },
    },
    landing: { files: required(state.files, "snapshot"), commit: null, shelf, deferred: [] },
  };
  const others = state.queue.filter((each) => each !== entry);
  if (state.input.objective) return { ...addToRecent(state, [last]), queue: others };
  const task: TrackedTask = {
    ...before,
    attempts,
    question: entry.task.question,
    tries: withTry(before.tries, last),
    conflicts: { paths: union(before.conflicts.paths, paths), count: before.conflicts.count + Number(isConflict) },
  };
  const common = {
    tasks: state.tasks.map((each) => (each === before ? task : each)),
    batchLimit: null,
    halt:
      state.halt ?? (onFail === "stop" && !isConflict && isOpen(task) ? endings.stoppedOnFailure([], refusals) : null),
  };
  if (block) {
    // The task goes back in the queue, because only a merge can write its mark in the task list.
    const blocked: TrackedTask = { ...task, status: "blocked", block: { ...block, shelf } };
    return {
      ...common,
      queue: [
        { iteration: last, task: blocked, given: [], added: [], claimedEarly: [], peers: [], work: null },
        ...others,
      ],
    };
  }
  const kept = shelf ? [{ task: task.id, shelf, restore: !isConflict && !restarts && onFail !== "reset", last }] : [];
  return { ...common, ...addToRecent(state, [last]), queue: others, setAside: [...state.setAside, ...kept] };
}
