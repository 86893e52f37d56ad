import { agentName, allAgents } from "../../core/agent-choice.ts";
import { confinesAgents, confinesChecks, isNamed } from "../../core/confinement.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";

/** Describes what is confined, or why nothing is and what would change that. */
export function describeSandbox(settings: Settings, { temporal }: Pick<Input, "temporal">): string[] {
  const { sandbox, confine, unconfinedBecause, agent, allowHosts, allowWrite } = settings;
  const writes = (own: string): string => `writes only to ${["the project", own, ...allowWrite].join(", ")}`;
  if (sandbox) {
    const api = agent.command === null ? ["the model's API"] : [];
    return [
      writes("its own cache and temporary folders"),
      `reaches only ${[...api, "the package registries", ...allowHosts].join(", ")}`,
    ];
  }
  if (!confine) return ["off, so the agent is not confined"];
  if (unconfinedBecause) return [`not confined: ${unconfinedBecause}`];
  if (!confinesAgents(settings)) {
    return agent.command === null
      ? ["not confined: the agent runs in this process"]
      : ["not confined: Ralph cannot know where a command keeps its state. --sandbox would confine it"];
  }
  const others = allAgents(settings).flatMap((each) => (isNamed(each) ? [] : oneLine(agentName(each), 60)));
  const unconfined = [...new Set(others), ...(confinesChecks(settings) ? [] : ["the checks"])];
  return [
    `confined${temporal ? ", on each worker that can do it" : ""}: ${writes("temporary folders, caches, the agent's own state")}`,
    "cannot read credential stores such as ~/.ssh, or Ralph's records",
    ...(unconfined.length > 0 ? [`not confined: ${unconfined.join(", ")}`] : []),
  ];
}
