import { UsageError } from "../core/errors.ts";
import type { AgentChoice } from "../core/settings.ts";
import { type Agent, labelOf } from "./agent.ts";
import { MODEL_KEYS } from "./environment.ts";

const PREFIX = "custom/";

/** How the settings name an agent that a program gave to the library. */
export function customName(name: string): string {
  return PREFIX + name;
}

export function isCustom({ name }: AgentChoice): boolean {
  return name.startsWith(PREFIX);
}

/** Any process can describe such an agent, and so pause or resume its live run. Only its program has the `call`. */
export function customAgent(choice: AgentChoice, call?: Agent["call"]): Agent {
  return {
    info: { label: labelOf(choice.name, choice.model), billing: "as the agent reports it", reportsCost: true },
    reportsTokens: true,
    loadsRules: [],
    smallModel: null,
    keys: MODEL_KEYS,
    needs: { hosts: [], folders: [], logins: [] },
    call: call ?? (() => Promise.reject(notSupplied(choice))),
  };
}

export function notSupplied({ name }: AgentChoice): UsageError {
  return new UsageError(
    `The agent "${name.slice(PREFIX.length)}" is part of the program that started this run.`,
    "Go on from that program, with the library's `resume({ agent })`, or name another agent with --agent.",
  );
}
