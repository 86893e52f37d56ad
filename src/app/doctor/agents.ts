import type { Agent, Login } from "../../agents/agent.ts";
import { createAgent, refuseMissingAgent } from "../../agents/agents.ts";
import { agentName, allAgents } from "../../core/agent-choice.ts";
import { agentCommandRunner } from "../../engine/session/confinement-trial.ts";
import type { Project } from "../../engine/session/setup.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import type { Payer } from "./cost.ts";
import type { Findings } from "./findings.ts";

const UNKNOWN_LOGIN: Login = { state: "unknown", detail: "only a call to its model would show that" };

/** Reports on every agent that the settings name, since a logged-out fallback would otherwise fail in mid-run. */
export async function reportAgents(
  findings: Findings,
  { input: { cwd }, settings }: Project,
  supervisor: Supervisor,
): Promise<Payer[]> {
  const { env } = supervisor;
  const payers: Payer[] = [];
  for (const choice of new Map(allAgents(settings).map((each) => [agentName(each), each])).values()) {
    const own = { ...settings, agent: choice };
    const isInstalled = await findings.passes("agent", () => refuseMissingAgent(own, cwd, env));
    await findings.attempt("agent", () => createAgent(own, env));
    // The login is worth reporting even for an agent that cannot hold the limits, so they are lifted here.
    const agent = await findings.attempt("agent", () => createAgent({ ...own, maxCostUsd: null, maxTokens: 0 }, env));
    if (!agent) continue;
    const login = isInstalled
      ? ((await agent.login?.(agentCommandRunner(agent, settings, supervisor, cwd))) ?? UNKNOWN_LOGIN)
      : null;
    if (login) reportLogin(findings, agent, login);
    payers.push({ ...agent.info, subscription: login?.subscription ?? null });
  }
  return payers;
}

function reportLogin(
  findings: Findings,
  { info: { label, billing, reportsCost } }: Agent,
  { state, detail }: Login,
): void {
  if (state === "out") findings.add("agent", "problem", `${label} is not logged in.`, `Before a run, ${detail}.`);
  else if (state === "in") findings.add("agent", "ok", `${label} ${detail}${reportsCost ? `; ${billing}` : ""}.`);
  else findings.add("agent", "note", `Ralph cannot tell whether ${label} is logged in: ${detail}.`);
}
