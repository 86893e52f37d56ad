// This code runs in the process that `detach.ts` starts.
import { join } from "node:path";
import { type Failure, isFinished, type RunEvent } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import type { View } from "../../ui/text/plain-view.ts";
import { copyErrorsTo } from "./exit.ts";

/** This variable tells a process that it is the detached one. Its value is the id for a new run, or empty. */
export const DETACHED_VARIABLE = "RALPH_DETACHED";
/** A run counts as started once an agent has worked for this long. A wrong key usually shows sooner. */
const TRIAL_MS = 3000;
const CALLS: RunEvent["type"][] = ["iteration-started", "opinion-asked"];
const WAITS: RunEvent["type"][] = ["wait-started", "person-awaited", "run-paused"];

/** This is null unless the process is the detached one. A queued run has its `runId` before it starts. */
export const detached =
  process.send && DETACHED_VARIABLE in process.env ? { runId: process.env[DETACHED_VARIABLE] || undefined } : null;
delete process.env[DETACHED_VARIABLE];

/** Returns the view of a detached run, which shows its events until it has started, and then reports that it has. */
export function untilStarted(view: View, env: NodeJS.ProcessEnv): View {
  let trial: NodeJS.Timeout | undefined;
  let hasStarted = false;
  let isRetrying = false;
  return (event, state) => {
    if (hasStarted) return;
    copyErrorsTo(join(runFolder(projectFolder(ralphHome(env), state.input.root), state.runId), "errors.log"));
    const report = (): void => {
      hasStarted = true;
      clearTimeout(trial);
      // Sending fails if the terminal has closed already, and the run goes on regardless.
      process.send?.(state.runId, () => process.connected && process.disconnect());
    };
    view(event, state);
    if (event.type === "run-ended") {
      clearTimeout(trial);
      if (isFinished(event.outcome)) report();
    } else if (event.type === "agent-finished") {
      const { failure } = event.reply;
      if (!failure) return report();
      isRetrying = endsRunIfItLasts(failure, state);
      clearTimeout(trial);
      trial = undefined;
    } else if (CALLS.includes(event.type)) trial ??= setTimeout(report, TRIAL_MS).unref();
    else if (WAITS.includes(event.type) && !isRetrying) report();
  };
}

/** A run that backs off after a crash, or has never connected, is likely to end soon, and so has not really started. */
function endsRunIfItLasts(failure: Failure, { hasConnected }: State): boolean {
  return failure.kind === "passing" && (!failure.outage || (failure.outage === "network" && !hasConnected));
}
