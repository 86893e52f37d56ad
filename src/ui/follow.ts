import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../core/checks.ts";
import type { Activity, JournalEvent } from "../core/events.ts";
import { apply, fold } from "../core/fold.ts";
import { hasGateResults } from "../core/gates.ts";
import { resultInEvent } from "../core/standard-gates.ts";
import { required, type State } from "../core/state.ts";
import { interruptionEvent } from "../store/crash-record.ts";
import { unreadMail } from "../store/mailbox.ts";
import { readJournal, readWholeLines } from "../store/read.ts";
import type { View } from "./text/plain-view.ts";

/** A view has no room for a whole journal, so it is shown only this many past events. */
const MOST_REPLAYED = 300;

/** Gives a view the events of a run in another process, reconstructed from the run's journal and logs. */
export class Follower {
  readonly #folder: string;
  readonly #view: View;
  /** The map holds each lane's call in flight. */
  readonly #calls = new Map<number | undefined, { log: ActivityReader; iteration: number }>();
  #offset = 0;
  #state: State | null = null;

  constructor(folder: string, view: View) {
    this.#folder = folder;
    this.#view = view;
  }

  /**
   * Shows the new events and returns the state. The state includes unread mail and, unless `isLive`, the runner's
   * death. Find out `isLive` before the call.
   */
  catchUp(isLive: boolean): State {
    const mail = unreadMail(this.#folder);
    const isPast = this.#offset === 0;
    const { events, end } = readJournal(this.#folder, this.#offset);
    this.#offset = end;
    for (const [at, event] of events.entries()) {
      if (!isPast) this.#showActivity(event.lane);
      this.#apply(event, !isPast || events.length - at <= MOST_REPLAYED);
    }
    for (const lane of this.#calls.keys()) this.#showActivity(lane);
    const state = required(this.#state, "first event");
    const died = isLive ? null : interruptionEvent(this.#folder, state);
    const unrecorded = [...(died ? [died] : []), ...mail].map((fact) => ({ ...fact, at: state.lastEventAt }));
    return fold(unrecorded, state);
  }

  #apply(event: JournalEvent, isShown: boolean): void {
    const { lane, at } = event;
    const before = this.#state;
    this.#state = apply(before, event);
    if (event.type === "iteration-started" || event.type === "opinion-asked") {
      this.#calls.set(lane, { log: new ActivityReader(this.#folder, event.folder), iteration: event.iteration });
    }
    if (event.type === "agent-finished" || event.type === "opinion-given") this.#calls.delete(lane);
    if (event.type === "run-interrupted" || event.type === "run-ended") this.#calls.clear();
    if (!isShown) return;
    if (before) for (const result of checksOf(event)) this.#view({ type: "check-finished", result, lane, at }, before);
    this.#view(event, this.#state);
  }

  #showActivity(lane: number | undefined): void {
    const call = this.#calls.get(lane);
    if (!call || !this.#state) return;
    const progress = { type: "agent-activity", iteration: call.iteration, lane, at: Date.now() } as const;
    for (const activity of call.log.readNew()) this.#view({ ...progress, activity }, this.#state);
  }
}

/** The journal has no `check-finished` events, so this returns the checks that ran to produce an event. */
export function checksOf(event: JournalEvent): CheckResult[] {
  switch (event.type) {
    case "surveyed":
      return event.accepted.checks.filter(({ reused }) => !reused);
    case "iteration-examined":
    case "iteration-assessed":
      return hasGateResults(event.evidence) ? [] : event.evidence.checks;
    case "merge-assessed":
      return event.verdict.result === "landed" ? event.verdict.accepted.checks : event.verdict.checks;
    default:
      return resultInEvent(event)?.result.checks ?? [];
  }
}

/** Follows the log of what an agent does in one call. The log need not exist yet. */
export class ActivityReader {
  readonly #file: string;
  #offset = 0;

  constructor(runFolder: string, callFolder: string) {
    this.#file = join(runFolder, callFolder, "activity.jsonl");
  }

  /** Returns the activities that were logged since the previous call. */
  readNew(): Activity[] {
    if (!existsSync(this.#file)) return [];
    const { lines, end } = readWholeLines(this.#file, this.#offset);
    this.#offset = end;
    return lines.map((line) => JSON.parse(line));
  }
}
