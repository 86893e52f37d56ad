// The state keeps only the last few iterations, so the report replays the journal to recover all of them.

import { agentName } from "../../core/agent-choice.ts";
import type { EventOf, JournalEvent, Reply } from "../../core/events.ts";
import type { Landing } from "../../core/evidence.ts";
import { apply } from "../../core/fold.ts";
import { takesOut } from "../../core/reopening.ts";
import { NO_USAGE, type Usage } from "../../core/spend.ts";
import type { Assessment, Iteration, State } from "../../core/state.ts";
import { WAITS } from "../text/describe-event.ts";
import { MessageLog } from "./messages.ts";
import type { Attempt, Interval, Message } from "./model.ts";

export interface AttemptRecord
  extends Omit<Attempt, "result" | "note" | "cost" | "diff">,
    Pick<Iteration, "job" | "cutoff"> {
  task: string | null;
  /** The agent is null if it is the run's own. */
  agent: string | null;
  /** There is a usage for the agent's call, and for each call that a gate made. */
  usages: Usage[];
  reply: Reply | null;
  contextTokens: number;
  assessment: Assessment | null;
  landing: Landing | null;
  /** A person gave this reason for rejecting the work. */
  rejection: string | null;
  isQueued: boolean;
  /** The run has taken a snapshot of the attempt's work, which it does not for a failed call. */
  hasSnapshot: boolean;
}

export interface History {
  records: AttemptRecord[];
  intervals: Interval[];
  messages: Message[];
  /** A history ends when the run last stopped, or at the present time if it is live. */
  until: number;
}

/** `state` may know that the runner died before `events` record it. */
export function historyOf({ events, state }: { events: readonly JournalEvent[]; state: State }, now: number): History {
  const builder = new HistoryBuilder();
  for (const event of events) builder.add(event);
  if (state.phase === "interrupted") builder.add({ type: "run-interrupted", diedAt: state.stoppedAt, at: now });
  // The state also has the mail that the run has yet to take in.
  builder.messages.collect(state, null);
  return { ...builder.end(now), messages: builder.messages.all };
}

class HistoryBuilder {
  readonly messages = new MessageLog();
  readonly #records: AttemptRecord[] = [];
  readonly #byNumber = new Map<number, AttemptRecord>();
  readonly #inFlight = new Map<AttemptRecord, Usage>();
  readonly #intervals: Interval[] = [];
  readonly #openIntervals = new Map<number | null, Interval>();
  /** Maps each ended attempt to those whose work stood once it had ended, which a rollback to it brings back. */
  readonly #standingAfter = new Map<AttemptRecord, AttemptRecord[]>();
  #standing: AttemptRecord[] = [];
  #beforeRollback: AttemptRecord[] = [];
  #state: State | null = null;

  add(event: JournalEvent): void {
    const before = this.#state;
    const after = apply(before, event);
    this.#state = after;
    if (!before) return;
    const at = event.type === "run-interrupted" ? (event.diedAt ?? before.lastEventAt) : event.at;
    this.#trackIntervals(after, at);
    this.messages.collect(after, at);
    if (event.type === "iteration-started") this.#start(event);
    else if (event.type === "run-interrupted" || event.type === "run-ended") this.#endAll(at);
    else if (event.type === "merge-ended") this.#merged(event.iterations, after);
    else if (event.type === "rolled-back") this.#rollBack(event.to);
    const record = "iteration" in event && this.#byNumber.get(event.iteration);
    if (record) this.#update(record, event, before, after);
  }

