import type { Fact } from "../../../core/events.ts";
import { apply } from "../../../core/fold.ts";
import { INTEGRATION, inLane } from "../../../core/lanes.ts";
import { costLimit, type Usage } from "../../../core/spend.ts";
import { type Recorder, type State, spentSoFar } from "../../../core/state.ts";
import { abridged } from "./abridge.ts";

/** They name no git object, so the run may hear of them before anything is pushed. */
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

interface Line {
  /** The run's state now, for what the other lanes have spent. */
  latest(): State;
  send(from: number, facts: Fact[]): Promise<void>;
}

/** The facts of one order, and the state that they lead to. Most reach the journal only together, with its outcome. */
export class Draft implements Recorder {
  /** The same, for facts and state of the whole run. */
  readonly whole: Recorder;
  readonly facts: Fact[] = [];
  /** How many of them the workflow has. */
  sent = 0;
  readonly #lane: number;
  readonly #line: Line;
  #whole: State;
  #seen: State;
  #sending = Promise.resolve();
  #reported: { at: number; usage: Usage } | null = null;

  constructor(state: State, lane: number, line: Line) {
    this.#whole = this.#seen = state;
    this.#lane = lane;
    this.#line = line;
    const draft = this;
    this.whole = {
      get state() {
        return draft.#whole;
      },
      record: (fact) => this.#add(fact),
    };
  }

  /** A lane is gone from the state as soon as its work is queued. */
  get state(): State {
    if (this.#lane === INTEGRATION) return this.#whole;
    const whole = this.#whole;
    this.#seen = whole.lanes[this.#lane] ? inLane(whole, this.#lane) : { ...this.#seen, current: null };
    return this.#seen;
  }

  record(given: Fact): void {
    const fact = abridged(given, this.#whole.input.promise);
    this.#add(this.#lane === INTEGRATION ? fact : { ...fact, lane: this.#lane });
  }

  /** Says something now, whatever is being held back. It is only for when nothing more will be recorded. */
  announce(text: string): void {
    this.facts.splice(this.#earlyCount(), 0, { type: "notice", text });
    this.#sendEarly();
  }

  /** Takes back the facts whose objects could not be pushed. What a call cost still counts. */
  withdraw(): void {
    const withdrawn = this.facts.splice(this.#earlyCount());
    for (const fact of withdrawn) {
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
    if (isUsage && this.#lane !== INTEGRATION) this.#seeOthersSpend();
    this.#whole = apply(this.#whole, { ...fact, at: Date.now() });
    // The workflow has recorded that one itself.
    if (fact.type === "iteration-started" || (isUsage && !this.#isWorthReporting(fact.usage))) return;
    this.facts.push(fact);
    this.#sendEarly();
  }

  #seeOthersSpend(): void {
    const { spend, lanes } = this.#line.latest();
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

  #earlyCount(): number {
    const late = this.facts.findIndex(({ type }) => !EARLY.includes(type));
    return late < 0 ? this.facts.length : late;
  }

  /** What cannot be sent goes with the next, or with the outcome. */
  #sendEarly(): void {
    const send = async (): Promise<void> => {
      const upTo = this.#earlyCount();
      if (upTo > this.sent) await this.#line.send(this.sent, this.facts.slice(this.sent, upTo));
      this.sent = upTo;
    };
    this.#sending = this.#sending.then(send).catch(() => {});
  }
}
