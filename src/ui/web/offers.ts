import { isFinished } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { StoredRun } from "../../store/runs.ts";
import type { RunFeed } from "./protocol.ts";

/** Returns the actions that the run could take as it stands. `redo` also stands for taking a task out. */
export function offeredFor({ holder, state }: StoredRun): RunFeed["offered"] {
  const { phase, ending, isPausing, held, input } = state;
  const offered = {
    pause: holder && phase === "running" && !isPausing,
    "keep-going": holder && isPausing,
    resume: holder ? phase === "paused" : !isFinished(ending?.outcome),
    cancel: holder && !ending,
    tell: !isFinished(ending?.outcome),
    redo: !holder && !held && !input.temporal,
  };
  return (Object.keys(offered) as RunFeed["offered"]).filter((kind) => offered[kind]);
}

/** A run that ended at a limit would end again at once, so it is resumed with the limit that its ending suggests. */
export function higherLimitFor({ ending }: State): string | null {
  return /^ralph resume (--max-[a-z]+ [\w.]+)(?:,|$)/.exec(ending?.next ?? "")?.[1] ?? null;
}
