import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as z from "zod";
import { createAgent, refuseUnfitAgents } from "../../agents/agents.ts";
import { claudeFolder } from "../../agents/claude/settings.ts";
import { fields } from "../../agents/json-lines.ts";
import { readSettings } from "../../agents/user-settings.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import { MachineError } from "../../core/errors.ts";
import type { AgentInfo } from "../../core/events.ts";
import { refuseTypedAddress } from "../../core/notify-targets.ts";
import type { Input, Settings } from "../../core/settings.ts";
import {
  closePreviousRun,
  refuseUnapprovedWork,
  runToEnd,
  withNewRun,
  withResumedRun,
} from "../../engine/session/launch.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import type { Session } from "../../engine/session/session.ts";
import { type Request, setUp } from "../../engine/session/setup.ts";
import { applyChoices, type Choices, settingsFrom } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { findSecrets, keepSecrets } from "../../services/notify/secrets.ts";
import type { StoredRun } from "../../store/runs.ts";
import { retryUntil } from "../../system/http/http.ts";
import { banner, type Overview } from "../../ui/text/banner.ts";
import { summary } from "../../ui/text/summary.ts";
import { overviewAtResume, overviewOf } from "../overview.ts";
import { refuseInClaudeCode } from "../unsupported.ts";
import { driveToPrompt } from "./driver.ts";
import { type Hook, stopWithSession } from "./hook.ts";
import { type Answer, answers } from "./protocol.ts";
import { transcriptEnds } from "./transcript.ts";

const unconfinedBecause = "Ralph did not start this session. /ralph-loop --fresh would confine the agent";

const IN_THE_BACKGROUND =
  "It runs in the background, and ends when this session does. /ralph-status shows it, and /cancel-ralph stops it.";

const OFFICIAL_LOOP_FILE = ".claude/ralph-loop.local.md";
const OFFICIAL_PLUGIN = /^ralph-(?:loop|wiggum)@(?!afk-ralph$)/;

/** Handles `/ralph-loop`, which starts a run whose agent is this session. */
export async function startLoop(hook: Hook, request: Request): Promise<Answer> {
  const { host } = hook;
  const file = readConfigFile(request.cwd);
  const settings = settingsFrom(defaultSettings("claude"), file, request.flags);
  refuseInClaudeCode(settings, request.flags, file);
  const notice = ignoredSettings(settings, file);
  refuseUnapprovedWork(await closePreviousRun(host, request.root));
  const flags = { ...request.flags, agent: "claude" };
  const setup = await setUp({ ...request, flags, unconfinedBecause }, host.env, retryUntil(host.cancel.signal));
  const inSession = { ...setup, agent: { ...setup.agent, info: thisSession(hook, setup) } };
  return withNewRun(host, inSession, (run) => firstPrompt(hook, run, overviewOf(inSession), notice));
}

/** Handles `/ralph-resume`, which continues a run in this session, wherever it began. */
export async function resumeLoop(hook: Hook, stored: StoredRun, flags: Choices): Promise<Answer> {
  const { host } = hook;
  const { input, runId } = stored.state;
  const settings = { ...applyChoices(stored.state.settings, flags), unconfinedBecause };
  refuseTypedAddress(flags.notify);
  refuseInClaudeCode(settings, flags, null);
  await refuseImpossibleResume(stored, { settings, flags }, host.env);
  keepSecrets(stored.folder, findSecrets(settings, flags.notify, host.env));
  await refuseMissingLogin(input, settings, host.env);
  if (!stored.holder?.parked) await closePreviousRun(host, input.root, runId);
  const agent = thisSession(hook, { input, settings });
  return withResumedRun(host, { root: input.root, runId, settings, agent }, (run) =>
    firstPrompt(hook, run, overviewAtResume(run.state, settings, agent), ignoredSettings(settings, {})),
  );
}

/** Settings that only say how to start an agent get a notice, and no refusal, unless they were typed as flags. */
function ignoredSettings({ agent }: Settings, file: Choices): string | null {
  const others = (["effort", "agent-arg", "permissions", "allow", "pass-env"] as const).filter((name) => file[name]);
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

async function firstPrompt(hook: Hook, run: Session, overview: Overview, notice: string | null): Promise<Answer> {
  const { event, output, host } = hook;
  output.unshift(...banner(`Ralph, run ${run.state.runId}`, overview));
  for (const text of [notice, ...officialPluginWarnings(run.cwd, host.env)])
    if (text) run.record({ type: "notice", text });
  const prompt = await driveToPrompt(hook, run, { offsets: transcriptEnds(event.transcript_path), blocks: 0 });
  return prompt === null ? answers.reply(output) : answers.prompt(event, prompt, output);
}

/** Passes the event to a runner that outlives this hook, and resolves to its first answer. */
export async function startRunner({ host, event, conversation }: Hook): Promise<Answer> {
  const [program = "", ...args] = host.ralph;
  const runner = spawn(program, [...args, "hook", `${conversation.pid}`], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  runner.stdin.end(JSON.stringify(event));
  for await (const line of createInterface(runner.stdout)) {
    runner.stdout.destroy();
    runner.unref();
    return JSON.parse(line);
  }
  throw new MachineError("The runner died before it answered. See `ralph status`.");
}

/**
 * Runs the ordinary loop for as long as the session lasts. A headless session would end as soon as it had an answer, so
 * it gets one only when the run is over.
 */
export async function runFresh(hook: Hook, request: Request, answerEarly: (answer: Answer) => void): Promise<Answer> {
  const { env, cancel } = hook.host;
  const host = { ...hook.host, onEvent() {} };
  stopWithSession(hook, hook.loopStore.watchSession());
  refuseUnapprovedWork(await closePreviousRun(host, request.root));
  const setup = await setUp(request, env, retryUntil(cancel.signal));
  refuseInClaudeCode(setup.settings, request.flags, readConfigFile(request.cwd), { isFresh: true });
  refuseUnfitAgents(setup.settings, request.cwd, env);
  return withNewRun(host, setup, async (run) => {
    const overview = overviewOf(setup);
    const opening = [...banner(`Ralph, run ${run.state.runId}`, overview), ...officialPluginWarnings(request.cwd, env)];
    if (!hook.headless) answerEarly(answers.reply([...opening, IN_THE_BACKGROUND]));
    const ending = await runToEnd(host, run);
    return answers.reply([...opening, "", ...summary(run.state, ending)]);
  });
}

/** Anthropic's plugin has the same commands and a Stop hook of its own, so the two would conflict. */
function officialPluginWarnings(cwd: string, env: NodeJS.ProcessEnv): string[] {
  const files = [
    join(claudeFolder(env), "settings.json"),
    join(cwd, ".claude/settings.json"),
    join(cwd, ".claude/settings.local.json"),
  ];
  const plugins = files.map((file) => readSettings(file, z.object({ enabledPlugins: fields }))?.enabledPlugins);
  const warnings = Object.entries(Object.assign({}, ...plugins))
    .filter(([name, enabled]) => enabled && OFFICIAL_PLUGIN.test(name))
    .map(([name]) => `The plugin ${name} is on too, with the same commands. Turn it off: /plugin disable ${name}`);
  if (existsSync(join(cwd, OFFICIAL_LOOP_FILE)))
    warnings.push(
      `The official plugin has a loop here, which can keep Claude going when Ralph stops. Delete ${OFFICIAL_LOOP_FILE}.`,
    );
  return warnings;
}
