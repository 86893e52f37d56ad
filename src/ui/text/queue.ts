import { headline } from "../../core/describe.ts";
import type { State } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";
import type { QueuedRun } from "../../store/queue.ts";
import { field, type Line, styled } from "./terminal.ts";

/** A queue's last run is the one that `status` shows, and an earlier one may have left something for the user. */
export function describeAwaited(runs: State[]): Line[] {
  if (runs.length === 0) return [];
  const endingOf = (run: State): string =>
    run.ending ? oneLine(`${headline(run, run.ending.outcome)}. ${run.ending.reason}`, 200) : "Interrupted.";
  return [
    "",
    styled("bold", "Before it in the queue"),
    ...runs.flatMap((run) => field("Run", `${run.runId}  ${endingOf(run)}`)),
    ...field("Next", "ralph status RUN shows one"),
  ];
}

/** Returns no lines for an empty queue. */
export function describeQueue(queue: QueuedRun[]): Line[] {
  if (queue.length === 0) return [];
  const held = queue.filter(({ state }) => state === "held");
  const release = held.length > 1 ? "ralph resume RUN releases one, and ralph resume --queue all" : "";
  return [
    "",
    styled("bold", "The queue"),
    ...queue.flatMap(({ runId, command, reason }) =>
      field(reason ? "Held" : "Queued", `${runId}  ${oneLine(command, 200)}`, reason),
    ),
    ...field(
      "Next",
      release || (held[0] && `ralph resume ${held[0].runId} releases it`),
      "ralph cancel RUN drops an entry",
    ),
  ];
}
