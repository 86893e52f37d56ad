import type { AgentChoice, Settings } from "../core/settings.ts";
import type { Choices } from "./schema.ts";

const MINUTE_MS = 60_000;

export function defaultSettings(agent: string): Settings {
  return {
    agent: { name: agent, model: null, command: null },
    permissions: "standard",
    allow: [],
    sandbox: false,
    allowHosts: [],
    allowWrite: [],
    checks: null,
    onFail: "retry",
    maxAttempts: 5,
    pick: "runner",
    maxIterations: 35,
    maxCostUsd: null,
    maxTokens: 0,
    maxTimeMs: 12 * 60 * MINUTE_MS,
    timeoutMs: 60 * MINUTE_MS,
    idleTimeoutMs: 20 * MINUTE_MS,
    checkTimeoutMs: 15 * MINUTE_MS,
    delayMs: 0,
    waitForReset: true,
  };
}

/** What is chosen wins over `base`. What is allowed adds up. */
export function applyChoices(base: Settings, choices: Choices): Settings {
  return {
    agent: chooseAgent(base.agent, choices),
    permissions: choices.permissions ?? base.permissions,
    allow: union(base.allow, choices.allow),
    sandbox: choices.sandbox ?? base.sandbox,
    allowHosts: union(base.allowHosts, choices["allow-host"]),
    allowWrite: union(base.allowWrite, choices["allow-write"]),
    checks: choices["no-checks"] ? [] : choices.check ? [...new Set(choices.check)] : base.checks,
    onFail: choices["on-fail"] ?? base.onFail,
    maxAttempts: choices["max-attempts"] ?? base.maxAttempts,
    pick: choices.pick ?? base.pick,
    maxIterations: choices["max-iterations"] ?? base.maxIterations,
    maxCostUsd: choices["max-cost"] ?? base.maxCostUsd,
    maxTokens: choices["max-tokens"] ?? base.maxTokens,
    maxTimeMs: choices["max-time"] ?? base.maxTimeMs,
    timeoutMs: choices.timeout ?? base.timeoutMs,
    idleTimeoutMs: choices["idle-timeout"] ?? base.idleTimeoutMs,
    checkTimeoutMs: choices["check-timeout"] ?? base.checkTimeoutMs,
    delayMs: choices.delay ?? base.delayMs,
    waitForReset: choices["no-wait"] === undefined ? base.waitForReset : !choices["no-wait"],
  };
}

function union(base: string[] = [], chosen: string[] = []): string[] {
  return [...new Set([...base, ...chosen])];
}

function chooseAgent(base: AgentChoice, choices: Choices): AgentChoice {
  const [, name = base.name, rest] = /^([^:]+)(?::(.*))?$/s.exec(choices.agent ?? "") ?? [];
  const command = choices["agent-cmd"] ?? (name === "cmd" ? rest : undefined);
  if (command) return { name: "cmd", model: null, command };
  const kept = name === base.name ? base : { name, model: null, command: null };
  return { ...kept, model: choices.model ?? (rest || kept.model) };
}
