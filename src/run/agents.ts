import type { Agent } from "../agents/agent.ts";
import { createAgent, refuseMissingAgent } from "../agents/agents.ts";
import { allAgents } from "../core/roster.ts";
import type { AgentChoice, Settings } from "../core/settings.ts";
import type { Run } from "./context.ts";

export function agentOf({ state, supervisor }: Run, choice: AgentChoice): Agent {
  return createAgent({ ...state.settings, agent: choice }, supervisor.env);
}

/** A fallback or a reviewer that cannot run must not be found out in the middle of the night. */
export function refuseUnfitAgents(settings: Settings, cwd: string, env: NodeJS.ProcessEnv): void {
  for (const agent of allAgents(settings)) {
    createAgent({ ...settings, agent }, env);
    refuseMissingAgent({ ...settings, agent }, cwd, env);
  }
}
