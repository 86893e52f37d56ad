import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { PROGRAMS, refuseMissingAgent } from "../../agents/agents.ts";
import { customName } from "../../agents/custom.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import type { Settings } from "../../core/settings.ts";
import { reviewerOf } from "../../core/standard-gates.ts";
import { type Choices, settingsFrom } from "../../engine/settings/choices.ts";
import { CONFIG_FILE, readConfigFile } from "../../engine/settings/config-file.ts";
import { ALL_OPTIONS } from "../../engine/settings/options.ts";
import type { Git } from "../../system/git/git.ts";
import { which } from "../../system/process/which.ts";
import { type Branch, fileAt } from "./branch.ts";
import { appliesToVerify } from "./options.ts";

/** Where no agent is to review by default, the run has this one, which no program stands behind. */
const NO_AGENT = { name: customName("branch"), model: null, command: null };

/**
 * Reads the settings file at the tip of the base. A branch can neither edit that one, nor pick an older one by where it
 * starts from.
 */
export async function readBaseChoices(git: Git, cwd: string, { base }: Branch, temporary: string): Promise<Choices> {
  const text = await fileAt(git, base.commit, join(relative(git.root, cwd), CONFIG_FILE));
  writeFileSync(join(temporary, CONFIG_FILE), text ?? "");
  const kept = ["measure", "tasks", ...ALL_OPTIONS.filter(appliesToVerify).map(({ name }) => name)];
  return Object.fromEntries(Object.entries(readConfigFile(temporary)).filter(([name]) => kept.includes(name)));
}

/** An agent reviews only if the user has named it. The `notes` say so if one that the file names is not installed. */
export function chooseSettings(
  { file, flags }: { file: Choices; flags: Choices },
  cwd: string,
  env: NodeJS.ProcessEnv,
): { settings: Settings; notes: string[] } {
  const settings = settingsFrom(defaultSettings(NO_AGENT.name), file, flags);
  const withoutAgent = { ...settings, agent: NO_AGENT };
  const reviewer = reviewerOf(settings);
  if (!reviewer) return { settings: withoutAgent, notes: [] };
  const { agent, isDefault } = reviewer;
  if (isDefault && !flags.agent && PROGRAMS.includes(agent.name) && !which(agent.name, env))
    return { settings: withoutAgent, notes: [`There is no review, because ${agent.name} is not on PATH.`] };
  refuseMissingAgent({ ...settings, agent }, cwd, env);
  return { settings: isDefault ? settings : withoutAgent, notes: [] };
}

export function withCommandsRelocated(settings: Settings, relocate: (command: string) => string): Settings {
  const { checks, finalChecks, hiddenChecks, measures } = settings;
  return {
    ...settings,
    checks: checks?.map(relocate) ?? null,
    finalChecks: finalChecks.map(relocate),
    hiddenChecks: hiddenChecks.map(relocate),
    measures: measures.map((measure) => ({ ...measure, command: relocate(measure.command) })),
  };
}
