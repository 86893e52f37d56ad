import { createAgent, refuseUnfitAgents } from "../../agents/agents.ts";
import { agentName, allAgents } from "../../core/agent-choice.ts";
import { wantsConfinement } from "../../core/confinement.ts";
import { UsageError } from "../../core/errors.ts";
import { tryConfinement } from "../../engine/session/confinement-trial.ts";
import { closePreviousRun, resumeRun } from "../../engine/session/launch.ts";
import type { ProjectLock } from "../../engine/session/lock.ts";
import {
  refuseImpossibleResume,
  refuseMissingLogin,
  refuseWhileLive,
} from "../../engine/session/resume-preconditions.ts";
import { applyChoices, parseChoices } from "../../engine/settings/choices.ts";
import { findSecrets, keepSecrets } from "../../services/notify/secrets.ts";
import { awaitEvent, send } from "../../store/inbox.ts";
import { queuedRuns } from "../../store/queue.ts";
import { print } from "../../ui/text/terminal.ts";
import { overviewAtResume } from "../overview.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import { detach, mustDetach } from "./detach.ts";
import { announce, runHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { currentProject, currentRun } from "./project.ts";

export default function resume(invocation: Invocation): Promise<number> {
  return resumeWithLock(invocation, undefined);
}

/** `lock` is the project's lock, if this command holds it already. */
export async function resumeWithLock({ args, flags }: Invocation, lock: ProjectLock | undefined): Promise<number> {
  const { env } = process;
  const { project } = await currentProject();
  if (flags.queue || queuedRuns(project).some(({ runId }) => runId === args[0]))
    return (await import("./queue.ts")).releaseHeld(project, args[0], flags);
  const choices = parseChoices(flags);
  const run = await currentRun(args[0]);
  const { state, holder } = run;
  const { input, runId } = state;
  let settings = applyChoices(state.settings, choices);
  const agent = createAgent(settings, env);

  await refuseImpossibleResume(run, { settings, flags: choices }, env);
  keepSecrets(run.folder, findSecrets(settings, choices.notify, env));
  if (input.temporal) {
    refuseMissingSdk("client");
    return (await import("./temporal-run.ts")).resumeOnTemporal(run, settings, flags);
  }

  const isLive = !lock && holder && !holder.parked && !state.ending;
  if (!isLive && mustDetach(flags)) return detach(flags);
  // A live run has tested confinement itself, and this terminal's environment may differ from the run's.
  if (!isLive || !wantsConfinement(state.settings)) settings = await tryConfinement({ input, settings, env });

  if (isLive) {
    refuseWhileLive(state, settings, { retry: flags.retry === true });
    const known = allAgents(state.settings).map(agentName);
    if (allAgents(settings).some((choice) => !known.includes(agentName(choice))))
      refuseUnfitAgents(settings, input.cwd, env);
    send(run.folder, holder, { kind: "resume", settings });
    if (!(await awaitEvent(run, "run-resumed")))
      throw new UsageError(`Run ${runId} did not answer.`, "See `ralph status`.");
    print(
      [`Run ${runId} goes on in its own terminal. To watch it here: ralph status --watch`],
      flags.json ? process.stderr : process.stdout,
    );
    return 0;
  }

  await refuseMissingLogin(input, settings, env);
  const host = { ...(await runHost(flags)), lock };
  if (!lock && !holder?.parked) await closePreviousRun(host, input.root, runId);
  refuseUnfitAgents(settings, input.cwd, env);
  announce(runId, overviewAtResume(state, settings, agent.info), flags);
  return host.exitCode(
    await resumeRun(host, { root: input.root, runId, retry: flags.retry === true }, settings).finally(host.close),
  );
}
