import { allAgents, isSameAgent } from "../../core/agent-choice.ts";
import { UsageError } from "../../core/errors.ts";
import type { Input, Settings } from "../../core/settings.ts";
import type { Choices } from "./choices.ts";
import { ALL_OPTIONS } from "./options.ts";

/**
 * Refuses a flag that could have no effect. A key in the settings file is not refused, as it may be there for other
 * runs. `choices` holds the flags together with that file.
 */
export function refuseIneffectiveFlags(input: Input, settings: Settings, flags: Choices, choices = flags): void {
  refuseUnmetNeeds(input, settings, flags, choices);
  const { agent, fallback, escalate, judge, review, maxAttempts } = settings;
  const backedUp = [agent, escalate, judge, review].flatMap((each) => each ?? []);
  const cases: [hasNoEffect: unknown, cause: string, fix: string][] = [
    [
      flags["completion-promise"] && input.goal !== null && input.endsOnPromise,
      "--completion-promise does nothing with --goal: the judge says when the work is done.",
      "Leave one of them out.",
    ],
    [
      flags.escalate && escalate && maxAttempts === 1 && !input.endsOnPromise,
      "--escalate does nothing with --max-attempts 1: no task gets a later attempt.",
      "Allow more attempts, or leave it out.",
    ],
    [
      flags.fallback && fallback && backedUp.every(({ name }) => name === "cmd"),
      "--fallback does nothing for a shell command, which cannot report a usage limit.",
      "Name the agent with --agent, or leave it out.",
    ],
    [
      flags.fallback && fallback && backedUp.every((each) => isSameAgent(each, fallback)),
      "--fallback names the agent itself, which is at its limit too.",
      "Name another agent or model.",
    ],
    [
      flags.permissions === "standard" && allAgents(settings).every(({ name }) => name === "cmd"),
      "--permissions standard cannot hold a shell command to anything.",
      "Use --sandbox, or the command's own flags.",
    ],
  ];
  const found = cases.find(([hasNoEffect]) => hasNoEffect);
  if (found) throw new UsageError(found[1], found[2]);
}

function refuseUnmetNeeds(input: Input, settings: Settings, flags: Choices, choices: Choices): void {
  // What the run began with decides where `Input` records it, as it does for the goal and the lanes.
  const values = new Map<string, unknown>(
    ALL_OPTIONS.map(({ name, field }) => [
      name,
      input[name as keyof Input] ?? (field ? settings[field as keyof Settings] : choices[name]),
    ]),
  );
  const isOn = (name: string): boolean => Boolean(values.get(name)) && values.get(name) !== "none";
  for (const { name, needs } of ALL_OPTIONS) {
    // A flag such as `--judge none` only takes a setting back, and needs nothing.
    if (!needs || !flags[name] || values.get(name) === null || needs.oneOf.some(isOn)) continue;
    throw new UsageError(`--${name} does nothing without --${needs.oneOf.join(" or --")}.`, needs.fix);
  }
}
