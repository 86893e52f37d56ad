import { existsSync } from "node:fs";
import type { Agent } from "../../agents/agent.ts";
import { createAgent, defaultAgent } from "../../agents/agents.ts";
import { wantsConfinement } from "../../core/confinement.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import { UsageError } from "../../core/errors.ts";
import { measureKey } from "../../core/measures.ts";
import { allAgents } from "../../core/roster.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { detect } from "../../gates/checks/detect.ts";
import { findSecrets, type Secrets } from "../../services/notify/secrets.ts";
import { previewIssues } from "../../services/preview-issues.ts";
import { type Destination, findDestination } from "../../services/publish/destination.ts";
import { Git } from "../../system/git/git.ts";
import { refuseOldGit } from "../../system/git/git-version.ts";
import { refuseUnfinishedOperation } from "../../system/git/unfinished.ts";
import { type RetryPolicy, retryUntil } from "../../system/http/http.ts";
import { missingProgram } from "../../system/process/which.ts";
import { addedPaths } from "../../system/sandbox/policy.ts";
import type { Plan } from "../../tasks/source.ts";
import { placeInput, refuseUnfitLanes } from "../lanes/preconditions.ts";
import { readConfigFile } from "../settings/config-file.ts";
import { refuseIdleFlags } from "../settings/idle-flags.ts";
import { findInput } from "../settings/input.ts";
import { applyChoices } from "../settings/resolve.ts";
import type { Choices } from "../settings/schema.ts";
import { chooseTracker, mergeChoices, refuseAgentsPick } from "../settings/tracker.ts";
import { tryConfinement } from "./confining.ts";
import type { Custom } from "./custom.ts";
import { refuseLackingScripts } from "./lacking-scripts.ts";

export interface Request {
  root: string;
  cwd: string;
  promptText: string | null;
  flags: Choices;
  /** Other machines do the work, so what this one lacks is no obstacle. */
  isForWorkers?: boolean;
  /** No agent may be started, not even to see whether it can be confined. */
  isDry?: boolean;
  /** The driver knows already that it cannot confine the agent. */
  unconfinedBecause?: string;
  custom?: Custom;
}

/** Everything about a run that is known before it starts. */
export interface Setup {
  input: Input;
  settings: Settings;
  agent: Agent;
  plan: Plan | null;
  checks: string[];
  /** Null when nothing is pushed. */
  destination: Destination | null;
  secrets: Secrets;
}

/** Reads the settings and the input, and refuses what cannot work. It changes nothing. */
export async function setUp(
  { root, cwd, promptText, flags, isForWorkers, isDry, unconfinedBecause, custom }: Request,
  env: NodeJS.ProcessEnv,
  patience: RetryPolicy = retryUntil(),
): Promise<Setup> {
  const git = new Git(root, env);
  const file = readConfigFile(cwd);
  const settings = [file, flags].reduce(applyChoices, defaultSettings(defaultAgent(env)));
  await refuseOldGit(git, settings.lanes > 1 ? "--parallel" : isForWorkers ? "Temporal" : "Ralph");
  const choices = mergeChoices(file, flags);
  const secrets = findSecrets(settings, flags.notify ?? file.notify, env);
  const tracker = (await chooseTracker(choices, git)) ?? custom?.tracker?.choice ?? null;
  refuseAgentsPick(tracker, settings);
  const { input: found, plan: filed } = await findInput({ root, cwd, promptText, choices, tracker });
  const input = await placeInput(found, settings, git);
  refuseUnfitLanes(input, settings);
  refuseIdleFlags(input, settings, flags, choices);
  refuseUnfitTimer(input, settings);
  if (!isForWorkers) refuseMistypedCheck(flags, cwd, env);
  for (const other of allAgents(settings)) createAgent({ ...settings, agent: other }, env);
  const agent = createAgent(settings, env);
  await refuseUnfinishedOperation(git);
  if (isForWorkers) refuseIdleSandboxFlags(settings, flags);
  else await checkSandbox({ input, settings, flags }, env);
  await refuseLackingScripts(input, settings, git);

  const destination = settings.push || settings.pullRequest ? await findDestination(git, settings, choices.repo) : null;
  if (destination?.pullRequest) {
    const { GitHub } = await import("../../services/github/api.ts");
    await (await GitHub.connect(git, destination.pullRequest.repo, patience)).repository();
  }
  const plan = tracker ? await previewIssues(tracker, git, patience, custom?.tracker?.open(patience)) : filed;
  const checks = [...(settings.checks ?? detect(cwd).checks), ...settings.measures.map(measureKey)];
  const tried =
    isForWorkers || unconfinedBecause
      ? { ...settings, unconfinedBecause: unconfinedBecause ?? null }
      : await tryConfinement({ input, settings, env, stop: patience.stop, isDry });
  return { input, settings: tried, agent, plan, checks, destination, secrets };
}

/** While a timer waits for issues, no agent is called: none could choose the wait, or work towards a goal. */
export function refuseUnfitTimer({ tracker, goal }: Input, { every }: Settings): void {
  if (!tracker || every === 0) return;
  const cause = "no agent is called while there is no issue";
  if (every === "auto")
    throw new UsageError(`--every auto cannot go with a tracker: ${cause}.`, "Give a time, as in --every 10m.");
  if (goal !== null)
    throw new UsageError(`--goal cannot go with both --every and a tracker: ${cause}.`, "Leave one of them out.");
}

/** Nothing else would tell before the very end. A path may name something that the agent has yet to build. */
export function refuseMistypedCheck(flags: Choices, cwd: string, env: NodeJS.ProcessEnv): void {
  for (const command of flags["hidden-check"] ?? []) {
    const program = missingProgram(command, cwd, env);
    if (program && !program.includes("/"))
      throw new UsageError(
        `The hidden check's program ${program} was not found.`,
        "Install it, or correct the command.",
      );
  }
}

/** Refuses a run that would be less confined than its flags say. */
export async function checkSandbox(
  { input, settings, flags }: { input: Input; settings: Settings; flags: Choices },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  refuseIdleSandboxFlags(settings, flags);
  if (!settings.sandbox && !wantsConfinement(settings)) return;
  const missing = addedPaths(settings, input, env).find((path) => !existsSync(path));
  if (missing) throw new UsageError(`--allow-write names ${missing}, which does not exist.`, "Create it first.");
  if (settings.sandbox)
    await (await import("../../system/sandbox/preflight.ts")).refuseBrokenSandbox(input, settings, env);
}

function refuseIdleSandboxFlags(settings: Settings, flags: Choices): void {
  if (settings.sandbox || flags["no-sandbox"]) return;
  const idle = flags["allow-host"] ? "host" : flags["allow-write"] && !wantsConfinement(settings) ? "write" : null;
  if (idle) throw new UsageError(`--allow-${idle} does nothing without --sandbox.`, "Add --sandbox, or leave it out.");
}
