import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import type { Activity, JournalEvent } from "../../core/events.ts";
import { apply } from "../../core/fold.ts";
import type { State } from "../../core/state.ts";
import { ActivityReader, checksOf } from "../follow.ts";
import { activityInFull, describeCheck, describeEvent, laneState, withLaneNumber } from "./describe-event.ts";
import { indent, type Line, styled } from "./terminal.ts";

const MOST_LINES = { file: 120, toolResult: 12 };

/** Describes a run from its folder for `ralph logs`, with each prompt, the agent's activity and the checks' output. */
export class Transcript {
  readonly #folder: string;
  /** Only this iteration is shown, and in full. If it is null, all are shown, and long output is shortened. */
  readonly #only: number | null;
  #state: State | null = null;
  /** The map holds the log of each lane's latest call. */
  readonly #activities = new Map<number | undefined, ActivityReader>();

  constructor(folder: string, only: number | null) {
    this.#folder = folder;
    this.#only = only;
  }

  get hasEnded(): boolean {
    return this.#state?.phase === "ended" || this.#state?.phase === "interrupted";
  }

  add(event: JournalEvent): Line[] {
    const { lane } = event;
    const pending = this.#newActivityOf(lane);
    const before = this.#state;
    const state = apply(before, event);
    this.#state = state;
    if (this.#only !== null && !iterationsOf(event, before, state).includes(this.#only)) return pending;
    if (event.type === "iteration-started" || event.type === "opinion-asked")
      this.#activities.set(lane, new ActivityReader(this.#folder, event.folder));
    const details = this.#details(event, laneState(lane, state));
    return [...pending, ...describeEvent(event, state), ...withLaneNumber(lane, details)];
  }

  newActivity(): Line[] {
    return [...this.#activities.keys()].flatMap((lane) => this.#newActivityOf(lane));
  }

  #details(event: JournalEvent, state: State): Line[] {
    if (event.type === "run-started") return [styled("bold", `Run ${event.runId}, with ${event.agent.label}`)];
    if ((event.type === "iteration-started" && !event.restores && !event.repeats) || event.type === "opinion-asked")
      return [styled("cyan", "  Prompt"), ...this.#quote(`${event.folder}/prompt.md`), styled("cyan", "  Agent")];
    if (event.type === "surveyed" && state.files?.tree !== event.accepted.files.tree) return [];
    if (event.type === "iteration-examined" || event.type === "iteration-assessed") {
      const { hook, checks } = event.evidence;
      if (hook) return this.#quote(hook.log);
      if ((state.current?.rounds ?? 0) > 1) return checks.flatMap((check) => this.#check(check));
    }
    const hasRun = ({ log }: CheckResult): boolean =>
      event.type !== "merge-assessed" || log.startsWith(`${state.merge?.folder}/`);
    return checksOf(event).flatMap((check) => (hasRun(check) ? this.#check(check) : []));
  }

  #newActivityOf(lane: number | undefined): Line[] {
    const activities = this.#activities.get(lane)?.readNew() ?? [];
    const describe = (activity: Activity): Line[] =>
      this.#shorten(activityInFull(activity), activity.kind === "tool-result" ? MOST_LINES.toolResult : Infinity);
    return withLaneNumber(lane, activities.flatMap(describe));
  }

  #check(result: CheckResult): Line[] {
    return [describeCheck(result), ...(result.reused ? [] : this.#quote(result.log))];
  }

  #quote(file: string): Line[] {
    const path = join(this.#folder, file);
    const absence = this.#state?.input.temporal ? "(this file is on a worker)" : "(this file has been removed)";
    const text = existsSync(path) ? readFileSync(path, "utf8") : absence;
    const lines = text === "" ? [] : indent(text, "    ").map((line) => styled("dim", line));
    return this.#shorten(lines, MOST_LINES.file);
  }

  #shorten(lines: Line[], most: number): Line[] {
    if (this.#only !== null || lines.length <= most) return lines;
    const iteration = this.#state?.input.parallel
      ? "ITERATION"
      : (this.#state?.current?.number ?? this.#state?.iterations);
    const note = styled("dim", `    … ${lines.length - most} more lines: ralph logs ${iteration}`);
    return [...lines.slice(0, most / 2), note, ...lines.slice(-most / 2)];
  }
}

/** Returns the iterations that an event belongs to. Events before the first iteration belong to 0. */
function iterationsOf(event: JournalEvent, before: State | null, after: State): number[] {
  if ("iteration" in event) return [event.iteration];
  if (event.type.startsWith("merge-")) return (after.merge ?? before?.merge)?.iterations ?? [];
  const current = (event.lane === undefined ? before : before?.lanes[event.lane])?.current;
  if (current) return [current.number];
  return after.calls === 0 || event.type.endsWith("-checked") ? [after.iterations] : [];
}
