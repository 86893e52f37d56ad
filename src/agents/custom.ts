import { UsageError } from "../core/errors.ts";
import type { AgentChoice } from "../core/settings.ts";
import { type Agent, labelOf, UNKNOWN_PROGRAM } from "./agent.ts";
import { MODEL_KEYS } from "./environment.ts";

const PREFIX = "custom/";

/** Returns the name that the settings use for an agent which a program gave to the library. */
export function customName(name: string): string {
  return PREFIX + name;
}

export function isCustom({ name }: AgentChoice): boolean {
  return name.startsWith(PREFIX);
}

/** Any process can describe a custom agent, and so pause or resume its run. Only the owning program has `call`. */
export function customAgent(choice: AgentChoice, call?: Agent["call"]): Agent {
  return {
    info: { label: labelOf(choice.name, choice.model), billing: "as the agent reports it", reportsCost: true },
    reportsTokens: true,
    keys: MODEL_KEYS,
    ...UNKNOWN_PROGRAM,
    call: call ?? (() => Promise.reject(notSupplied(choice))),
  };
}

export function notSupplied({ name }: AgentChoice): UsageError {
  return new UsageError(
    `The agent "${name.slice(PREFIX.length)}" is part of the program that started this run.`,
    "Go on from that program, with the library's `resume({ agent })`, or name another agent with --agent.",
  );
}
