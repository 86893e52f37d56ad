// The run that a session's ticket names, as a hook finds it.
import type { Ending } from "../../core/events.ts";
import { noteDeathNow } from "../../engine/session/note-death.ts";
import { type Session, withSession } from "../../engine/session/session.ts";
import { acquireLock, liveHolder } from "../../store/lock.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { describeStatus } from "../../ui/status.ts";
import type { Line } from "../../ui/terminal.ts";
import { driveToPrompt } from "./drive.ts";
import type { Hook } from "./hook.ts";
import { recordTurn } from "./reply.ts";
import type { Ticket } from "./ticket.ts";
import { readStretch } from "./transcript.ts";

export function runOf({ host }: Hook, { root, runId }: Ticket): StoredRun {
  return loadRun(projectFolder(ralphHome(host.env), root), runId);
}

/** An iteration is under way in this session. Another terminal may have ended it, or taken the run over. */
export function isWaiting({ conversation }: Hook, { holder, state }: StoredRun): boolean {
  return holder?.parked === true && state.phase === "running" && state.agent.conversation?.id === conversation.id;
}

/** Takes up the run, if it is still waiting for this session. Resolves to Claude's next prompt, if there is one. */
export async function takeUp(
  hook: Hook,
  ticket: Ticket,
  work: (run: Session) => Promise<string | null>,
): Promise<string | null> {
  if (!isWaiting(hook, runOf(hook, ticket))) return null;
  const { root, runId } = ticket;
  return withSession(hook.host, { root, runId, takesOver: true }, async (run) =>
    run.state.phase === "running" ? work(run) : null,
  );
}

/** Ends the run in the middle of an iteration, which gets no verdict. With `hasStopped`, Claude did so some time ago. */
export async function breakOff(hook: Hook, ticket: Ticket, ending: Ending, hasStopped = false): Promise<void> {
  await takeUp(hook, ticket, async (run) => {
    const stretch = await readStretch(hook.event.transcript_path, ticket.offsets);
    // After Esc a session may lie idle for a night, which is no run time.
    const idleMs = Date.now() - Math.max(stretch.lastAt ?? 0, run.state.lastEventAt);
    if (ending.outcome === "cancelled" && idleMs > 0) run.record({ type: "machine-slept", ms: idleMs });
    if (hasStopped && stretch.lastAt) await run.snapshots.hold(stretch.lastAt + 1);
    recordTurn(run, stretch, null);
    hook.host.cancel.abort(ending);
    return driveToPrompt(hook, run, ticket);
  });
}

/** The session has no loop any more. Says how the run stands, also if that came about elsewhere. */
export function lastWords(hook: Hook, ticket: Ticket): Line[] {
  if (!hook.isUnheard) hook.tickets.remove();
  return hook.story.length > 0 ? hook.story : describeStatus(runOf(hook, ticket), Date.now());
}

/** For when the iteration cannot be closed now: the run is left as interrupted. */
export async function letGo({ host, tickets, conversation }: Hook, { root, runId }: Ticket): Promise<void> {
  tickets.remove();
  const project = projectFolder(ralphHome(host.env), root);
  const holder = liveHolder(project);
  if (holder?.pid !== conversation.pid || holder.runId !== runId) return;
  acquireLock(project, runId, holder.mark).release();
  await noteDeathNow(runFolder(project, runId));
}
