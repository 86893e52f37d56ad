import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent, defaultAgent, refuseMissingAgent } from "../../agents/agents.ts";
import { allAgents } from "../../core/agent-choice.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import { UsageError } from "../../core/errors.ts";
import { isHomeFolder } from "../../engine/session/new-repository.ts";
import { type Choices, settingsFrom } from "../../engine/settings/choices.ts";
import { CONFIG_FILE, readConfigFile } from "../../engine/settings/config-file.ts";
import { PROCESS_FILE, PROMPT_FILES, RULES_FILES, TASK_FILES } from "../../engine/settings/input.ts";
import { type Detected, detectAtStart } from "../../gates/stacks/detect.ts";
import { findFiles } from "../../system/files/paths.ts";
import { Git } from "../../system/git/git.ts";
import { findRootIfAny } from "../../system/git/repository.ts";
import { findPlan } from "../../tasks/find-plans.ts";
import { configText, rulesText, TASK_LIST, WAY_OF_WORKING } from "./starters.ts";
import type { Template } from "./templates.ts";

interface InitOptions {
  chosen: Choices;
  template: Template | null;
}

/** A scaffold describes what `ralph init` found, and what it would write. */
export interface Scaffold extends Pick<Detected, "stacks" | "checks">, InitOptions {
  cwd: string;
  /** The root is null if a repository must be created. */
  root: string | null;
  agent: string;
  hasAgent: boolean;
  missing: { name: string; text: string }[];
  kept: string[];
  /** This is true if the project already has a prompt or a source of tasks. */
  hasInput: boolean;
  warnings: string[];
}

/** Works out which starter files are missing. It changes nothing. */
export async function draftScaffold(cwd: string, options: InitOptions, env: NodeJS.ProcessEnv): Promise<Scaffold> {
  const { chosen, template } = options;
  const root = await findRootIfAny(cwd, env);
  if (root === null) refuseHomeFolder(cwd, env);
  const warnings: string[] = [];
  const orWarn = <T>(work: () => T): T | null => {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      warnings.push(`${error.message} ${error.fix}`);
      return null;
    }
  };

  const file = orWarn(() => readConfigFile(cwd)) ?? {};
  const settings = settingsFrom(defaultSettings(defaultAgent(env)), file, chosen);
  const reportsCost = allAgents(settings)
    .map((agent) => createAgent({ ...settings, agent }, env))
    .every((agent) => agent.info.reportsCost);
  const { info, loadsRules } = createAgent(settings, env);
  const hasAgent = orWarn(() => refuseMissingAgent(settings, cwd, env)) !== null;
  const { stacks, checks: detected } = detectAtStart(cwd);
  const checks = settings.checks ?? detected;

  const prompts = file["prompt-file"] ? [file["prompt-file"]] : findFiles(cwd, PROMPT_FILES);
  const lists = file.tasks ? [`tasks = "${file.tasks}"`] : findFiles(cwd, TASK_FILES);
  // The search throws where there are several plans.
  const hasPlan = await findPlan(cwd).then(Boolean, () => true);
  const configs = findFiles(cwd, [CONFIG_FILE]);
  // A run points the agent to rules that it does not load itself, so a second file would only compete with them.
  const rules = findFiles(cwd, [...new Set([...loadsRules, ...RULES_FILES])]);
  const starterFiles = [
    { found: rules, name: loadsRules[0] ?? "AGENTS.md", text: rulesText(checks) },
    { found: findFiles(cwd, [PROCESS_FILE]), name: PROCESS_FILE, text: WAY_OF_WORKING },
    { found: lists, name: "milestone-steps.md", text: TASK_LIST },
    { found: configs, name: CONFIG_FILE, text: configText({ chosen, settings, reportsCost, checks }) },
    ...(template ? [{ found: prompts, name: "PROMPT.md", text: template.prompt }] : []),
  ];

  if (template && prompts[0]) warnings.push(`The template is not written, because the prompt is ${prompts[0]}.`);
  const unsaved = Object.entries(chosen).filter(([name, value]) => `${file[name as keyof Choices]}` !== `${value}`);
  if (configs[0] && unsaved.length > 0)
    warnings.push(`${configs[0]} is kept as it is. Set ${unsaved.map(([name]) => name).join(", ")} there yourself.`);
  return {
    ...options,
    cwd,
    root,
    stacks,
    checks,
    agent: info.label,
    hasAgent,
    missing: starterFiles.filter(({ found }) => found.length === 0),
    kept: starterFiles.flatMap(({ found }) => found),
    hasInput: hasPlan || prompts.length + lists.length > 0,
    warnings,
  };
}

function refuseHomeFolder(cwd: string, env: NodeJS.ProcessEnv): void {
  if (isHomeFolder(cwd, env)) {
    throw new UsageError(
      `${cwd} is your home folder, and would become a git repository.`,
      "Go to your project's folder, or make one: mkdir my-project && cd my-project",
    );
  }
}

export function isComplete({ root, missing }: Scaffold): boolean {
  return root !== null && missing.length === 0;
}

/** Resolves to the names of those new files that git ignores. */
export async function writeScaffold({ cwd, root, missing }: Scaffold, env: NodeJS.ProcessEnv): Promise<string[]> {
  const git = new Git(cwd, env);
  if (root === null) await git.run(["init", "--quiet"]);
  for (const { name, text } of missing) writeFileSync(join(cwd, name), text, { flag: "wx" });
  return git.ignored(missing.map(({ name }) => name));
}
