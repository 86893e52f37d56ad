import { oneLine } from "../../core/text.ts";
import type { QueuedRun } from "../../store/queue.ts";
import { field, type Line, styled } from "./terminal.ts";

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
