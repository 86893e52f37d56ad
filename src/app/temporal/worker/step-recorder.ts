import type { Fact, Reply } from "../../../core/events.ts";
import { apply } from "../../../core/fold.ts";
import { INTEGRATION, inLane } from "../../../core/lanes.ts";
import { type PromiseRule, readSignals } from "../../../core/signals.ts";
import { costLimit, type Usage } from "../../../core/spend.ts";
import { type Recorder, type State, spentSoFar } from "../../../core/state.ts";
import { clip } from "../../../core/text.ts";

/** These facts name no git object, so they may be sent before anything is pushed. */
const EARLY: Fact["type"][] = [
  "agent-usage",
  "opinion-asked",
  "opinion-usage",
  "merge-started",
  "notice",
  "work-dropped",
];
/** Each report of usage lengthens the history, so one is made only this often, or for this share of a limit. */
const USAGE = { everyMs: 30_000, share: 0.01 };
/** This many characters of a long reply are kept. */
const KEPT = { start: 1000, end: 3000 };
const CUT = "\n[ralph: reply cut here; `ralph logs` shows more]\n";

interface Workflow {
  /** Returns the run's latest state, which has what the other lanes have spent. */
  latest(): State;
  send(from: number, facts: Fact[]): Promise<void>;
}

/** Collects the facts of one step, and folds them. Most facts reach the journal only with the step's outcome. */
export class StepRecorder implements Recorder {
  /** `whole` records for the whole run, whereas the step's own recorder shows only its lane. */
  readonly whole: Recorder;
  readonly facts: Fact[] = [];
  /** The workflow already has this many of the facts. */
  sent = 0;
  /** This many of the facts may be sent before the step ends. */
  #early = 0;
  readonly #lane: number;
  readonly #workflow: Workflow;
  #whole: State;
  #laneView: State;
  #sending = Promise.resolve();
  #reported: { at: number; usage: Usage } | null = null;

  constructor(state: State, lane: number, workflow: Workflow) {
    this.#whole = this.#laneView = state;
    this.#lane = lane;
    this.#workflow = workflow;
    const recorder = this;
    this.whole = {
      get state() {
        return recorder.#whole;
      },
      record: (fact) => this.#add(fact),
    };
  }

  /** A lane is gone from the state as soon as its work is queued, so its last view is kept. */
  get state(): State {
    if (this.#lane === INTEGRATION) return this.#whole;
    const whole = this.#whole;
    this.#laneView = whole.lanes[this.#lane] ? inLane(whole, this.#lane) : { ...this.#laneView, current: null };
    return this.#laneView;
  }

  record(given: Fact): void {
    const fact = "reply" in given ? { ...given, reply: abridged(given.reply, this.#whole.input.promise) } : given;
    this.#add(this.#lane === INTEGRATION ? fact : { ...fact, lane: this.#lane });
  }

  /** Sends a fact ahead of those that wait, which it must not depend on. Resolves to whether the server has it. */
  async recordNow(fact: Fact): Promise<boolean> {
    const index = this.#early++;
    this.#whole = apply(this.#whole, { ...fact, at: Date.now() });
    this.facts.splice(index, 0, fact);
    this.#sendEarly();
    await this.#sending;
    return this.sent > index;
  }

  /** Takes back the facts whose objects could not be pushed. What a call cost still counts. */
  withdraw(): void {
    for (const fact of this.facts.splice(this.#early)) {
      const type = fact.type === "agent-finished" ? "agent-usage" : "opinion-usage";
      if (fact.type === "agent-finished" || fact.type === "opinion-given")
        this.facts.push({ type, lane: fact.lane, iteration: fact.iteration, usage: fact.usage });
    }
  }

  settled(): Promise<void> {
    return this.#sending;
  }

  #add(fact: Fact): void {
    const isUsage = fact.type === "agent-usage" || fact.type === "opinion-usage";
    if (isUsage && this.#lane !== INTEGRATION) this.#refreshSpend();
    this.#whole = apply(this.#whole, { ...fact, at: Date.now() });
    // The workflow records the start of an iteration itself.
    if (fact.type === "iteration-started" || (isUsage && !this.#isWorthReporting(fact.usage))) return;
    if (this.#early === this.facts.length && EARLY.includes(fact.type)) this.#early++;
    this.facts.push(fact);
    this.#sendEarly();
  }

  #refreshSpend(): void {
    const { spend, lanes } = this.#workflow.latest();
    const own = this.#whole.lanes[this.#lane];
    if (own) this.#whole = { ...this.#whole, spend, lanes: { ...lanes, [this.#lane]: own } };
  }

  #isWorthReporting(usage: Usage): boolean {
    const { maxCostUsd, maxTokens } = this.#whole.settings;
    const { cap } = costLimit(maxCostUsd, spentSoFar(this.#whole));
    const last = this.#reported;
    const hasGrown = (by: number, limit: number): boolean => limit > 0 && by >= limit * USAGE.share;
    const isDue =
      !last ||
      Date.now() - last.at >= USAGE.everyMs ||
      hasGrown((usage.costUsd ?? 0) - (last.usage.costUsd ?? 0), cap) ||
      hasGrown(usage.tokens - last.usage.tokens, maxTokens);
    if (isDue) this.#reported = { at: Date.now(), usage };
    return isDue;
  }

  /** A fact that cannot be sent now goes with the next one, or with the step's outcome. */
  #sendEarly(): void {
    const send = async (): Promise<void> => {
      const upTo = this.#early;
      if (upTo > this.sent) await this.#workflow.send(this.sent, this.facts.slice(this.sent, upTo));
      this.sent = upTo;
    };
    this.#sending = this.#sending.then(send).catch(() => {});
  }
}

/**
 * The reply of an `--agent-cmd` is all that it printed, so only its start and end go into the history. Signals are read
 * first, because a cut could drop one, or drop the code fence that makes it only a quotation.
 */
function abridged(reply: Reply, rule: PromiseRule): Reply {
  const { message } = reply;
  if (message.length <= KEPT.start + CUT.length + KEPT.end) return reply;
  const end = message.slice(-KEPT.end).replace(/^[\udc00-\udfff]/, "");
  return { ...reply, message: clip(message, KEPT.start) + CUT + end, signals: readSignals(message, rule) };
}
