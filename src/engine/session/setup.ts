// The set-up reads the settings and the project, and refuses what cannot work. It changes nothing.

import type { Agent } from "../../agents/agent.ts";
import { createAgent, defaultAgent } from "../../agents/agents.ts";
import { allAgents } from "../../core/agent-choice.ts";
import type { LeftOutCheck } from "../../core/checks.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import { goalOf } from "../../core/pull-requests.ts";
import { chooseChecks, type Input, type Settings } from "../../core/settings.ts";
import { refuseImpossibleChoice, withChoice } from "../../core/task-choice.ts";
import { type Detected, detectAtStart } from "../../gates/stacks/detect.ts";
import { lacking } from "../../gates/stacks/missing-tools.ts";
import { openForge, refuseOtherForgesIssues } from "../../services/forges.ts";
import { findSecrets, type Secrets } from "../../services/notify/secrets.ts";
import { previewIssues } from "../../services/preview-issues.ts";
import { type Destination, findDestination, localBranchOf } from "../../services/publish/destination.ts";
import { Git } from "../../system/git/git.ts";
import { refuseOldGit } from "../../system/git/repository.ts";
import { refuseUnfinishedOperation } from "../../system/git/unfinished.ts";
import { type RetryPolicy, retryUntil } from "../../system/http/http.ts";
import type { Plan } from "../../tasks/source.ts";
import { findPull, refuseForksBranch, refuseStrangersCode, type TakenPull } from "../pull-requests/from-pr.ts";
import { refuseBlanks } from "../settings/blanks.ts";
import { type Choices, settingsFrom } from "../settings/choices.ts";
import { readConfigFile } from "../settings/config-file.ts";
import { findInput } from "../settings/input.ts";
import { refuseUnbounded } from "../settings/measures.ts";
import { withObjective } from "../settings/objective.ts";
import { chooseTracker, mergeChoices } from "../settings/tracker.ts";
import { tryConfinement } from "./confinement-trial.ts";
import {
  checkSandbox,
  placeInput,
  refuseConflicts,
  refuseIdleSandboxFlags,
  refuseMistypedCheck,
  refuseUntrackedScripts,
  throwRefusal,
} from "./preconditions.ts";
import type { Custom } from "./session.ts";

export interface Request extends Pick<Input, "root" | "cwd" | "promptText"> {
  flags: Choices;
  /** Other machines do the work, so what this one lacks is no obstacle. */
  isForWorkers?: boolean;
  /** A dry run starts no agent, not even to see whether it can be confined. */
  isDry?: boolean;
  /** The folder was empty, and the repository was made for this run. */
  isNewRepository?: boolean;
  /** A driver gives the reason here if it already knows that it cannot confine the agent. */
  unconfinedBecause?: string | undefined;
  custom?: Custom;
  /** This is the pull request that `--from-pr` names. */
  pull?: TakenPull | undefined;
}

export interface Configured extends Request {
  git: Git;
  /** The choices are the flags, merged over the settings file. */
  choices: Choices;
  settings: Settings;
}

/** A set-up has everything about a run that is known before it starts. */
export interface Setup {
  input: Input;
  settings: Settings;
  agent: Agent;
  plan: Plan | null;
  checks: string[];
  /** This is null if the checks are named. */
  detected: Detected | null;
  /** These are among the checks, and this machine cannot run them. */
  leftOut: LeftOutCheck[];
  /** The destination is null unless the work is pushed. */
  destination: Destination | null;
  secrets: Secrets;
}

/** `hasWork` is false if the prompt or the tasks were refused, and the set-up went on without them. */
export type Project = Omit<Setup, "agent"> & { hasWork: boolean };

/** Sets a run up, and throws the first refusal. `ralph doctor` takes the same two steps, and lists every refusal. */
export async function setUp(request: Request, env: NodeJS.ProcessEnv, retry = retryUntil()): Promise<Setup> {
  const number = request.flags["from-pr"];
  const pull = number ? await findPull(new Git(request.root, env), { ...request, number }, retry) : undefined;
  const configured = await readSettings({ ...request, pull }, env);
  return { ...(await readProject(configured, retry)), agent: createAgent(configured.settings, env) };
}

/** Reads the settings, and checks the preconditions that do not depend on the work. `ralph plan` starts here too. */
export async function readSettings(
  request: Request,
  env: NodeJS.ProcessEnv,
  attempt = throwRefusal,
): Promise<Configured> {
  const { root, cwd, flags, isForWorkers } = request;
  const git = new Git(root, env);
  const file = request.pull?.file ?? (await attempt("settings", () => readConfigFile(cwd))) ?? {};
  const settings = settingsFrom(defaultSettings(defaultAgent(env)), file, flags);
  const objective = flags.minimize ?? flags.maximize ?? file.minimize ?? file.maximize;
  await attempt("settings", () => refuseUnbounded(file.measure ?? [], objective));
  await attempt("git", () =>
    refuseOldGit(
      git,
      settings.lanes > 1
        ? "--parallel"
        : goalOf(settings) || settings.prPerTask
          ? "--until"
          : isForWorkers
            ? "Temporal"
            : "Ralph",
    ),
  );
  await attempt("git", () => refuseUnfinishedOperation(git));
  if (!request.pull) await attempt("git", () => refuseForksBranch(git));
  if (!isForWorkers) await attempt("checks", () => refuseMistypedCheck(flags, cwd, env));
  return { ...request, git, choices: mergeChoices(file, flags), settings };
}

