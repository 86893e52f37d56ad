import type { AgentChoice, HookName, Settings } from "../../core/settings.ts";
import { union } from "../../core/union.ts";
import type { Choices } from "./schema.ts";

/** What is chosen wins over `base`. What is allowed adds up. */
export function applyChoices(base: Settings, choices: Choices): Settings {
  const hook = (name: HookName): string | null =>
    choices[name] === "none" ? null : (choices[name] ?? base.hooks[name]);
  const sandbox = choices["no-sandbox"] ? false : choices.sandbox;
  return {
    agent: chooseAgent(base.agent, choices),
    fallback: otherAgent(base.fallback, choices.fallback),
    escalate: otherAgent(base.escalate, choices.escalate),
    escalateAfter: choices["escalate-after"] ?? base.escalateAfter,
    judge: otherAgent(base.judge, choices.judge),
    review: otherAgent(base.review, choices.review),
    permissions: choices.permissions ?? base.permissions,
    allow: union(base.allow, choices.allow),
    passEnv: union(base.passEnv, choices["pass-env"]),
    sandbox: sandbox ?? base.sandbox,
    confine: sandbox ?? base.confine,
    unconfinedBecause: base.unconfinedBecause,
    allowHosts: union(base.allowHosts, choices["allow-host"]),
    allowWrite: union(base.allowWrite, choices["allow-write"]),
    checks: choices["no-checks"] ? [] : choices.check ? [...new Set(choices.check)] : base.checks,
    hiddenChecks: choices["hidden-check"] ? [...new Set(choices["hidden-check"])] : base.hiddenChecks,
    measures: choices["no-checks"] ? [] : (choices.measure ?? base.measures),
    testReports: union(base.testReports, choices["test-report"]),
    protect: union(base.protect, choices.protect),
    testGuard: choices["test-guard"] ?? base.testGuard,
    testsMayChange: union(base.testsMayChange, choices["tests-may-change"]),
    allowSecrets: union(base.allowSecrets, choices["allow-secret"]),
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
    every: choices.every ?? base.every,
    waitForReset: choices["no-wait"] === undefined ? base.waitForReset : !choices["no-wait"],
    push: choices.push ?? base.push,
    pullRequest: choices.pr ?? base.pullRequest,
    approve: choices.approve === "none" ? null : (choices.approve ?? base.approve),
    waitForHuman: choices["wait-for-human"] ?? base.waitForHuman,
    notify: choices.notify?.map(({ target }) => target) ?? base.notify,
    hooks: {
      "before-iteration": hook("before-iteration"),
      "after-iteration": hook("after-iteration"),
      "after-run": hook("after-run"),
    },
    hookTimeoutMs: choices["hook-timeout"] ?? base.hookTimeoutMs,
    worktree: choices.worktree ?? base.worktree,
    lanes: choices.parallel ?? base.lanes,
    setup: choices.setup === "none" ? "" : (choices.setup ?? base.setup),
    copy: union(base.copy, choices.copy),
  };
}

function chooseAgent(base: AgentChoice, choices: Choices): AgentChoice {
  if (choices["agent-cmd"]) return { name: "cmd", model: null, command: choices["agent-cmd"] };
  const named = choices.agent ? parseAgent(choices.agent) : base;
  return { ...named, model: choices.model ?? named.model ?? (named.name === base.name ? base.model : null) };
}

/** `none` takes back one that the file, or the run so far, has. */
function otherAgent(base: AgentChoice | null, chosen: string | undefined): AgentChoice | null {
  return chosen === undefined ? base : chosen === "none" ? null : parseAgent(chosen);
}

function parseAgent(text: string): AgentChoice {
  const [, name = "", rest] = /^([^:]*)(?::(.*))?$/s.exec(text) ?? [];
  const isCommand = name === "cmd" || name === "acp";
  return { name, model: (!isCommand && rest) || null, command: (isCommand && rest) || null };
}
