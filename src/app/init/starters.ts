import { stringify } from "smol-toml";
import { agentName } from "../../core/agent-choice.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import type { Settings } from "../../core/settings.ts";
import { costCap } from "../../core/spend.ts";
import { duration } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { OPTIONS, type OptionName } from "../../engine/settings/options.ts";

/** This text goes into every prompt, with or without a task, so it names no signal and no file. */
export const WAY_OF_WORKING = `# Way of working

- **One task.** Do the task that you are given. If there is none, do the one most important step that is left. Mention
  other work that you notice, and leave it.
- **Look first.** Search the code before you decide that something is missing, and follow the patterns that are there.
- **Tests first.** For new behaviour or a fix, write the test, see it fail for the right reason, then make it pass. Run
  the checks before you finish.
- **No placeholders.** No stub, no note to do it later, and no result that is written in to satisfy a test.
- **When you are stuck,** read the whole error, and try a different approach instead of the same one again. After three,
  signal that you are blocked: say what you tried, how it failed, and what would help.
- **When only a person can decide,** signal a question, with the options and the one that you would choose. Decide small
  things yourself, and say what you chose.
`;

/** `isBlankList` must find this text blank, or a run would take it for a plan. */
export const TASK_LIST = `# Milestone steps

<!--
Have an agent fill this list with \`ralph plan "IDEA"\`, or write tasks below this comment, in this form:

- [ ] T2 Reject a wrong password
  - POST /login answers 401, and sets no cookie.
  - depends: T1
  - check: npm test -- login
-->
`;

const CONFIG_HEADER = `## Ralph's settings. The keys are the flags in \`ralph run --help\`, and a flag wins.
## To use a line, take away its first "#". The agent and the checks are detected until you set them.`;

interface ConfigRequest {
  /** The agent flags that the user gave are the only settings written uncommented. */
  chosen: Choices;
  settings: Settings;
  /** A run refuses `max-cost` unless every agent reports its cost, so it is suggested only then. */
  reportsCost: boolean;
  checks: string[];
}

export function rulesText(checks: string[]): string {
  const commands = checks.map((check) => `- ${code(check)}`).join("\n");
  return `${paragraphs(
    "# Rules for this project",
    "## Checks",
    checks.length > 0
      ? paragraphs("These must pass before work is done:", commands)
      : "Tests must run with the usual command of the project's language, and pass before work is done.",
    "## Rules",
    [
      "- Match the names, the layout and the style of the code that is there.",
      "- Prefer a dependency that the project already has to a new one.",
      "- Keep secrets, dependencies and build output out of git.",
      "- When behaviour changes, change its documentation with it.",
    ].join("\n"),
  )}\n`;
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
  const blocks = [[CONFIG_HEADER], active, ...commented].filter((lines) => lines.length > 0);
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function setting(name: string, value: unknown): string {
  return stringify({ [name]: value }).trimEnd();
}
