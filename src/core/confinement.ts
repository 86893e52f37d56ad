// The strict level of confinement is `--sandbox`. Without that flag, a named agent gets the default level.
import { allAgents } from "./agent-choice.ts";
import type { AgentChoice, Settings } from "./settings.ts";

/** Ralph knows where a named agent keeps its state. It does not know that of a command, or of a library's own agent. */
export function isNamed({ name, command }: AgentChoice): boolean {
  return command === null && !name.includes("/");
}

/** Returns whether the settings ask for the default level, whatever the machine can do. */
export function wantsConfinement(settings: Settings): boolean {
  return settings.confine && !settings.sandbox && allAgents(settings).some(isNamed);
}

export function confinesAgents(settings: Settings): boolean {
  return wantsConfinement(settings) && !settings.unconfinedBecause;
}

/** Checks and hooks are confined when they may run the code of a named agent. A reviewer or a judge writes none. */
export function confinesChecks(settings: Settings): boolean {
  const { agent, fallback, escalate } = settings;
  return confinesAgents(settings) && [agent, fallback, escalate].some((choice) => choice && isNamed(choice));
}
