import type { CheckResult } from "../../core/checks.ts";
import type { EventOf, RunEvent } from "../../core/events.ts";
import { waitOf } from "../../core/lanes.ts";
import { runTime, type State } from "../../core/state.ts";
import { countTasks } from "../../core/tasks.ts";
import { clip } from "../../core/text.ts";
import { activityInFull, describeEvent, withLaneNumber } from "../text/describe-event.ts";
import { indent, type Line, textOf } from "../text/terminal.ts";
import { LineBuffer } from "./line-buffer.ts";

const MOST_LINES = { events: 200, output: 2000, agent: 30 };
const LONGEST_MESSAGE = 2000;
/** The panels show these events while they last, so the list of past events leaves them out. */
const TRANSIENT = /^(?:check-started|setup-started|person-awaited|run-ended)$/;

/** The screen tracks the work of each lane and of the run's own branch, because the state does not record it. */
export interface Work {
  agent: LineBuffer;
  /** The command is the check or the set-up command that is running. */
  command: string | null;
}

/** Holds all that the screen shows of a run. It takes in events, and never grows past a fixed size. */
export class ScreenModel {
  state: State;
  /** The list of past events leaves out the agent's output. */
  readonly events = new LineBuffer(MOST_LINES.events);
  readonly output = new LineBuffer(MOST_LINES.output);
  readonly estimator = new Estimator();
  /** The map holds the results on the run's own branch that are newer than the accepted state. */
  readonly checks = new Map<string, CheckResult>();
  readonly #work = new Map<number | undefined, Work>();

  constructor(state: State) {
    this.state = state;
  }

  work(lane?: number): Work {
    const work = this.#work.get(lane) ?? { agent: new LineBuffer(MOST_LINES.agent), command: null };
    this.#work.set(lane, work);
    return work;
  }

  add(event: RunEvent, state: State): void {
    if (state.accepted !== this.state.accepted) this.checks.clear();
    this.estimator.update(this.state, state);
    this.state = state;
    if (event.type === "agent-activity") {
      this.#addActivity(event);
      return;
    }
    if (/^(?:iteration-started|opinion-asked|lane-assigned)$/.test(event.type)) this.#work.delete(event.lane);
    if (event.type === "check-finished" && event.lane === undefined)
      this.checks.set(event.result.command, event.result);
    if (event.type !== "notice" && !("id" in event))
      this.work(event.lane).command = "command" in event ? event.command : null;

    const lines = describeEvent(event, state);
    this.output.add(lines);
    if (event.type === "agent-finished") this.events.add(withLaneNumber(event.lane, lastLineOf(event.reply.message)));
    // The checks panel and the output say why a check failed, so the past events need only its first line.
    if (!TRANSIENT.test(event.type)) this.events.add(event.type === "check-finished" ? lines.slice(0, 1) : lines);
  }

  #addActivity({ activity, lane }: EventOf<"agent-activity">): void {
    const lines = activityInFull(activity);
    this.output.add(withLaneNumber(lane, lines));
    if (activity.kind === "tool-result") return;
    this.work(lane).agent.add(activity.kind === "tool" ? lines.slice(0, 1) : lines.filter(hasContent));
  }
}

function hasContent(line: Line): boolean {
  return !/^ *│ *(?:<promise>.*)?$/.test(textOf(line));
}

function lastLineOf(message: string): Line[] {
  const last = indent(message.slice(-LONGEST_MESSAGE), "  │ ").findLast(hasContent);
  return last ? [clip(last, 200)] : [];
}

export interface Estimate {
  ms: number;
  /** The cost is null unless that of every call is known. */
  costUsd: number | null;
}

function isHeldUp(state: State): boolean {
  const cause = waitOf(state)?.cause;
  return cause === "usage-limit" || cause === "back-off";
}

/** Estimates the remaining work from the average task so far. It does not count waits for a usage limit or an outage. */
class Estimator {
  #limitedMs = 0;
  #atLastClose: Estimate & { closed: number } = { closed: 0, ms: 0, costUsd: null };

  update(before: State, state: State): void {
    if (isHeldUp(before)) this.#limitedMs += state.activeMs - before.activeMs;
    if (state.tasks === before.tasks && this.#atLastClose.closed > 0) return;
    const closed = state.tasks.filter((task) => task.closed).length;
    if (closed === this.#atLastClose.closed) return;
    const { costUsd, unknownCalls } = state.spend;
    this.#atLastClose = { closed, ms: state.activeMs - this.#limitedMs, costUsd: unknownCalls === 0 ? costUsd : null };
  }

  /** Returns null until a task has closed. The current task is assumed to have at least a tenth of its time left. */
  remaining(state: State, now: number): Estimate | null {
    const { closed, ms, costUsd } = this.#atLastClose;
    const { open } = countTasks(state.tasks);
    if (closed === 0 || open === 0) return null;
    const time = isHeldUp(state) ? state.activeMs : runTime(state, now);
    const each = ms / closed;
    const begun = Math.min(Math.max(0, time - this.#limitedMs - ms), each * 0.9);
    return { ms: each * open - begun, costUsd: costUsd === null ? null : (costUsd / closed) * open };
  }
}
