import { join } from "node:path";
import type { Activity, Reply } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import type { Run } from "../../engine/context.ts";
import { shorten } from "../../engine/steps/activity-log.ts";
import { writtenBy } from "../../engine/steps/tool-writes.ts";
import { CappedLog } from "../../system/process/log.ts";
import { redactor } from "../../system/process/redact.ts";
import type { TranscriptPart } from "./transcript.ts";

/** This many activities keep the log well within its size limit. */
const MOST_ACTIVITIES = 500;

/** Records what Claude did in the iteration, as `runAgent` would. `reply` is null if the turn was interrupted. */
export function recordTurn(run: Run, { activities, usage }: TranscriptPart, reply: Reply | null): void {
  const { input, current } = run.state;
  const { number: iteration, folder, startedAt } = required(current, "iteration");
  const redact = redactor(run.supervisor.env);
  const log = new CappedLog(join(run.folder, folder, "activity.jsonl"));
  const cut: Activity[] =
    activities.length > MOST_ACTIVITIES
      ? [{ kind: "stderr", text: "[ralph: the rest is in Claude Code's transcript]" }]
      : [];
  for (const activity of [...activities.slice(0, MOST_ACTIVITIES), ...cut])
    log.write(JSON.stringify(shorten(activity, redact)));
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
