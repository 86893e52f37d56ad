// A subscription allows so much use in each window of time. Ralph can stop short of that, and does not pay for more.
import { isSameAgent, type Unavailable } from "./agent-choice.ts";
import type { AgentChoice, Settings } from "./settings.ts";

export interface UsageWindow {
  usedPercent: number;
  resetsAt: number;
  /** The window is used up, and the vendor charges for each further request. */
  isOverage?: true;
  /** The window counts only one model. Any other window is shared by all the models of the account. */
  isForModel?: true;
}

/** The state keeps each window with the agent that reported it. */
export type ReportedWindow = UsageWindow & { agent: AgentChoice };

type Sparing = Pick<Settings, "maxUsage" | "allowOverage">;

export function countsCallsOf(window: ReportedWindow, agent: AgentChoice): boolean {
  return window.isForModel ? isSameAgent(window.agent, agent) : window.agent.name === agent.name;
}

/** Returns the limit that the settings make of these windows, or null if calls may go on. The latest reset counts. */
export function sparingLimit(
  settings: Sparing,
  windows: UsageWindow[],
  now: number,
): Omit<Unavailable, "agent"> | null {
  const limits = windows.flatMap((window) => {
    const message = window.resetsAt > now && whySpared(settings, window);
    return message ? { resetsAt: window.resetsAt, message } : [];
  });
  return limits.sort((one, other) => other.resetsAt - one.resetsAt)[0] ?? null;
}

function whySpared({ maxUsage, allowOverage }: Sparing, { usedPercent, isOverage }: UsageWindow): string | null {
  if (maxUsage > 0 && usedPercent >= maxUsage)
    return `${Math.floor(usedPercent)}% of the subscription's window is used, and --max-usage is ${maxUsage}.`;
  return isOverage && !allowOverage ? "Further calls would be paid overage, which --allow-overage permits." : null;
}
