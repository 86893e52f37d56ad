import type { Agent } from "../agents/agent.ts";
import { createAgent, defaultAgent } from "../agents/agents.ts";
import { detect } from "../checks/detect.ts";
import { UsageError } from "../core/errors.ts";
import { measureKey } from "../core/measures.ts";
import type { Input, Settings } from "../core/settings.ts";
import { readConfigFile } from "../settings/config-file.ts";
import { findInput } from "../settings/input.ts";
import { applyChoices, defaultSettings } from "../settings/resolve.ts";
import type { Choices } from "../settings/schema.ts";
import type { Plan } from "../tasks/source.ts";
import { Git } from "../workspace/git.ts";
import { refuseUnfinishedOperation } from "../workspace/repository.ts";

export interface Request {
  root: string;
  cwd: string;
  promptText: string | null;
  flags: Choices;
}

/** Everything about a run that is known before it starts. */
export interface Setup {
  input: Input;
  settings: Settings;
  agent: Agent;
  plan: Plan | null;
  checks: string[];
}

/** Reads the settings and the input, and refuses what cannot work. It changes nothing. */
export async function setUp({ root, cwd, promptText, flags }: Request, env: NodeJS.ProcessEnv): Promise<Setup> {
  const file = readConfigFile(cwd);
  const settings = [file, flags].reduce(applyChoices, defaultSettings(defaultAgent(env)));
  const { input, plan } = await findInput({ root, cwd, promptText, choices: { ...file, ...flags } });
  if (flags.judge && input.goal === null) {
    throw new UsageError(
      "--judge does nothing without --goal.",
      "Add --goal, or use --review to have each change read.",
    );
  }
  const agent = createAgent(settings, env);
  await refuseUnfinishedOperation(new Git(root, env));
  await checkSandbox({ input, settings, flags }, env);
  return {
    input,
    settings,
    agent,
    plan,
    checks: [...(settings.checks ?? detect(cwd).checks), ...settings.measures.map(measureKey)],
  };
}

/** Refuses a run that would be less confined than its flags say. */
export async function checkSandbox(
  { input, settings, flags }: { input: Input; settings: Settings; flags: Choices },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  if (settings.sandbox) {
    const { refuseBrokenSandbox } = await import("../process/sandbox/preflight.ts");
    return refuseBrokenSandbox(input, settings, env);
  }
  const idle = (["allow-host", "allow-write"] as const).find((name) => flags[name]);
  if (idle) throw new UsageError(`--${idle} does nothing without --sandbox.`, "Add --sandbox, or leave it out.");
}
