import type { CheckResult } from "../../core/checks.ts";
import type { Activity, EventOf, RunEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { clip } from "../../core/text.ts";
import { narrate } from "../story.ts";
import { indent, type Line, prefixed, styled, textOf } from "../terminal.ts";
import { Feed } from "./feed.ts";
import { Pace } from "./pace.ts";

const MOST_LINES = { story: 200, output: 2000, agent: 30 };
const LONGEST_MESSAGE = 2000;
/** The panels show these while they last, so the story leaves them out. */
const PASSING = /^(?:check-started|setup-started|person-awaited|run-ended)$/;

/** What goes on in a lane, or on the run's own branch, that the state does not tell. */
export interface Doing {
  agent: Feed;
  /** The check or the set-up command that is running. */
  command: string | null;
}

/** All that the screen shows of a run. It takes in events, and never grows past a fixed size. */
export class Scene {
  state: State;
  /** What has happened, without the agent's output. */
  readonly story = new Feed(MOST_LINES.story);
  readonly output = new Feed(MOST_LINES.output);
  readonly pace = new Pace();
  /** Results on the run's own branch that are newer than the accepted state. */
  readonly checks = new Map<string, CheckResult>();
  readonly #doing = new Map<number | undefined, Doing>();

  constructor(state: State) {
    this.state = state;
  }

  doing(lane?: number): Doing {
    const doing = this.#doing.get(lane) ?? { agent: new Feed(MOST_LINES.agent), command: null };
    this.#doing.set(lane, doing);
    return doing;
  }

  add(event: RunEvent, state: State): void {
    if (state.accepted !== this.state.accepted) this.checks.clear();
    this.pace.note(this.state, state);
    this.state = state;
    if (event.type === "agent-activity") {
      this.#hear(event);
      return;
    }
    if (/^(?:iteration-started|opinion-asked|lane-assigned)$/.test(event.type)) this.#doing.delete(event.lane);
    if (event.type === "check-finished" && event.lane === undefined)
      this.checks.set(event.result.command, event.result);
    if (event.type !== "notice" && !("id" in event))
      this.doing(event.lane).command = "command" in event ? event.command : null;

    const lines = narrate(event, state);
    this.output.add(lines);
    if (event.type === "agent-finished") this.story.add(ofLane(event.lane, lastWords(event.reply.message)));
    // Why a check failed is for its panel and the output.
    if (!PASSING.test(event.type)) this.story.add(event.type === "check-finished" ? lines.slice(0, 1) : lines);
  }

  #hear({ activity, lane }: EventOf<"agent-activity">): void {
    const lines = inFull(activity);
    this.output.add(ofLane(lane, lines));
    if (activity.kind === "tool-result") return;
    this.doing(lane).agent.add(activity.kind === "tool" ? lines.slice(0, 1) : lines.filter(saysSomething));
  }
}

function ofLane(lane: number | undefined, lines: Line[]): Line[] {
  return lane === undefined ? lines : lines.map((line) => prefixed(`[${lane}] `, line));
}

function saysSomething(line: Line): boolean {
  return !/^ *│ *(?:<promise>.*)?$/.test(textOf(line));
}

function lastWords(message: string): Line[] {
  const last = indent(message.slice(-LONGEST_MESSAGE), "  │ ").findLast(saysSomething);
  return last ? [clip(last, 200)] : [];
}

function inFull(activity: Activity): Line[] {
  if (activity.kind === "tool")
    return indent(`${activity.name} ${activity.detail}`, "").map((line, at) =>
      at === 0 ? styled("cyan", `  → ${line}`) : `    ${line}`,
    );
  const lines = indent(activity.text, activity.kind === "tool-result" ? "    " : "  │ ");
  return activity.kind === "text" ? lines : lines.map((line) => styled("dim", line));
}