/** Finds the work, and checks that the agents, the sandbox and the remote can serve it. */
export async function readProject(
  configured: Configured,
  retry: RetryPolicy,
  attempt = throwRefusal,
): Promise<Project> {
  const { cwd, flags, choices, settings, git, custom, isForWorkers, isDry, unconfinedBecause, pull } = configured;
  const { env } = git;
  const secrets = await attempt("run", () => findSecrets(settings, choices.notify, env));
  if (!pull) await attempt("work", () => refuseBlanks(configured));
  const work = await attempt("work", async () => {
    if (pull) return { input: await inputOfPull(configured, pull), plan: null };
    const tracker = (await chooseTracker(choices, git)) ?? custom?.tracker?.choice ?? null;
    const found = await findInput({ ...configured, tracker });
    return { ...found, input: await withObjective(found.input, configured) };
  });
  const found = work?.input ?? (await inputWithoutWork(configured));
  const placed = (await attempt("run", () => placeInput(found, settings, git))) ?? found;
  const { detached: _, ...onBranch } = placed;
  const input = pull && !settings.worktree ? { ...onBranch, branch: localBranchOf(pull.destination) } : placed;
  if (work) await refuseConflicts({ ...configured, input }, attempt);

  const agents = await attempt("agent", () =>
    allAgents(settings).map((agent) => createAgent({ ...settings, agent }, env)),
  );
  await attempt("sandbox", () =>
    isForWorkers ? refuseIdleSandboxFlags(settings, flags) : checkSandbox({ input, settings, flags }, env),
  );
  if (!isForWorkers)
    await attempt("checks", () => refuseMistypedCheck({ "final-check": settings.finalChecks }, cwd, env));
  await attempt("run", () => refuseUntrackedScripts(input, settings, git));

  const destination = pull?.destination ?? (await attempt("run", () => verifyDestination(configured, retry)));
  const { tracker } = input;
  const listed = tracker
    ? await attempt("run", () => previewIssues(tracker, git, retry, custom?.tracker?.open(retry)))
    : (work?.plan ?? null);
  if (work) await attempt("work", () => refuseImpossibleChoice(listed?.tasks ?? [], settings.only));
  const plan = listed && { ...listed, tasks: withChoice(listed.tasks, settings.only) };
  const detected = settings.checks ? null : detectAtStart(cwd);
  const checks = chooseChecks({ input, settings }, detected?.checks ?? []);
  const toRunHere = isForWorkers ? [] : (detected?.found.filter(({ command }) => checks.includes(command)) ?? []);
  const leftOut = toRunHere.flatMap((check) => lacking(check, env) ?? []);
  const obstacle = agents ? unconfinedBecause : "the agent cannot run with these settings";
  const tried =
    isForWorkers || obstacle
      ? { ...settings, unconfinedBecause: obstacle ?? null }
      : await tryConfinement({ input, settings, env, stop: retry.stop, isDry });
  return {
    input,
    settings: tried,
    plan,
    checks,
    detected,
    leftOut,
    destination,
    secrets: secrets ?? {},
    hasWork: work !== null,
  };
}

/** Describes the project's folders and instruction files, for a command that has no prompt and no tasks to read. */
export async function inputWithoutWork({ root, cwd }: Pick<Request, "root" | "cwd">): Promise<Input> {
  return (await findInput({ root, cwd, promptText: "Any work", choices: {}, tracker: null })).input;
}

async function inputOfPull(configured: Configured, { head, isStrangers }: TakenPull): Promise<Input> {
  const pullRequest = { head, isStrangers };
  const input = { ...(await inputWithoutWork(configured)), promptText: null, endsOnPromise: false, pullRequest };
  refuseStrangersCode(input, configured.settings, configured.flags["from-anyone"] === true);
  return input;
}

/** Finds where the work is to be pushed. For a pull request it also asks the forge, so that a bad token shows now. */
async function verifyDestination(
  { git, settings, choices }: Configured,
  retry: RetryPolicy,
): Promise<Destination | null> {
  const destination = settings.push || settings.pullRequest ? await findDestination(git, settings, choices.repo) : null;
  if (destination?.pullRequest) {
    await refuseOtherForgesIssues(git, choices.tasks);
    await (await openForge(git, destination.pullRequest.repo, retry)).defaultBranch();
  }
  return destination;
}
