// The state forgets all but the last few iterations. This walk through the journal keeps every one.
import type { EventOf, JournalEvent, Landing, Reply } from "../../core/events.ts";
import { apply } from "../../core/fold.ts";
import { agentName } from "../../core/roster.ts";
import { addUsage, NO_SPEND, NO_USAGE, type Usage } from "../../core/spend.ts";
import type { Assessment, Iteration, State } from "../../core/state.ts";
import { Bands } from "./bands.ts";
import type { Attempt, Band } from "./model.ts";

export interface Entry extends Omit<Attempt, "result" | "note">, Pick<Iteration, "folder" | "cutoff"> {
  /** Given when it is not the run's own. */
  agent: string | null;
  reply: Reply | null;
  contextTokens: number;
  assessment: Assessment | null;
  landing: Landing | null;
  /** What a person said in rejecting it. */
  rejection: string | null;
  /** Its lane has let go of it, and no merge has landed or returned it. */
  isQueued: boolean;
}

export interface History {
  entries: Entry[];
  bands: Band[];
  /** When the run last stopped, or now. */
  until: number;
}

/** `state` may know of a death that `events` lack. */
export function historyOf({ events, state }: { events: readonly JournalEvent[]; state: State }, now: number): History {
  const walk = new Walk();
  for (const event of events) walk.add(event);
  if (state.phase === "interrupted") walk.add({ type: "run-interrupted", diedAt: state.stoppedAt, at: now });
  return walk.end(now);
}

class Walk {
  readonly #entries: Entry[] = [];
  readonly #byNumber = new Map<number, Entry>();
  readonly #inFlight = new Map<Entry, Usage>();
  readonly #bands = new Bands();
  /** Each entry that has ended leads back to the one whose files it built on, so a rollback only moves the tip. */
  readonly #builtOn = new Map<Entry, Entry | undefined>();
  #tip: Entry | undefined;
  #tipBeforeRollback: Entry | undefined;
  #state: State | null = null;

  add(event: JournalEvent): void {
    const before = this.#state;
    const after = apply(before, event);
    this.#state = after;
    if (!before) return;
    const at = event.type === "run-interrupted" ? (event.diedAt ?? before.lastEventAt) : event.at;
    this.#bands.follow(after, at);
    if (event.type === "iteration-started") this.#start(event);
    else if (event.type === "run-interrupted" || event.type === "run-ended") this.#breakOff(at);
    else if (event.type === "merge-ended") this.#merged(event.iterations, after);
    else if (event.type === "rolled-back") this.#rollBack(event.to);
    const entry = "iteration" in event && this.#byNumber.get(event.iteration);
    if (entry) this.#update(entry, event, before, after);
  }

  end(now: number): History {
    // As in `spentSoFar`: a live call that has no cost yet is not one whose cost is unknown.
    for (const [entry, usage] of this.#inFlight) if (usage.costUsd !== null) this.#charge(entry, usage);
    const standing = new Set<Entry>();
    for (let entry = this.#tip; entry; entry = this.#builtOn.get(entry)) standing.add(entry);
    for (const entry of this.#builtOn.keys()) entry.rolledBack = !standing.has(entry);
    return { entries: this.#entries, ...this.#bands.end(now) };
  }

  #start(event: EventOf<"iteration-started">): void {
    const { iteration, job, folder, agent, lane = null, at } = event;
    const task = job.kind === "task" ? job.task : null;
    const entry: Entry = {
      ...{ key: this.#entries.length, iteration, lane, job: job.kind, task, folder, startedAt: at, endedAt: null },
      ...{ reply: null, cutoff: null, assessment: null, landing: null, rejection: null },
      ...{ spend: NO_SPEND, contextTokens: 0, isQueued: false, rolledBack: false },
      agent: agent ? agentName(agent) : null,
    };
    this.#entries.push(entry);
    this.#byNumber.set(iteration, entry);
    this.#inFlight.set(entry, NO_USAGE);
  }

  #update(entry: Entry, event: JournalEvent, before: State, after: State): void {
    switch (event.type) {
      case "opinion-asked":
        this.#inFlight.set(entry, NO_USAGE);
        break;
      case "agent-usage":
      case "opinion-usage":
        this.#inFlight.set(entry, event.usage);
        if (event.type === "agent-usage") entry.contextTokens = event.usage.contextTokens;
        break;
      case "agent-finished":
        Object.assign(entry, { reply: event.reply, cutoff: event.cutoff, contextTokens: event.usage.contextTokens });
        this.#charge(entry, event.usage);
        break;
      case "opinion-given":
        this.#charge(entry, event.usage);
        break;
      case "iteration-assessed":
        entry.assessment = { evidence: event.evidence, verdict: event.verdict };
        entry.task ??= event.evidence.claims.subject;
        break;
      case "iteration-landed":
        entry.endedAt ??= event.at;
        entry.landing = event;
        entry.isQueued = after.queue.some(({ iteration }) => iteration.number === entry.iteration);
        if (!entry.isQueued) this.#advance(entry);
        break;
      case "iteration-abandoned":
        this.#charge(entry, this.#inFlight.get(entry));
        entry.endedAt ??= event.at;
        if (!entry.reply?.failure) this.#advance(entry);
        break;
      case "rejection-undone":
        entry.rejection = before.held?.rejection?.text ?? "";
        entry.landing = { files: event.files, shelf: event.shelf, commit: null, deferred: [] };
    }
  }

  #merged(iterations: number[], { recent, queue }: State): void {
    for (const entry of iterations.flatMap((number) => this.#byNumber.get(number) ?? [])) {
      // Work that is returned for the last time is queued again, for its task's mark.
      const queued = queue.find(({ iteration }) => iteration.number === entry.iteration)?.iteration;
      const past = queued ?? recent.findLast(({ number }) => number === entry.iteration);
      if (!past?.assessment || !entry.assessment) continue;
      // After a conflict no check has run on the tip, so the lane's own results stand.
      const { evidence } = past.assessment.evidence.checks.length > 0 ? past.assessment : entry.assessment;
      Object.assign(entry, { assessment: { ...past.assessment, evidence }, landing: past.landing, isQueued: !!queued });
      if (!queued) this.#advance(entry);
    }
  }

  #breakOff(at: number): void {
    for (const [entry, usage] of this.#inFlight) this.#charge(entry, usage);
    for (const entry of this.#entries) entry.endedAt ??= at;
  }

  #rollBack(to: number | "undo"): void {
    for (const entry of this.#entries) if (entry.isQueued) this.#builtOn.set(entry, undefined);
    const tip = to === "undo" ? this.#tipBeforeRollback : this.#byNumber.get(to);
    [this.#tipBeforeRollback, this.#tip] = [this.#tip, tip];
  }

  #advance(entry: Entry): void {
    if (this.#builtOn.has(entry)) return;
    this.#builtOn.set(entry, this.#tip);
    this.#tip = entry;
  }

  #charge(entry: Entry, usage: Usage | undefined): void {
    if (usage) entry.spend = addUsage(entry.spend, usage);
    this.#inFlight.delete(entry);
  }
}
