import type { State } from "../../core/state.ts";
import { WAITS } from "../story.ts";
import type { Band } from "./model.ts";

type Doing = Pick<Band, "kind" | "label">;

/** Follows the state, and notes each stretch of time in which the run or a lane waits, stands still or merges. */
export class Bands {
  readonly #closed: Band[] = [];
  readonly #open = new Map<number | null, Omit<Band, "to">>();

  follow(state: State, at: number): void {
    for (const lane of new Set([null, ...this.#open.keys(), ...Object.keys(state.lanes).map(Number)])) {
      const doing = lane === null ? doingOf(state) : waitIn(state.lanes[lane]);
      const open = this.#open.get(lane);
      if (open?.label === doing?.label) continue;
      if (open) this.#closed.push({ ...open, to: at });
      if (doing) this.#open.set(lane, { ...doing, lane, from: at });
      else this.#open.delete(lane);
    }
  }

  /** A stop that nothing follows is where the run ends, and is no band. */
  end(now: number): { bands: Band[]; until: number } {
    const last = this.#open.get(null);
    if (last?.label === STOPPED.label) return { bands: this.#closed, until: last.from };
    return {
      bands: [...this.#closed, ...Array.from(this.#open.values(), (open) => ({ ...open, to: now }))],
      until: now,
    };
  }
}

const STOPPED: Doing = { kind: "stopped", label: "Stopped" };

function doingOf(state: State): Doing | null {
  if (state.phase === "paused") return { kind: "stopped", label: "Paused" };
  if (state.phase !== "running") return STOPPED;
  if (state.merge) return { kind: "merging", label: "Merging" };
  return state.awaitsPerson ? { kind: "waiting", label: "Waiting for a person" } : waitIn(state);
}

function waitIn(owner: Pick<State, "wait"> | undefined): Doing | null {
  return owner?.wait ? { kind: "waiting", label: WAITS[owner.wait.cause] } : null;
}
