// These conditions must hold before a run starts or resumes. Each `refuse…` function throws a `UsageError`.

import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { allAgents, isSameAgent } from "../../core/agent-choice.ts";
import { wantsConfinement } from "../../core/confinement.ts";
import { UsageError } from "../../core/errors.ts";
import { goalOf } from "../../core/pull-requests.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { untrackedPaths } from "../../system/git/default-excludes.ts";
import type { Git } from "../../system/git/git.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { leadingWords } from "../../system/process/shell-syntax.ts";
import { missingProgram } from "../../system/process/which.ts";
import { addedPaths } from "../../system/sandbox/policy.ts";
import type { Choices } from "../settings/choices.ts";
import { refuseObjectivesRivals } from "../settings/objective.ts";
import { ALL_OPTIONS } from "../settings/options.ts";
import { refuseAgentsPick } from "../settings/tracker.ts";

/** A topic says what a precondition is about. Those of `git`, `run` and `sandbox` need a repository. */
export type Topic = "settings" | "git" | "work" | "agent" | "sandbox" | "run" | "checks";

/** Takes one step of the set-up. The one that `ralph doctor` passes lists a refusal and resolves to null. */
export type Attempt = <T>(topic: Topic, step: () => T | Promise<T>) => Promise<T | null>;

export const throwRefusal: Attempt = async (_topic, step) => step();

interface ProposedRun {
  input: Input;
  settings: Settings;
  /** A flag that has no effect is refused, while a key in the settings file is not, so the flags are given apart. */
  flags: Choices;
  /** The choices are the flags, merged over the settings file. A resumed run does not read that file. */
  choices?: Choices;
}

/** Refuses settings that do not go with each other or with the input. */
export async function refuseConflicts(
  { input, settings, flags, choices = flags }: ProposedRun,
  attempt = throwRefusal,
): Promise<void> {
  await attempt("work", () => refuseObjectivesRivals(input, settings, flags));
  await attempt("work", () => refuseAgentsPick(input.tracker, settings));
  await attempt("run", () => refuseInvalidLaneSettings(input, settings));
  await attempt("run", () => refuseIneffectiveFlags(input, settings, flags, choices));
  await attempt("work", () => refuseTimerWithTracker(input, settings));
  await attempt("run", () => refuseInvalidPullSettings(input, settings));
}

function refuseInvalidPullSettings(input: Input, settings: Settings): void {
  const { prPerTask, fromPr, every } = settings;
  const whole = "it is about all of the work, and no branch has that";
  const cases: [applies: unknown, cause: string, fix?: string][] = [
    [
      fromPr && !input.pullRequest,
      "from-pr cannot be set in the settings file.",
      "Pass it to `ralph run` as --from-pr.",
    ],
    [fromPr && !goalOf(settings), "--until open leaves --from-pr nothing to do."],
    [
      !prPerTask && every !== 0 && goalOf(settings),
      "--until cannot go with --every: one pull request would never be finished.",
      "Give each issue its own, with --pr-per-task.",
    ],
    [
      prPerTask && input.endsOnPromise,
      "--pr-per-task needs tasks, and there are none.",
      "Turn the prompt into a task list with `ralph plan`, or use --pr.",
    ],
    [
      prPerTask && hasWorktree({ input, settings }),
      "--pr-per-task cannot go with --parallel, --worktree or --temporal: it changes branch in this folder.",
    ],
    [
      prPerTask && settings.pick === "agent",
      "--pr-per-task cannot go with --pick agent: the branch is made before the agent starts.",
    ],
    [prPerTask && input.goal !== null, `--pr-per-task cannot go with --goal: ${whole}.`],
    [prPerTask && settings.hiddenChecks.length > 0, `--pr-per-task cannot go with --hidden-check: ${whole}.`],
    [
      prPerTask && input.plan?.criteria,
      `--pr-per-task cannot check the plan's list of criteria: ${whole}.`,
      "Use --pr.",
    ],
  ];
  const [, cause, fix = "Leave one of them out."] = cases.find(([applies]) => applies) ?? [];
  if (cause) throw new UsageError(cause, fix);
}

/** No agent is called while a timer waits for issues, so none could choose the wait or work towards a goal. */
function refuseTimerWithTracker({ tracker, goal }: Input, { every }: Settings): void {
  if (!tracker || every === 0) return;
  const cause = "no agent is called while there is no issue";
  if (every === "auto")
    throw new UsageError(`--every auto cannot go with a tracker: ${cause}.`, "Give a time, as in --every 10m.");
  if (goal !== null)
    throw new UsageError(`--goal cannot go with both --every and a tracker: ${cause}.`, "Leave one of them out.");
}

/** These checks would show a typing mistake only at the very end. A path is allowed, since the agent may yet build it. */
export function refuseMistypedCheck(flags: Choices, cwd: string, env: NodeJS.ProcessEnv): void {
  for (const kind of ["hidden", "final"] as const) {
    const programs = (flags[`${kind}-check`] ?? []).map((command) => missingProgram(command, cwd, env));
    const program = programs.find((each) => each && !each.includes("/"));
    if (program)
      throw new UsageError(
        `The ${kind} check's program ${program} was not found.`,
        "Install it, or correct the command.",
      );
  }
}

