import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../core/checks.ts";
import type { Activity, JournalEvent } from "../core/events.ts";
import { apply } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { readWholeLines } from "../journal/read.ts";
import { describeCheck, narrate } from "./story.ts";
import { indent, type Line, styled } from "./terminal.ts";

const MOST_LINES = { file: 120, toolResult: 12 };

/** Retells a run from its folder, with each prompt, what the agent did and what the checks printed. */
export class Transcript {
  readonly #folder: string;
  /** One iteration, in full. Null for all of them, with long output shortened. */
  readonly #only: number | null;
  #state: State | null = null;
  #activity: { file: string; offset: number } | null = null;

  constructor(folder: string, only: number | null) {
    this.#folder = folder;
    this.#only = only;
  }

  get hasEnded(): boolean {
    return this.#state?.phase === "ended" || this.#state?.phase === "interrupted";
  }

  add(event: JournalEvent): Line[] {
    const pending = this.newActivity();
    const inIteration = this.#state?.current?.number;
    const state = apply(this.#state, event);
    this.#state = state;
    const iteration =
      "iteration" in event
        ? event.iteration
        : (inIteration ?? (state.calls === 0 || event.type === "hidden-checked" ? state.iterations : null));
    if (this.#only !== null && iteration !== this.#only) return pending;

    if (event.type === "run-started") return [styled("bold", `Run ${event.runId}, with ${event.agent.label}`)];
    if (
      event.type === "surveyed" &&
      event.accepted.checks.length > 0 &&
      state.files?.tree === event.accepted.files.tree
    ) {
      return event.accepted.checks.flatMap((check) => (check.reused ? [] : this.#check(check)));
    }
    if (event.type === "iteration-examined" || event.type === "iteration-assessed") {
      const { hook, checks, review } = event.evidence;
      // They were shown before the review.
      const isRepeat = review !== null && state.current?.rounds === 1;
      return [...pending, ...(hook ? [hook] : isRepeat ? [] : checks).flatMap((check) => this.#check(check))];
    }
    if (event.type === "hidden-checked") return [...pending, ...event.checks.flatMap((check) => this.#check(check))];
    if (event.type !== "iteration-started" && event.type !== "opinion-asked")
      return [...pending, ...narrate(event, state)];
    this.#activity = { file: join(this.#folder, event.folder, "activity.jsonl"), offset: 0 };
    const prompt = this.#quote(`${event.folder}/prompt.md`);
    return [...pending, ...narrate(event, state), styled("cyan", "  Prompt"), ...prompt, styled("cyan", "  Agent")];
  }

  /** What the agent has done since this was last asked. */
  newActivity(): Line[] {
    if (!this.#activity || !existsSync(this.#activity.file)) return [];
    const { lines, end } = readWholeLines(this.#activity.file, this.#activity.offset);
    this.#activity.offset = end;
    return lines.flatMap((line) => this.#describe(JSON.parse(line)));
  }

  #describe(activity: Activity): Line[] {
    if (activity.kind === "tool")
      return [styled("cyan", `  → ${activity.name} ${activity.detail.replaceAll("\n", "\n    ")}`)];
    if (activity.kind !== "tool-result") return indent(activity.text, "  │ ");
    return this.#shorten(indent(activity.text, "    "), MOST_LINES.toolResult).map((line) => styled("dim", line));
  }

  #check(result: CheckResult): Line[] {
    return [describeCheck(result), ...(result.reused ? [] : this.#quote(result.log))];
  }

  #quote(file: string): Line[] {
    const path = join(this.#folder, file);
    const text = existsSync(path) ? readFileSync(path, "utf8") : "(this file has been removed)";
    return text === "" ? [] : this.#shorten(indent(text, "    "), MOST_LINES.file).map((line) => styled("dim", line));
  }

  #shorten(lines: string[], most: number): string[] {
    if (this.#only !== null || lines.length <= most) return lines;
    const note = `    … ${lines.length - most} more lines: ralph logs ${this.#state?.current?.number ?? this.#state?.iterations}`;
    return [...lines.slice(0, most / 2), note, ...lines.slice(-most / 2)];
  }
}
