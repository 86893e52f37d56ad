// These are `pause`, `cancel` and `resume` for a run that is live on Temporal.
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { refuseWhileLive } from "../../engine/session/resuming.ts";
import { awaitEvent } from "../../store/await-event.ts";
import { foldQuickly } from "../../store/checkpoint.ts";
import type { StoredRun } from "../../store/runs.ts";
import { print } from "../../ui/terminal.ts";
import { commandFor, followHistory, stop } from "../temporal/client/follow.ts";
import { noWorker, type RunClient, RunNotFound } from "../temporal/client/run-client.ts";
import type { Invocation } from "./program.ts";
import { warn, withClient } from "./temporal-sync.ts";

export function pause(run: StoredRun): Promise<void> {
  return withClient(run, (client) => client.command({ kind: "pause" }));
}

export function cancel(run: StoredRun): Promise<void> {
  return withClient(run, async (client) => {
    try {
      await Promise.all([followHistory(client, warn), stop(client, endings.cancelled("ralph cancel"))]);
    } catch (error) {
      if (!(error instanceof RunNotFound)) throw error;
      // With an ending, the run can be resumed from where this machine last saw it.
      const ending = endings.cancelled("ralph cancel, as the server no longer had it");
      client.mirror.append([{ type: "run-ended", ...ending, verified: false, at: run.state.lastEventAt }]);
    }
  });
}

export async function resumeLive(client: RunClient, settings: Settings, flags: Invocation["flags"]): Promise<number> {
  const { runId, folder, address } = client.location;
  const { state, end } = foldQuickly(folder);
  refuseWhileLive(state, settings, { retry: flags.retry === true });
  await client.command(commandFor({ kind: "resume", settings }));
  followHistory(client, () => {}).catch(() => {});
  if (!(await awaitEvent({ folder, end }, "run-resumed"))) {
    const { message, fix } = noWorker(address);
    throw new UsageError(`${message} The run will go on once one does.`, fix);
  }
  print([`Run ${runId} goes on. To watch it: ralph status --watch`], flags.json ? process.stderr : process.stdout);
  return 0;
}
