import { waitOf } from "../../core/lanes.ts";
import { runTime, type State } from "../../core/state.ts";
import { countTasks } from "../../core/tasks.ts";

export interface Estimate {
  ms: number;
  /** Null unless the cost of every call is known. */
  costUsd: number | null;
}

/** What a task has taken in this run, on average. A wait for a usage limit says nothing of the next task. */
export class Pace {
  #limitedMs = 0;
  /** As things stood when the last task closed. */
  #mark: Estimate & { closed: number } = { closed: 0, ms: 0, costUsd: null };

  note(before: State, state: State): void {
    if (waitOf(before)?.cause === "usage-limit") this.#limitedMs += state.activeMs - before.activeMs;
    if (state.tasks === before.tasks && this.#mark.closed > 0) return;
    const closed = state.tasks.filter((task) => task.closed).length;
    if (closed === this.#mark.closed) return;
    const { costUsd, unknownCalls } = state.spend;
    this.#mark = { closed, ms: state.activeMs - this.#limitedMs, costUsd: unknownCalls === 0 ? costUsd : null };
  }

  /** Null until a task has closed. The task under way is taken to have a tenth of its time left, at the least. */
  left(state: State, now: number): Estimate | null {
    const { closed, ms, costUsd } = this.#mark;
    const { open } = countTasks(state.tasks);
    if (closed === 0 || open === 0) return null;
    const time = waitOf(state)?.cause === "usage-limit" ? state.activeMs : runTime(state, now);
    const each = ms / closed;
    const begun = Math.min(Math.max(0, time - this.#limitedMs - ms), each * 0.9);
    return { ms: each * open - begun, costUsd: costUsd === null ? null : (costUsd / closed) * open };
  }
}
