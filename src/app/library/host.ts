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
import { type ParsedOptions, withOptionNames } from "./read-options.ts";
import { adaptSource } from "./source.ts";

/** Hosts a run inside another program, with no terminal and no signals. Runs in one process share nothing. */
export async function withHost(options: ParsedOptions, work: (host: Host) => Promise<Ending>): Promise<RunResult> {
  const { signal, agent, source } = options;
  signal?.throwIfAborted();
  const [cancel, hurry] = [new AbortController(), new AbortController()];
  // Each lane listens, and Node prints a warning at the eleventh listener.
  setMaxListeners(0, cancel.signal, hurry.signal);
  const onAbort = (): void => cancel.abort(endings.cancelled("the program that started it"));
  signal?.addEventListener("abort", onAbort);
  // The shells that wait for git commands would otherwise stay until this process exits.
  const mark = newOwnerMark();
  const env = markEnvironment(options.env, mark);

  let latest: State | undefined;
  let verified = false;
  const listenerErrors: unknown[] = [];
  const emit = async (event: RunEvent): Promise<void> => {
    try {
      // The listener gets a copy, because the state holds parts of the event.
      await options.onEvent?.(JSON.parse(JSON.stringify(event)));
    } catch (error) {
      listenerErrors.push(error);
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
      if (listenerErrors.length === 0 && !("isTail" in event)) void emit(event);
    },
  };

  const { outcome, reason } = await work(host)
    .catch((error: unknown) => {
      if (!latest) signal?.throwIfAborted();
      throw error instanceof UsageError ? withOptionNames(error) : error;
    })
    .finally(async () => {
      signal?.removeEventListener("abort", onAbort);
      await new ProcessTree(mark).end();
    });
  if (listenerErrors.length > 0) throw listenerErrors[0];
  const state = required(latest, "state");
  const { runId, iterations } = state;
  const { costUsd } = spentSoFar(state);
  return { runId, outcome, exitCode: EXIT_CODES[outcome], verified, reason, iterations, costUsd };
}
