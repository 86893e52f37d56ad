import { createAgent, refuseUnfitAgents } from "../../agents/agents.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import type { AgentInfo } from "../../core/events.ts";
import { refuseTypedAddress } from "../../core/notify-targets.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { closePreviousRun, refuseUnapprovedWork, withNewRun, withResumedRun } from "../../engine/session/launch.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import type { Session } from "../../engine/session/session.ts";
import { type Request, setUp } from "../../engine/session/setup.ts";
import { applyChoices } from "../../engine/settings/apply-choices.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { findSecrets, keepSecrets } from "../../services/notify/secrets.ts";
import { describeTracker } from "../../services/trackers.ts";
import type { StoredRun } from "../../store/runs.ts";
import { retryUntil } from "../../system/http/http.ts";
import { banner, type Overview } from "../../ui/text/banner.ts";
import { refuseInClaudeCode } from "../unsupported.ts";
import { driveToPrompt } from "./driver.ts";
import type { Hook } from "./hook.ts";
import { officialPluginWarnings } from "./official.ts";
import { type Answer, answers } from "./protocol.ts";
import { transcriptEnds } from "./transcript.ts";

const unconfinedBecause = "Ralph did not start this session. /ralph-loop --fresh would confine the agent";

/** `/ralph-loop`: starts a run whose agent is this session. */
export async function startLoop(hook: Hook, request: Request): Promise<Answer> {
  const { host } = hook;
  const file = readConfigFile(request.cwd);
  const settings = [file, request.flags].reduce(applyChoices, defaultSettings("claude"));
  refuseInClaudeCode(settings, request.flags, file);
  const notice = ignoredSettings(settings, file);
  refuseUnapprovedWork(await closePreviousRun(host, request.root));
  const flags = { ...request.flags, agent: "claude" };
  const setup = await setUp({ ...request, flags, unconfinedBecause }, host.env, retryUntil(host.cancel.signal));
  const agent = { ...setup.agent, info: thisSession(hook, setup) };
  return withNewRun(host, { ...setup, agent }, (run) =>
    firstPrompt(hook, run, { tasks: setup.plan?.tasks ?? [], checks: setup.checks, notice }),
  );
}

/** `/ralph-resume`: goes on with a run in this session, wherever it began. */
export async function resumeLoop(hook: Hook, stored: StoredRun, flags: Choices): Promise<Answer> {
  const { host } = hook;
  const { input, runId, tasks, projectChecks } = stored.state;
  const settings = { ...applyChoices(stored.state.settings, flags), unconfinedBecause };
  refuseTypedAddress(flags.notify);
  refuseInClaudeCode(settings, flags, null);
  await refuseImpossibleResume(stored, { settings, flags }, host.env);
  keepSecrets(stored.folder, findSecrets(settings, flags.notify, host.env));
  await refuseMissingLogin(input, settings, host.env);
  if (!stored.holder?.parked) await closePreviousRun(host, input.root, runId);
  const agent = thisSession(hook, { input, settings });
  return withResumedRun(host, { root: input.root, runId, settings, agent }, (run) =>
    firstPrompt(hook, run, { tasks, checks: projectChecks, notice: ignoredSettings(settings, {}) }),
  );
}

/** Settings that only say how to start an agent get a notice, and no refusal, unless they were typed as flags. */
function ignoredSettings({ agent }: Settings, file: Choices): string | null {
  const others = (["permissions", "allow", "pass-env"] as const).filter((name) => file[name]);
  const names = [...(agent.model ? ["model"] : []), ...others].join(" and ");
  return names ? `This session keeps its own model and permissions, whatever is set for ${names}.` : null;
}

function thisSession(
  { host, conversation }: Hook,
  { input, settings }: { input: Input; settings: Settings },
): AgentInfo {
  // The only agents that Ralph itself starts here are a reviewer and a judge.
  if (settings.review || input.goal !== null) refuseUnfitAgents(settings, input.cwd, host.env);
  const { info } = createAgent(settings, host.env);
  return {
    ...info,
    label: "a Claude Code session",
    billing: "as that session is; Ralph estimates the cost from its tokens",
    conversation,
  };
}

async function firstPrompt(
  hook: Hook,
  run: Session,
  { notice, ...found }: Pick<Overview, "tasks" | "checks"> & { notice: string | null },
): Promise<Answer> {
  const { event, output, host } = hook;
  const { state } = run;
  const issues = describeTracker(state.input.tracker);
  output.unshift(
    ...banner(`Ralph, run ${state.runId}`, { ...state, ...found, issues, subscription: state.spend.subscription }),
  );
  for (const text of [notice, ...officialPluginWarnings(run.cwd, host.env)])
    if (text) run.record({ type: "notice", text });
  const prompt = await driveToPrompt(hook, run, { offsets: transcriptEnds(event.transcript_path), blocks: 0 });
  return prompt === null ? answers.reply(output) : answers.prompt(event, prompt, output);
}
