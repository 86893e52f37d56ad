import { UsageError } from "../../core/errors.ts";
import { allAgents, isSameAgent } from "../../core/roster.ts";
import type { Input, Settings } from "../../core/settings.ts";
import type { Choices } from "./schema.ts";

/** Refuses a flag that could have no effect. A key in the file may be there for other runs, and is let be. */
export function refuseIdleFlags(input: Input, settings: Settings, flags: Choices): void {
  const { agent, fallback, escalate, judge, review, maxAttempts } = settings;
  const backedUp = [agent, escalate, judge, review].flatMap((each) => each ?? []);
  const cases: [isIdle: unknown, cause: string, fix: string][] = [
    [
      flags.judge && judge && input.goal === null,
      "--judge does nothing without --goal.",
      "Add --goal, or use --review to have each change read.",
    ],
    [
      flags["completion-promise"] && input.goal !== null && input.endsOnPromise,
      "--completion-promise does nothing with --goal: the judge says when the work is done.",
      "Leave one of them out.",
    ],
    [
      flags["escalate-after"] && !escalate,
      "--escalate-after does nothing without --escalate.",
      "Name the stronger agent, or leave it out.",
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
  const idle = cases.find(([isIdle]) => isIdle);
  if (idle) throw new UsageError(idle[1], idle[2]);
}
