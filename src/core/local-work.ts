// On Temporal, a run keeps its logs and its unaccepted work on the workers, unless it has --no-local-logs.
import type { Snapshot } from "./events.ts";
import { isAccepted, type PastIteration, required, type State } from "./state.ts";

export function keepsWorkLocal({ input }: Pick<State, "input">): boolean {
  return input.temporal?.localLogs === true;
}

/** Returns the snapshots that hold nothing but accepted work, and so may go to the project's remote. */
export function acceptedSnapshots({ origin, accepted, lanes, queue, merge }: State): Snapshot[] {
  const merged = merge?.verdict?.result === "landed" ? merge.verdict.accepted.files : null;
  const inLanes = Object.values(lanes).map((lane) => lane.accepted?.files);
  const queued = queue.flatMap(({ work, iteration }) => [
    work?.files,
    isSettled(iteration) && iteration.landing?.files,
  ]);
  return [origin, accepted?.files, merged, ...inLanes, ...queued].flatMap((snapshot) => snapshot || []);
}

/** Folds `work-dropped`. The iteration under way loses its verdict, and later prompts call the lost work undone. */
export function workDropped({ accepted, recent, current, attempts }: State): Partial<State> {
  const lost = recent.filter((past) => !isSettled(past)).map(({ number }) => number);
  return {
    files: required(accepted, "accepted state").files,
    recent: recent.filter(isSettled),
    attempts: attempts?.map((each) => (lost.includes(each.iteration) ? { ...each, undone: "shelved" } : each)),
    current: current?.reply ? { ...current, examined: null, assessment: null, interrupted: true } : current,
  };
}

/** An iteration is settled if it left no unaccepted work in the files. */
function isSettled({ assessment, landing }: PastIteration): boolean {
  return assessment !== null && landing !== null && (isAccepted(assessment.verdict) || assessment.verdict.shelve);
}
