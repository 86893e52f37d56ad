import { hostname } from "node:os";
import { allAgents } from "../../../core/roster.ts";
import type { Recorder } from "../../../core/state.ts";
import { tryConfinement } from "../../../engine/session/confining.ts";

/** The result of the trial, for each run and its choice of agents. */
const obstacles = new Map<string, string | null>();

/** Resolves to why this worker cannot confine the run's agents, or to null. An obstacle is recorded once. */
export async function whyUnconfined(
  recorder: Recorder,
  env: NodeJS.ProcessEnv,
  stop: AbortSignal,
): Promise<string | null> {
  const { runId, input, settings } = recorder.state;
  const key = JSON.stringify([runId, settings.confine, settings.sandbox, settings.allowWrite, allAgents(settings)]);
  if (!obstacles.has(key)) {
    const { unconfinedBecause } = await tryConfinement({ input, settings, env, stop });
    obstacles.set(key, unconfinedBecause);
    if (unconfinedBecause)
      recorder.record({ type: "notice", text: `On ${hostname()}, the agent is not confined: ${unconfinedBecause}.` });
  }
  return obstacles.get(key) ?? null;
}
