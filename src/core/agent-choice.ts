import type { Job } from "./events.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { assignedTask } from "./tasks.ts";

/** The agent is at its usage limit until `resetsAt`. */
export interface UsageLimit {
  agent: AgentChoice;
  resetsAt: number;
  message: string;
}

/** Returns the agent's name in the form that `--agent` takes. */
export function agentName({ name, model, command, effort }: AgentChoice): string {
  return [name, command ?? model].filter(Boolean).join(":") + (effort && !command ? `@${effort}` : "");
}

/** Two choices that differ only in effort or arguments share a usage limit, and so count as the same. */
export function isSameAgent(one: AgentChoice, other: AgentChoice): boolean {
  return one.name === other.name && one.model === other.model && one.command === other.command;
}

export function allAgents({ agent, fallback, escalate, judge, review }: Settings): AgentChoice[] {
  return [agent, fallback, escalate, judge, review].flatMap((choice) => choice ?? []);
}

/** Returns the agent that should do a job, usage limits aside. */
export function agentFor(state: State, job: Job): AgentChoice {
  const { agent, escalate, escalateAfter, maxAttempts } = state.settings;
  const failed = failedAttempts(state, job);
  // If one more failure would block the task, the stronger agent must get its try now.
  const isFinalAttempt = state.streaks.idle > 0 || (job.kind !== "prompt" && failed + 1 === maxAttempts);
  if (escalate && failed > 0 && (failed >= escalateAfter || isFinalAttempt)) return escalate;
  const model = assignedTask(state.tasks, job)?.model;
  // An agent can write a task, and a name that began with a dash could pass for a flag.
  return model && !model.startsWith("-") ? { ...agent, model } : agent;
}

function failedAttempts({ tasks, streaks }: State, job: Job): number {
  if (job.kind === "task") return assignedTask(tasks, job)?.attempts ?? 0;
  return job.kind === "repair" ? streaks.repairs : streaks.fruitless;
}

/** Returns the wanted agent, or else the fallback. If both are at their limits, returns the limit that resets first. */
export function availableAgent(
  { limited, settings }: State,
  wanted: AgentChoice,
  now: number,
): AgentChoice | UsageLimit {
  const waits: UsageLimit[] = [];
  for (const agent of settings.fallback ? [wanted, settings.fallback] : [wanted]) {
    const limit = limited.find((each) => isSameAgent(each.agent, agent) && each.resetsAt > now);
    if (!limit) return agent;
    waits.push(limit);
  }
  return waits.reduce((first, next) => (next.resetsAt < first.resetsAt ? next : first));
}
