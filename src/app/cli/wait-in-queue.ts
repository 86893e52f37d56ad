// One process waits for each queued run, and then starts it. It has inherited the environment of the terminal that
// queued the run, so no key or token is ever written down. If the process dies, the run counts as held.
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { whyToHoldAfter, whyToLeaveBranch } from "../../core/queue-policy.ts";
import type { State } from "../../core/state.ts";
import { liveHolder } from "../../store/lock.ts";
import { hasBegun, holdEntry, isNext, type QueueEntry, queuedRuns, readEntry, removeEntry } from "../../store/queue.ts";
import { pastRuns } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import { startDetached } from "./detach.ts";
import type { Invocation } from "./program.ts";

const POLL_MS = 500;

export default async function waitInQueue({ args: [project = "", runId = ""] }: Invocation): Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  process.on("SIGTERM", () => stop.abort());
  await text(process.stdin);
  while (!signal.aborted) {
    const entry = readEntry(project, runId);
    const isWaiting = queuedRuns(project).some((run) => run.runId === runId && run.state === "queued");
    if (entry?.waiter.pid !== process.pid || !isWaiting) return;
    const obstacle = isNext(project, runId) ? whyToHold(project, entry) : undefined;
    // The turn is checked again, because a run that has just taken the lock looks like one that was interrupted.
    if (obstacle === undefined || !isNext(project, runId)) {
      await sleep(POLL_MS, null, { signal }).catch(() => {});
      continue;
    }
    const reason = obstacle ?? (await start(project, runId, entry, signal).catch(notStarted));
    if (hasBegun(project, runId)) return removeEntry(project, runId);
    if (reason && !signal.aborted) return holdEntry(project, runId, reason);
  }
}

/** A run that had ended before this one was queued holds nothing, because the user could see how it ended. */
function whyToHold(project: string, entry: QueueEntry): string | null {
  const unseen: State[] = [];
  for (const run of pastRuns(project)) {
    if (run.runId !== entry.behind && run.lastEventAt < entry.queuedAt) break;
    unseen.push(run);
  }
  const [last] = unseen;
  return last ? (whyToHoldAfter(last) ?? whyToLeaveBranch(unseen, entry)) : null;
}

/** Resolves to why the run did not start, or to null if another command took the project's lock first. */
async function start(project: string, runId: string, entry: QueueEntry, stop: AbortSignal): Promise<string | null> {
  const latest = listRuns(project).at(-1);
  const { child, result } = startDetached(entry.argv, { cwd: entry.cwd, env: process.env, runId });
  stop.addEventListener("abort", () => child.kill("SIGTERM"));
  const { stderr } = await result;
  if (liveHolder(project) || listRuns(project).at(-1) !== latest) return null;
  return notStarted(stderr.slice(Math.max(0, stderr.search(/^error: /m))).replace("error: ", ""));
}

function notStarted(cause: unknown): string {
  return `It could not start. ${cause}`.trim();
}