/** Refuses a run that would be less confined than its flags say. */
export async function checkSandbox({ input, settings, flags }: ProposedRun, env: NodeJS.ProcessEnv): Promise<void> {
  refuseIdleSandboxFlags(settings, flags);
  if (!settings.sandbox && !wantsConfinement(settings)) return;
  const missing = addedPaths(settings, input, env).find((path) => !existsSync(path));
  if (missing) throw new UsageError(`--allow-write names ${missing}, which does not exist.`, "Create it first.");
  if (settings.sandbox)
    await (await import("../../system/sandbox/preflight.ts")).refuseBrokenSandbox(input, settings, env);
}

export function refuseIdleSandboxFlags(settings: Settings, flags: Choices): void {
  if (settings.sandbox || flags["no-sandbox"]) return;
  const idle = flags["allow-host"] ? "host" : flags["allow-write"] && !wantsConfinement(settings) ? "write" : null;
  if (idle) throw new UsageError(`--allow-${idle} does nothing without --sandbox.`, "Add --sandbox, or leave it out.");
}

const INTERPRETER = /^(?:sh|bash|zsh|node|python3?|ruby|perl)$/;

/** Refuses a command whose script a worktree would lack. An ignored script is allowed, since a build may make it. */
export async function refuseUntrackedScripts(input: Input, settings: Settings, git: Git): Promise<void> {
  if (!hasWorktree({ input, settings })) return;
  const commands = [
    ...(settings.checks ?? []),
    ...settings.finalChecks,
    ...settings.hiddenChecks,
    ...[...settings.measures, ...allAgents(settings)].map(({ command }) => command),
    input.objective?.measure.command,
    ...Object.values(settings.hooks),
    settings.setup,
  ];
  // A command runs the script that it gives to an interpreter, or else a program that it names by a path.
  const scripts = commands.flatMap((command) => {
    const [program = "", script = []] = leadingWords(command ?? "");
    return INTERPRETER.test(program) ? script : program.includes("/") ? program : [];
  });
  const isCopied = pathMatcher(settings.copy, input);
  for (const script of scripts.filter((each) => !each.startsWith("/"))) {
    const path = relative(input.root, resolve(input.cwd, script));
    if (path.startsWith("../")) {
      throw new UsageError(
        `${script} is outside the repository, and a worktree is in another folder.`,
        `Name it as ${resolve(input.cwd, script)}.`,
      );
    }
    if (!isCopied(path) && (await untrackedPaths(git)).includes(path) && (await git.ignored([path])).length === 0) {
      throw new UsageError(
        `Git does not track ${script}, so a worktree would not have it.`,
        `Commit it, name it by its full path, or add --copy ${relative(input.cwd, resolve(input.cwd, script))}.`,
      );
    }
  }
}

/** Adds the starting branch to the input. For a worktree, it also makes the task file's path relative. */
export async function placeInput(input: Input, settings: Settings, git: Git): Promise<Input> {
  const parallel = settings.lanes > 1;
  const branch = await currentBranch(git);
  const start = { branch, ...(branch === null && { detached: true as const }) };
  if (!parallel && !settings.worktree) return { ...input, ...start };
  const list = input.tasksFile && realpathSync(resolve(input.cwd, input.tasksFile));
  if (list && relative(input.root, list).startsWith("../")) {
    throw new UsageError(
      `${input.tasksFile} is outside the repository, so a worktree would have no copy of its own.`,
      "Move it into the repository. Git may ignore it there.",
    );
  }
  return { ...input, ...start, parallel, tasksFile: list && relative(input.cwd, list) };
}

function refuseInvalidLaneSettings(input: Input, settings: Settings): void {
  if (!input.parallel) return;
  if (input.endsOnPromise && !input.objective) {
    throw new UsageError(
      "--parallel needs tasks to share out, and there are none.",
      "Turn the prompt into a task list with `ralph plan`, or leave --parallel out.",
    );
  }
  if (settings.pick === "agent")
    throw new UsageError(
      "--pick agent cannot go with --parallel: two agents would pick one task.",
      "Leave one of them out.",
    );
  if (settings.every !== 0 && !input.tracker)
    throw new UsageError(
      "--every cannot go with --parallel, but for a tracker: a tick is one iteration.",
      "Leave one of them out.",
    );
}

/**
 * Refuses a flag that could have no effect. A key in the settings file is not refused, as it may be there for other
 * runs. `choices` holds the flags together with that file.
 */
function refuseIneffectiveFlags(input: Input, settings: Settings, flags: Choices, choices = flags): void {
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
      flags.escalate && escalate && input.objective && input.parallel,
      "--escalate does nothing with --parallel and an objective: each idea gets one attempt, in a new lane.",
      "Leave one of them out.",
    ],
    [
      flags.pick === "agent" && settings.only.length > 0,
      "--pick agent does nothing with --only: the tasks are chosen already.",
      "Leave one of them out.",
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
