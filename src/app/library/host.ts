import { setMaxListeners } from "node:events";
import { fileURLToPath } from "node:url";
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { type Ending, EXIT_CODES, type RunEvent } from "../../core/events.ts";
import { required, type State, spentSoFar } from "../../core/state.ts";
import type { Host } from "../../engine/session/session.ts";
import { markEnvironment, newOwnerMark } from "../../system/process/marks.ts";
import { ProcessTree } from "../../system/process/tree.ts";
import { adaptAgent } from "./agent.ts";
import type { RunResult } from "./options.ts";
import { type Chosen, reworded } from "./read-options.ts";
import { adaptSource } from "./source.ts";

/** Does a run inside another program. It has no terminal and no signals, and shares nothing with a run beside it. */
export async function withHost(chosen: Chosen, work: (host: Host) => Promise<Ending>): Promise<RunResult> {
  const { signal, agent, source } = chosen;
  signal?.throwIfAborted();
  const [cancel, hurry] = [new AbortController(), new AbortController()];
  // Each lane listens, and Node prints a warning at the eleventh listener.
  setMaxListeners(0, cancel.signal, hurry.signal);
  const onAbort = (): void => cancel.abort(endings.cancelled("the program that started it"));
  signal?.addEventListener("abort", onAbort);
  // The shells that wait for git commands would otherwise stay until this process exits.
  const mark = newOwnerMark();
  const env = markEnvironment(chosen.env, mark);

  let latest: State | undefined;
  let verified = false;
  const faults: unknown[] = [];
  const tell = async (event: RunEvent): Promise<void> => {
    try {
      // A copy, since the state holds parts of the event.
      await chosen.onEvent?.(JSON.parse(JSON.stringify(event)));
    } catch (error) {
      faults.push(error);
      cancel.abort(endings.cancelled("an error in onEvent"));
    }
  };
  const host: Host = {
    env,
    ralph: [process.execPath, fileURLToPath(new URL("ralph.js", import.meta.url))],
    cancel,
    hurry: hurry.signal,
    custom: { agent: agent && adaptAgent(agent, env, cancel.signal), tracker: source && adaptSource(source, env) },
    onEvent(event, state) {
      latest = state;
      if (event.type === "run-ended") verified = event.verified;
      if (faults.length === 0 && !("isTail" in event)) void tell(event);
    },
  };

  const { outcome, reason } = await work(host)
    .catch((error: unknown) => {
      if (!latest) signal?.throwIfAborted();
      throw error instanceof UsageError ? reworded(error) : error;
    })
    .finally(async () => {
      signal?.removeEventListener("abort", onAbort);
      await new ProcessTree(mark).end();
    });
  if (faults.length > 0) throw faults[0];
  const state = required(latest, "state");
  const { runId, iterations } = state;
  const { costUsd } = spentSoFar(state);
  return { runId, outcome, exitCode: EXIT_CODES[outcome], verified, reason, iterations, costUsd };
}
