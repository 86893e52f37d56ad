import { stringify } from "smol-toml";
import { agentName } from "../../core/agent-choice.ts";
import type { Settings } from "../../core/settings.ts";
import { costCap } from "../../core/spend.ts";
import { duration } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { OPTIONS, type OptionName } from "../../engine/settings/options.ts";

const HEADER = `## Ralph's settings. The keys are the flags in \`ralph run --help\`, and a flag wins.
## To use a line, take away its first "#". The agent and the checks are detected until you set them.`;

interface ConfigRequest {
  /** The agent flags that were given. Only these are written uncommented. */
  chosen: Choices;
  settings: Settings;
  /** Whether every agent reports its cost. If one does not, a run would refuse `max-cost`. */
  reportsCost: boolean;
  checks: string[];
}

/** Writes the starter settings file. Any of its commented lines is valid once uncommented, alone or with the others. */
export function configText({ chosen, settings, reportsCost, checks }: ConfigRequest): string {
  const suggestions: Partial<Record<OptionName, unknown>>[] = [
    {
      ...(!chosen["agent-cmd"] && { agent: agentName(settings.agent) }),
      permissions: settings.permissions,
      allow: ["docker compose"],
      sandbox: true,
    },
    {
      check: checks.length > 0 ? checks : ["make test"],
      protect: [".github/**"],
      "on-fail": settings.onFail,
      "max-attempts": settings.maxAttempts,
    },
    { approve: "first", notify: ["desktop"], parallel: settings.lanes },
    {
      "max-iterations": settings.maxIterations,
      ...(reportsCost && { "max-cost": costCap(null, false) }),
      "max-time": duration(settings.maxTimeMs),
      timeout: duration(settings.timeoutMs),
      "check-timeout": duration(settings.checkTimeoutMs),
    },
  ];
  const commented = suggestions.map((group) =>
    Object.entries(group)
      .filter(([name]) => !(name in chosen))
      .map(([name, value]) => `# ${setting(name, value).padEnd(30)} # ${OPTIONS[name as OptionName].help}`),
  );
  const active = Object.entries(chosen).map(([name, value]) => setting(name, value));
  const blocks = [[HEADER], active, ...commented].filter((lines) => lines.length > 0);
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function setting(name: string, value: unknown): string {
  return stringify({ [name]: value }).trimEnd();
}
