import type { Job } from "./events.ts";
import { assignedTask } from "./jobs.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import type { State } from "./state.ts";

/** An agent that is at its usage limit. */
export interface Limited {
  agent: AgentChoice;
  resetsAt: number;
  message: string;
}

/** As `--agent` takes it. */
export function agentName({ name, model, command }: AgentChoice): string {
  return [name, command ?? model].filter(Boolean).join(":");
}

export function isSameAgent(one: AgentChoice, other: AgentChoice): boolean {
  return one.name === other.name && one.model === other.model && one.command === other.command;
}

/** Every agent that the settings name. */
export function allAgents({ agent, fallback, escalate, judge, review }: Settings): AgentChoice[] {
  return [agent, fallback, escalate, judge, review].flatMap((choice) => choice ?? []);
}

/** Who should do a job, usage limits aside. */
export function agentFor(state: State, job: Job): AgentChoice {
  const { agent, escalate, escalateAfter, maxAttempts } = state.settings;
  const failed = failedAttempts(state, job);
  // One more failure would block the task, and the strong agent must have had its try by then.
  const isLastChance = state.streaks.idle > 0 || (job.kind !== "prompt" && failed + 1 === maxAttempts);
  if (escalate && failed > 0 && (failed >= escalateAfter || isLastChance)) return escalate;
  const model = assignedTask(state.tasks, job)?.model;
  // An agent can write a task, and a name that began with a dash could pass for a flag.
  return model && !model.startsWith("-") ? { ...agent, model } : agent;
}

function failedAttempts({ tasks, streaks }: State, job: Job): number {
  if (job.kind === "task") return assignedTask(tasks, job)?.attempts ?? 0;
  return job.kind === "repair" ? streaks.repairs : streaks.fruitless;
}

/** The wanted agent, or else the fallback. When both are at their limits, the one that resets first. */
export function whoIsFree({ limited, settings }: State, wanted: AgentChoice, now: number): AgentChoice | Limited {
  const waits: Limited[] = [];
  for (const agent of settings.fallback ? [wanted, settings.fallback] : [wanted]) {
    const limit = limited.find((each) => isSameAgent(each.agent, agent) && each.resetsAt > now);
    if (!limit) return agent;
    waits.push(limit);
  }
  return waits.reduce((first, next) => (next.resetsAt < first.resetsAt ? next : first));
}
