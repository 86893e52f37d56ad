import type { Job, OutageCause } from "./events.ts";
import { attemptsAtProblem } from "./pull-requests.ts";
import { attemptsUsed, recoveryOf } from "./recovery-record.ts";
import type { AgentChoice, Settings } from "./settings.ts";
import type { State } from "./state.ts";
import { assignedTask } from "./tasks.ts";

/** The agent is not to be called before `resetsAt`. With no `outage` and no `fix`, it is at a usage limit. */
export interface Unavailable {
  agent: AgentChoice;
  resetsAt: number;
  message: string;
  /** Every call of the agent has failed from `since` to `lastAt`. */
  outage?: { cause: OutageCause; since: number; lastAt: number };
  /** The account is out of credit, and this is what the user can do about it. */
  fix?: string;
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
  const hasRestarted = job.kind === "task" && recoveryOf(state, job.task)?.restartedIn !== undefined;
  if (escalate && failed > 0 && (failed >= escalateAfter || isFinalAttempt || hasRestarted)) return escalate;
  const model = assignedTask(state.tasks, job)?.model;
  // An agent can write a task, and a name that began with a dash could pass for a flag.
  return model && !model.startsWith("-") ? { ...agent, model } : agent;
}

function failedAttempts(state: State, job: Job): number {
  const { tasks, streaks } = state;
  const task = assignedTask(tasks, job);
  if (job.kind === "task") return task ? attemptsUsed(state, task) : 0;
  if (job.kind === "follow-up") return attemptsAtProblem(state);
  return job.kind === "repair" ? streaks.repairs : streaks.fruitless;
}
