import type { Agent } from "../../agents/agent.ts";
import { createAgent, refuseMissingAgent } from "../../agents/agents.ts";
import type { Login } from "../../agents/login.ts";
import { agentName, allAgents } from "../../core/roster.ts";
import type { Settings } from "../../core/settings.ts";
import { asker } from "../../engine/steps/ask-agent.ts";
import type { Bench } from "./bench.ts";
import type { Payer } from "./cost.ts";
import type { Findings } from "./findings.ts";

const ONLY_A_CALL: Login = { state: "unknown", detail: "only a call to its model would show that" };

/** Every agent that the settings name, since a fallback that is logged out would show only in the night. */
export async function examineAgents(findings: Findings, settings: Settings, bench: Bench): Promise<Payer[]> {
  const { env } = bench.supervisor;
  const payers: Payer[] = [];
  for (const choice of new Map(allAgents(settings).map((each) => [agentName(each), each])).values()) {
    const own = { ...settings, agent: choice };
    const isThere = await findings.passes("agent", () => refuseMissingAgent(own, bench.cwd, env));
    await findings.attempt("agent", () => createAgent(own, env));
    // A limit that it cannot hold is one finding, and its login is another.
    const agent = await findings.attempt("agent", () => createAgent({ ...own, maxCostUsd: null, maxTokens: 0 }, env));
    if (!agent) continue;
    const login = isThere
      ? ((await agent.login?.(asker(agent, settings, bench.supervisor, bench.cwd))) ?? ONLY_A_CALL)
      : null;
    if (login) report(findings, agent, login);
    payers.push({ ...agent.info, subscription: login?.subscription ?? null });
  }
  return payers;
}

function report(findings: Findings, { info: { label, billing, reportsCost } }: Agent, { state, detail }: Login): void {
  if (state === "out") findings.add("agent", "problem", `${label} is not logged in.`, `Before a run, ${detail}.`);
  else if (state === "in") findings.add("agent", "ok", `${label} ${detail}${reportsCost ? `; ${billing}` : ""}.`);
  else findings.add("agent", "note", `Ralph cannot tell whether ${label} is logged in: ${detail}.`);
}
