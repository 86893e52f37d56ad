import { join } from "node:path";
import type { Activity, Reply } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { clip } from "../../core/text.ts";
import type { Run } from "../../engine/context.ts";
import { writtenBy } from "../../engine/steps/tool-writes.ts";
import { CappedLog } from "../../system/process/log.ts";
import { redactor } from "../../system/process/redact.ts";
import type { Stretch } from "./transcript.ts";

const ACTIVITY_LENGTH = 10_000;
/** With this many, the log stays well within its cap. */
const MOST_ACTIVITIES = 500;

/** Stage 2, after the fact: records what Claude did in the iteration. With no reply, it was broken off. */
export function recordTurn(run: Run, { activities, usage }: Stretch, reply: Reply | null): void {
  const { input, current } = run.state;
  const { number: iteration, folder, startedAt } = required(current, "iteration");
  const redact = redactor(run.supervisor.env);
  const tidy = (activity: Activity): Activity =>
    activity.kind === "tool"
      ? { ...activity, detail: clip(redact(activity.detail), ACTIVITY_LENGTH) }
      : { ...activity, text: clip(redact(activity.text), ACTIVITY_LENGTH) };
  const log = new CappedLog(join(run.folder, folder, "activity.jsonl"));
  const cut: Activity[] =
    activities.length > MOST_ACTIVITIES
      ? [{ kind: "stderr", text: "[ralph: the rest is in Claude Code's transcript]" }]
      : [];
  for (const activity of [...activities.slice(0, MOST_ACTIVITIES), ...cut]) log.write(JSON.stringify(tidy(activity)));
  log.close();

  const wrote = new Set(activities.flatMap((activity) => writtenBy(activity, run.snapshots.special.tunable, input)));
  run.record({
    type: "agent-finished",
    iteration,
    reply: reply ? { ...reply, message: redact(reply.message) } : { message: "", failure: null, denied: [] },
    usage,
    cutoff: reply ? null : "cancel",
    ms: Date.now() - startedAt,
    wrote: [...wrote],
  });
}