  end(now: number): Omit<History, "messages"> {
    // As in `spentSoFar`, a live call that has no cost yet does not count as one of unknown cost.
    for (const [record, usage] of this.#inFlight) if (usage.costUsd !== null) this.#charge(record, usage);
    const kept = new Set(this.#standing);
    for (const record of this.#standingAfter.keys()) record.rolledBack = !kept.has(record);
    // A stop that nothing follows is the end of the run, and not an interval in it.
    const last = this.#openIntervals.get(null);
    if (last?.label === STOPPED.label) return { records: this.#records, intervals: this.#intervals, until: last.from };
    const open = Array.from(this.#openIntervals.values(), (interval) => ({ ...interval, to: now }));
    return { records: this.#records, intervals: [...this.#intervals, ...open], until: now };
  }

  #trackIntervals(state: State, at: number): void {
    for (const lane of new Set([null, ...this.#openIntervals.keys(), ...Object.keys(state.lanes).map(Number)])) {
      const next = lane === null ? intervalOf(state) : waitIn(state.lanes[lane]);
      const open = this.#openIntervals.get(lane);
      if (open?.label === next?.label) continue;
      if (open) this.#intervals.push({ ...open, to: at });
      if (next) this.#openIntervals.set(lane, { ...next, lane, from: at, to: at });
      else this.#openIntervals.delete(lane);
    }
  }

  #start(event: EventOf<"iteration-started">): void {
    const { iteration, job, agent, lane = null, at } = event;
    const task = job.kind === "task" ? job.task : null;
    const record: AttemptRecord = {
      ...{ key: this.#records.length, iteration, lane, job, task, startedAt: at, endedAt: null },
      ...{ reply: null, cutoff: null, assessment: null, landing: null, rejection: null },
      ...{ usages: [], contextTokens: 0, isQueued: false, hasSnapshot: false, rolledBack: false },
      agent: agent ? agentName(agent) : null,
    };
    this.#records.push(record);
    this.messages.give(event.notes ?? [], record.key);
    this.#byNumber.set(iteration, record);
    this.#inFlight.set(record, NO_USAGE);
  }

  #update(record: AttemptRecord, event: JournalEvent, before: State, after: State): void {
    switch (event.type) {
      case "opinion-asked":
        this.#inFlight.set(record, NO_USAGE);
        break;
      case "agent-usage":
      case "opinion-usage":
        this.#inFlight.set(record, event.usage);
        if (event.type === "agent-usage") record.contextTokens = event.usage.contextTokens;
        break;
      case "agent-finished":
        Object.assign(record, { reply: event.reply, cutoff: event.cutoff, contextTokens: event.usage.contextTokens });
        this.#charge(record, event.usage);
        break;
      case "opinion-given":
        this.#charge(record, event.usage);
        break;
      case "iteration-assessed":
        record.assessment = { evidence: event.evidence, verdict: event.verdict };
        record.task ??= event.evidence.claims.subject;
        break;
      case "iteration-landed":
        record.endedAt ??= event.at;
        record.landing = event;
        record.hasSnapshot = true;
        record.isQueued = after.queue.some(({ iteration }) => iteration.number === record.iteration);
        if (!record.isQueued) this.#advance(record);
        break;
      case "iteration-abandoned":
        this.#charge(record, this.#inFlight.get(record));
        record.endedAt ??= event.at;
        record.hasSnapshot = !record.reply?.failure;
        if (record.hasSnapshot) this.#advance(record);
        break;
      case "rejection-undone":
        record.rejection = before.held?.rejection?.text ?? "";
        record.landing = { files: event.files, shelf: event.shelf, commit: null, deferred: [] };
    }
  }

  #merged(iterations: number[], { recent, queue }: State): void {
    for (const record of iterations.flatMap((number) => this.#byNumber.get(number) ?? [])) {
      // Work that is returned for the last time is queued again, so that its task can be marked as blocked.
      const queued = queue.find(({ iteration }) => iteration.number === record.iteration)?.iteration;
      const past = queued ?? recent.findLast(({ number }) => number === record.iteration);
      if (!past?.assessment || !record.assessment) continue;
      // After a conflict no check has run on the tip, so the lane's own results stand.
      const { evidence } = past.assessment.evidence.checks.length > 0 ? past.assessment : record.assessment;
      const assessment = { ...past.assessment, evidence };
      Object.assign(record, { assessment, landing: past.landing, isQueued: !!queued });
      if (!queued) this.#advance(record);
    }
  }

  #endAll(at: number): void {
    for (const [record, usage] of this.#inFlight) this.#charge(record, usage);
    for (const record of this.#records) record.endedAt ??= at;
  }

  #rollBack(to: EventOf<"rolled-back">["to"]): void {
    const [standing, undone] = [this.#standing, this.#beforeRollback];
    const isHit = ({ task }: AttemptRecord): boolean => typeof to !== "object" || takesOut(to, task);
    for (const record of this.#records) if (record.isQueued && isHit(record)) this.#standingAfter.set(record, []);
    this.#beforeRollback = standing;
    if (typeof to === "object") this.#standing = standing.filter((record) => !isHit(record));
    else if (to === "undo") this.#standing = undone;
    else this.#standing = [...this.#standingAfter].findLast(([{ iteration }]) => iteration === to)?.[1] ?? [];
  }

  #advance(record: AttemptRecord): void {
    if (this.#standingAfter.has(record)) return;
    this.#standing = [...this.#standing, record];
    this.#standingAfter.set(record, this.#standing);
  }

  #charge(record: AttemptRecord, usage: Usage | undefined): void {
    if (usage) record.usages.push(usage);
    this.#inFlight.delete(record);
  }
}

type IntervalKind = Pick<Interval, "kind" | "label">;

const STOPPED: IntervalKind = { kind: "stopped", label: "Stopped" };

function intervalOf(state: State): IntervalKind | null {
  if (state.phase === "paused") return { kind: "stopped", label: "Paused" };
  if (state.phase !== "running") return STOPPED;
  if (state.merge) return { kind: "merging", label: "Merging" };
  return state.awaitsPerson ? { kind: "waiting", label: "Waiting for a person" } : waitIn(state);
}

function waitIn(owner: Pick<State, "wait"> | undefined): IntervalKind | null {
  return owner?.wait ? { kind: "waiting", label: WAITS[owner.wait.cause] } : null;
}
