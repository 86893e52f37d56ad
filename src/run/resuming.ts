import { UsageError } from "../core/errors.ts";
import type { Input, Settings } from "../core/settings.ts";
import type { StoredRun } from "../journal/runs.ts";
import { refuseOtherBranch } from "../publish/destination.ts";
import { findLogin } from "../remote/github-login.ts";
import { patienceUntil } from "../remote/http.ts";
import type { Choices } from "../settings/schema.ts";
import { openTaskSource, validatePlan } from "../tasks/sources.ts";
import { openTracker, refuseAgentsPick } from "../tasks/trackers/trackers.ts";
import { Git } from "../workspace/git.ts";
import { refuseUnfinishedOperation } from "../workspace/repository.ts";
import { checkSandbox, refuseMistypedCheck, refuseUnfitTimer } from "./setup.ts";

/** Refuses to go on with a run that could not work with these settings. It changes nothing. */
export async function refuseUnfitResume(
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
  await refuseUnfinishedOperation(git);
  refuseAgentsPick(input.tracker, settings);
  refuseUnfitTimer(input, settings);
  refuseMistypedCheck(flags, input.cwd, env);
  if (settings.push || settings.pullRequest) await refuseOtherBranch(git, folder, settings);
  // After a crash the list may be as the agent spoilt it, and the run will put it back.
  if (input.tasksFile && !state.current)
    validatePlan(await openTaskSource(input.cwd, input.tasksFile).read(state.tasks), input.tasksFile);
  await checkSandbox({ input, settings, flags }, env);
}

/** Only the tokens are looked for: a run can go on through an outage. */
export async function refuseMissingLogin(input: Input, settings: Settings, env: NodeJS.ProcessEnv): Promise<void> {
  const git = new Git(input.root, env);
  if (input.tracker) await openTracker(input.tracker, git, patienceUntil());
  if (settings.pullRequest) await findLogin(git);
}
