import type { AgentInfo } from "../core/events.ts";
import type { Input, Settings } from "../core/settings.ts";
import { costCap } from "../core/spend.ts";
import { countTasks, type Task } from "../core/tasks.ts";
import { count, dollars, duration, oneLine } from "../core/text.ts";
import { field, type Line, styled } from "./terminal.ts";

export interface Overview {
  input: Input;
  settings: Settings;
  agent: AgentInfo;
  tasks: readonly Task[];
  checks: string[];
  /** Known only once the agent has run. */
  subscription: boolean;
}

/** What was found, and the limits in force. */
export function banner(title: string, { input, settings, agent, tasks, checks, subscription }: Overview): Line[] {
  const { promise, promptText, promptFile, tasksFile } = input;
  const noChecks = settings.checks
    ? "none, so the work will be unverified"
    : "none found yet; Ralph looks again after each iteration";
  const permissions = settings.agent.command === null ? `, with ${settings.permissions} permissions` : "";
  return [
    styled("bold", title),
    ...field("Prompt", promptText === null ? (promptFile ?? "built in") : `"${oneLine(promptText, 70)}"`),
    ...field(
      "Tasks",
      tasksFile &&
        `${tasksFile}: ${tasks.length > 0 ? describeTasks(tasks) : "free-form, so the agent chooses from it"}`,
    ),
    ...field("Process", input.processFile),
    ...field("Rules", input.rulesFiles.join(", ")),
    ...field("Signs", input.signsFile),
    ...field("Checks", ...(checks.length > 0 ? checks.map((check) => oneLine(check, 200)) : [noChecks])),
    ...field(
      "Promise",
      `<promise>${promise.text}</promise>${promise.bare ? `, or ${promise.text} alone as the last line` : ""}`,
    ),
    ...field("Agent", agent.label + permissions),
    ...field("Sandbox", ...describeSandbox(settings)),
    ...field("Billing", agent.billing),
    ...field("Limits", describeLimits(settings, agent, subscription), describeTimeouts(settings)),
    ...warnings(settings),
    styled(
      "dim",
      "Edits that you make during an iteration count as the agent's. To keep working, use another git worktree.",
    ),
  ];
}

export function warnings({ permissions, sandbox }: Settings): Line[] {
  if (permissions !== "full" || sandbox) return [];
  return [
    styled("yellow", "Warning: with full permissions and no --sandbox, the agent can run anything that you can."),
  ];
}

function describeSandbox({ sandbox, agent, allowHosts, allowWrite }: Settings): string[] {
  if (!sandbox) return [];
  const api = agent.command === null ? ["the model's API"] : [];
  return [
    `writes only to ${["the project", "its own cache and temporary folders", ...allowWrite].join(", ")}`,
    `reaches only ${[...api, "the package registries", ...allowHosts].join(", ")}`,
  ];
}

export function describeTasks(tasks: readonly Task[]): string {
  const { done, open, blocked } = countTasks(tasks);
  const others = (["optional", "dropped"] as const).map((status) => [
    tasks.filter((task) => task.status === status).length,
    status,
  ]);
  const extra = [[blocked, "blocked"], ...others].flatMap(([amount, status]) => (amount ? `${amount} ${status}` : []));
  return [`${done} done`, `${open} open`, ...extra].join(", ");
}

function describeLimits(settings: Settings, agent: AgentInfo, subscription: boolean): string {
  const { maxIterations, maxCostUsd, maxTimeMs, maxTokens } = settings;
  const cap = agent.reportsCost ? costCap(maxCostUsd, subscription) : 0;
  return [
    maxIterations ? count(maxIterations, "iteration") : "no limit on iterations",
    maxTimeMs ? duration(maxTimeMs) : "no time limit",
    ...(maxTokens ? [count(maxTokens, "token")] : []),
    cap ? dollars(cap) + (maxCostUsd === null ? " (unless on a subscription)" : "") : "no cost cap",
  ].join(", ");
}

function describeTimeouts({ timeoutMs, idleTimeoutMs, checkTimeoutMs }: Settings): string {
  const each = (ms: number, what: string): string => (ms ? `${duration(ms)} ${what}` : `no limit ${what}`);
  return [
    each(timeoutMs, "for an iteration"),
    each(idleTimeoutMs, "for silence"),
    each(checkTimeoutMs, "for a check"),
  ].join(", ");
}
