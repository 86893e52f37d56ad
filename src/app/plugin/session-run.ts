import { join } from "node:path";
import type { Activity, Ending, Reply } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import type { Run } from "../../engine/context.ts";
import { recordDeath } from "../../engine/session/record-death.ts";
import { type Session, withSession } from "../../engine/session/session.ts";
import { shorten, writtenBy } from "../../engine/steps/activity-log.ts";
import { acquireLock, liveHolder } from "../../store/lock.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { CappedLog } from "../../system/process/log.ts";
import { redactor } from "../../system/process/redact.ts";
import { describeStatus } from "../../ui/text/status.ts";
import type { Line } from "../../ui/text/terminal.ts";
import { driveToPrompt } from "./driver.ts";
import type { Hook, LoopRecord } from "./hook.ts";
import { readTranscript, type TranscriptPart } from "./transcript.ts";

/** This many activities keep the log well within its size limit. */
const MOST_ACTIVITIES = 500;

export function runOf({ host }: Hook, { root, runId }: LoopRecord): StoredRun {
  return loadRun(projectFolder(ralphHome(host.env), root), runId);
}

/** Returns true if the run still waits for this session's turn. Another terminal may have ended or taken it. */
export function isWaiting({ conversation }: Hook, { holder, state }: StoredRun): boolean {
  return holder?.parked === true && state.phase === "running" && state.agent.conversation?.id === conversation.id;
}

/** Opens the run, if it is still waiting for this session. Resolves to Claude's next prompt, if there is one. */
export async function withWaitingRun(
  hook: Hook,
  loop: LoopRecord,
  work: (run: Session) => Promise<string | null>,
): Promise<string | null> {
  if (!isWaiting(hook, runOf(hook, loop))) return null;
  const { root, runId } = loop;
  return withSession(hook.host, { root, runId, takesOver: true }, async (run) =>
    run.state.phase === "running" ? work(run) : null,
  );
}

/** Ends the run in the middle of an iteration, which gets no verdict. `hasStopped` means that Claude stopped earlier. */
export async function interruptRun(hook: Hook, loop: LoopRecord, ending: Ending, hasStopped = false): Promise<void> {
  await withWaitingRun(hook, loop, async (run) => {
    const part = await readTranscript(hook.event.transcript_path, loop.offsets);
    // After Esc a session may lie idle for a night, which must not count as run time.
    const idleMs = Date.now() - Math.max(part.lastAt ?? 0, run.state.lastEventAt);
    if (ending.outcome === "cancelled" && idleMs > 0) run.record({ type: "machine-slept", ms: idleMs });
    if (hasStopped && part.lastAt) await run.snapshots.excludeUserEdits(part.lastAt + 1);
    recordTurn(run, part, null);
    hook.host.cancel.abort(ending);
    return driveToPrompt(hook, run, loop);
  });
}

/** Forgets the session's loop, and returns the run's status, even if another process ended the run. */
export function finalStatus(hook: Hook, loop: LoopRecord): Line[] {
  if (!hook.isAnswerIgnored) hook.loopStore.remove();
  return hook.output.length > 0 ? hook.output : describeStatus(runOf(hook, loop), Date.now());
}

/** Leaves the run as interrupted. Call this when there is no time or no way to close the iteration. */
export async function leaveInterrupted(
  { host, loopStore, conversation }: Hook,
  { root, runId }: LoopRecord,
): Promise<void> {
  loopStore.remove();
  const project = projectFolder(ralphHome(host.env), root);
  const holder = liveHolder(project);
  if (holder?.pid !== conversation.pid || holder.runId !== runId) return;
  acquireLock(project, runId, holder.mark).release();
  await recordDeath(runFolder(project, runId));
}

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
