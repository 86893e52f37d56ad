import { createAgent, refuseUnfitAgents } from "../agents/agents.ts";
import { UsageError } from "../core/errors.ts";
import { allAgents, isSameAgent } from "../core/roster.ts";
import { send } from "../journal/inbox.ts";
import { refuseOtherBranch } from "../publish/destination.ts";
import { findLogin } from "../remote/github-login.ts";
import { patienceUntil } from "../remote/http.ts";
import { clearTheWay, resumeRun } from "../run/launch.ts";
import { checkSandbox, refuseUnfitTimer } from "../run/setup.ts";
import { applyChoices } from "../settings/resolve.ts";
import { parseChoices } from "../settings/schema.ts";
import { openTaskSource, validatePlan } from "../tasks/sources.ts";
import { openTracker, refuseAgentsPick } from "../tasks/trackers/trackers.ts";
import { banner, warnings } from "../views/banner.ts";
import { jsonView, plainView } from "../views/live.ts";
import { print } from "../views/terminal.ts";
import { Git } from "../workspace/git.ts";
import { refuseUnfinishedOperation } from "../workspace/repository.ts";
import { terminalHost } from "./host.ts";
import { awaitEvent } from "./live-run.ts";
import type { Invocation } from "./program.ts";
import { currentRun } from "./project.ts";

export default async function resume({ args, flags }: Invocation): Promise<number> {
  const { env } = process;
  const choices = parseChoices(flags, (key) => `--${key}`);
  const run = await currentRun(args[0]);
  const { state, holder } = run;
  const { input, runId } = state;
  const settings = applyChoices(state.settings, choices);
  const agent = createAgent(settings, env);

  const git = new Git(input.root, env);
  await refuseUnfinishedOperation(git);
  refuseAgentsPick(input.tracker, settings);
  refuseUnfitTimer(input, settings);
  if (settings.push || settings.pullRequest) await refuseOtherBranch(git, run.folder, settings);
  // After a crash the list may be as the agent spoilt it, and the run will put it back.
  if (input.tasksFile && !state.current)
    validatePlan(await openTaskSource(input.cwd, input.tasksFile).read(state.tasks), input.tasksFile);
  await checkSandbox({ input, settings, flags: choices }, env);

  if (holder && !state.ending) {
    if (settings.sandbox && !state.settings.sandbox)
      throw new UsageError(
        `Run ${runId} is live outside a sandbox.`,
        "Stop it with `ralph cancel`, and then resume it.",
      );
    if (allAgents(settings).some((choice) => !allAgents(state.settings).some((old) => isSameAgent(old, choice))))
      refuseUnfitAgents(settings, input.cwd, env);
    send(run.folder, holder, { kind: "resume", settings });
    if (!(await awaitEvent(run, "run-resumed")))
      throw new UsageError(`Run ${runId} did not answer.`, "See `ralph status`.");
    print(
      [`Run ${runId} goes on in its own terminal. To watch it here: ralph logs --follow`],
      flags.json ? process.stderr : process.stdout,
    );
    return 0;
  }

  // Only the tokens are looked for: a run can go on through an outage.
  if (input.tracker) await openTracker(input.tracker, git, patienceUntil());
  if (settings.pullRequest) await findLogin(git);
  const host = terminalHost(flags.json ? jsonView : plainView());
  await clearTheWay(host, input.root, runId);
  refuseUnfitAgents(settings, input.cwd, env);
  const overview = {
    ...state,
    settings,
    agent: agent.info,
    checks: state.projectChecks,
    subscription: state.spend.subscription,
  };
  if (flags.json) print(warnings(settings), process.stderr);
  else print(banner(`Ralph, run ${runId}`, overview));
  return host.exitCode(await resumeRun(host, { root: input.root, runId }, settings));
}
