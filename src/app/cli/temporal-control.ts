// `pause`, `cancel`, and `resume` for a run that is live on Temporal.
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { awaitEvent } from "../../store/await-event.ts";
import { foldQuickly } from "../../store/checkpoint.ts";
import type { StoredRun } from "../../store/runs.ts";
import { print } from "../../ui/terminal.ts";
import { type Link, noWorker, RunNotFound } from "../temporal/client/link.ts";
import { commandFor, relay, stop } from "../temporal/client/relay.ts";
import type { Invocation } from "./program.ts";
import { warn, withLink } from "./temporal-sync.ts";

export function pause(run: StoredRun): Promise<void> {
  return withLink(run, (link) => link.command({ kind: "pause" }));
}

export function cancel(run: StoredRun): Promise<void> {
  return withLink(run, async (link) => {
    try {
      await Promise.all([relay(link, warn), stop(link, endings.cancelled("ralph cancel"))]);
    } catch (error) {
      if (!(error instanceof RunNotFound)) throw error;
      // So that it can be resumed, from where this machine last saw it.
      const ending = endings.cancelled("ralph cancel, as the server no longer had it");
      link.mirror.append([{ type: "run-ended", ...ending, verified: false, at: run.state.lastEventAt }]);
    }
  });
}

export async function resumeLive(link: Link, settings: Settings, flags: Invocation["flags"]): Promise<number> {
  const { runId, folder, address } = link.seat;
  const { state, end } = foldQuickly(folder);
  if (flags.retry)
    throw new UsageError(
      `Run ${runId} is live.`,
      "Blocked tasks can be tried again once it has ended, or been cancelled.",
    );
  if (settings.sandbox && !state.settings.sandbox)
    throw new UsageError(`Run ${runId} is live outside a sandbox.`, "Stop it with `ralph cancel`, and then resume it.");
  await link.command(commandFor({ kind: "resume", settings }));
  relay(link, () => {}).catch(() => {});
  if (!(await awaitEvent({ folder, end }, "run-resumed"))) {
    const { message, fix } = noWorker(address);
    throw new UsageError(`${message} The run will go on once one does.`, fix);
  }
  print([`Run ${runId} goes on. To watch it: ralph status --watch`], flags.json ? process.stderr : process.stdout);
  return 0;
}
