import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { UsageError } from "../../core/errors.ts";
import { deliversWork, hasWorktree } from "../../core/run-branch.ts";
import type { Input, Settings } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { requireForgeLogin } from "../../services/forges.ts";
import { refuseOtherBranch } from "../../services/publish/destination.ts";
import { openTracker } from "../../services/trackers.ts";
import type { StoredRun } from "../../store/runs.ts";
import { Git } from "../../system/git/git.ts";
import { refuseOldGit } from "../../system/git/repository.ts";
import { workingFolder } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import { refuseStrangersCode } from "../pull-requests/from-pr.ts";
import type { Choices } from "../settings/choices.ts";
import { refuseUnsoundCheckout } from "../work/sound-git.ts";
import { checkSandbox, refuseConflicts, refuseMistypedCheck } from "./preconditions.ts";

/** Refuses to go on with a run that could not work with these settings. It changes nothing. */
export async function refuseImpossibleResume(
  { state, folder, holder }: StoredRun,
  { settings, flags }: { settings: Settings; flags: Choices },
  env: NodeJS.ProcessEnv,
): Promise<void> {
  const { input } = state;
  if (holder && state.agent.conversation && state.phase === "running") {
    throw new UsageError(
      `Run ${state.runId} is going on inside Claude Code.`,
      "Stop it first, with `ralph cancel`, or with `ralph pause` once its iteration is over.",
    );
  }
  const git = new Git(input.root, env);
  await refuseOldGit(git, input.temporal ? "Temporal" : input.parallel ? "--parallel" : "Ralph");
  // A running process checks its own checkout.
  if (!holder || state.phase !== "running") await refuseUnsoundCheckout(state, env);
  if (settings.lanes > 1 && !input.parallel)
    throw new UsageError(
      `Run ${state.runId} began with one lane, and cannot gain more.`,
      `Start a new run: ralph run --parallel ${settings.lanes}`,
    );
  await refuseConflicts({ input, settings, flags });
  // On Temporal, each worker checks the rest for itself.
  if (input.temporal) return;
  refuseMistypedCheck(flags, input.cwd, env);
  refuseStrangersCode(input, settings);
  if ((settings.push || settings.pullRequest) && !hasWorktree(state) && !settings.prPerTask)
    await refuseOtherBranch(git, folder, settings);
  // After a crash the agent may have left the list broken, and the run will then restore it.
  const cwd = deliversWork(state) ? input.cwd : workingFolder(folder, state);
  if (input.tasksFile && !state.current && !state.merge && existsSync(cwd))
    validatePlan(await openTaskSource(cwd, input.tasksFile, input.plan).read(state.tasks), input.tasksFile);
  await checkSandbox({ input, settings, flags }, env);
}

/** Refuses the changes that `resume` cannot make to a live run. */
export function refuseWhileLive(
  { runId, phase, settings: now }: State,
  wanted: Settings,
  { retry }: { retry: boolean },
): void {
  if (retry)
    throw new UsageError(
      `Run ${runId} is live.`,
      "Blocked tasks can be tried again once it has ended, or been cancelled.",
    );
  // Work that is under way would be judged by checks that have no result from before it.
  if (phase !== "paused" && !isDeepStrictEqual([wanted.checks, wanted.finalChecks], [now.checks, now.finalChecks]))
    throw new UsageError(
      `Run ${runId} is at work, so its checks cannot change.`,
      "Type `ralph pause`, and resume it once it has paused.",
    );
  if (wanted.sandbox && !now.sandbox)
    throw new UsageError(`Run ${runId} is live outside a sandbox.`, "Stop it with `ralph cancel`, and then resume it.");
}

/** Looks only for the tokens and calls no service, so that a run can resume during an outage. */
export async function refuseMissingLogin(input: Input, settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const git = new Git(input.root, env);
  if (input.tracker) await openTracker(input.tracker, git, retryUntil());
  if (settings.pullRequest) await requireForgeLogin(git);
}
