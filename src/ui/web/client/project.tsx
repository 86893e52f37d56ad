// These lists belong to a project, and not to one of its runs.
import type { VNode } from "preact";
import type { Lesson } from "../../../core/lessons.ts";
import { Badge, Command, Prose } from "../../page/common.tsx";
import { dateTime } from "../../page/format.ts";
import type { QueueRow } from "../protocol.ts";

export function Queue({ queue }: { queue: QueueRow[] }): VNode {
  return (
    <ul class="card list">
      {queue.map(({ runId, command, queuedAt, reason }) => (
        <li class="entry" key={runId}>
          <p>
            {reason ? <Badge word="Held" glyph="!" tone="warn" /> : <Badge word="Queued" glyph="»" tone="busy" />}{" "}
            <code>{command}</code> <span class="soft">since {dateTime(queuedAt)}</span>
          </p>
          {reason && (
            <p class="soft">
              <Prose text={reason} /> To start it: <Command text={`ralph resume ${runId}`} />
            </p>
          )}
        </li>
      ))}
    </ul>
  );
}

export function Lessons({ lessons, runId: shown }: { lessons: Lesson[]; runId: string }): VNode {
  return (
    <>
      <ul class="card list">
        {lessons.map(({ text, runId, iteration, task }) => (
          <li class="entry" key={text}>
            <p>{text}</p>
            <p class="soft">
              {[runId === shown ? "This run" : `Run ${runId}`, `iteration ${iteration}`, task]
                .filter(Boolean)
                .join(" · ")}
            </p>
          </li>
        ))}
      </ul>
      <p class="soft aside">
        Agents left these for later iterations. <code>ralph lessons</code> can drop one, or make it a sign.
      </p>
    </>
  );
}
