import { refuseUnfitAgents } from "../../agents/agents.ts";
import { customName } from "../../agents/custom.ts";
import { UsageError } from "../../core/errors.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { tryConfinement } from "../../engine/session/confinement-trial.ts";
import { closePreviousRun, refuseUnapprovedWork, resumeRun, startRun } from "../../engine/session/launch.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import { setUp } from "../../engine/session/setup.ts";
import { applyChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { findSecrets, keepSecrets } from "../../services/notify/secrets.ts";
import { findRun } from "../../store/runs.ts";
import { findRoot } from "../../system/git/repository.ts";
import { projectOf, ralphHome } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { withHost } from "./host.ts";
import type { ResumeOptions, RunOptions, RunResult } from "./options.ts";
import { type ParsedOptions, readOptions } from "./read-options.ts";

/** Does what `ralph run` does. It resolves however the run ends, and rejects with a `UsageError` if it cannot start. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const parsed = readOptions(options, "run");
  const { cwd, flags } = parsed;
  const { prompt: promptText = null } = options;
  if (promptText !== null && flags["prompt-file"])
    throw new UsageError("`prompt` and `promptFile` cannot go together.", "Leave one of them out.");

  return withHost(parsed, async (host) => {
    const { env, custom, cancel } = host;
    const root = await findRoot(cwd, env);
    const last = await closePreviousRun(host, root);
    refuseUnapprovedWork(last);
    if (last?.input.temporal && !last.ending)
      throw onTemporalError(last.runId, "`ralph status` sees whether it has ended.");
    if (parsed.agent && !flags["no-sandbox"] && (flags.sandbox ?? readConfigFile(cwd).sandbox))
      throw cannotConfineError();
    const setup = await setUp({ root, cwd, promptText, flags, custom }, env, retryUntil(cancel.signal));
    refuseAgents(setup.settings, cwd, parsed);
    cancel.signal.throwIfAborted();
    return startRun(host, setup);
  });
}

/** Does what `ralph resume` does, for a run that has ended or was killed. Pass your own `agent` and `tasks` again. */
export async function resume(options: ResumeOptions = {}): Promise<RunResult> {
  const parsed = readOptions(options, "resume");
  const { cwd, flags, source } = parsed;

  return withHost(parsed, async (host) => {
    const { env } = host;
    const stored = findRun(projectOf(ralphHome(env), await findRoot(cwd, env)), options.runId);
    const { input, runId } = stored.state;
    if (input.temporal) throw onTemporalError(runId, "Use `ralph resume`.");
    const settings = applyChoices(stored.state.settings, flags);
    if (source) refuseOtherSource(input, source.name);
    if (parsed.agent && settings.sandbox) throw cannotConfineError();
    refuseAgents(settings, input.cwd, parsed);
    await refuseImpossibleResume(stored, { settings, flags }, env);
    await refuseMissingLogin(source ? { ...input, tracker: null } : input, settings, env);
    await closePreviousRun(host, input.root, runId);
    const tried = await tryConfinement({ input, settings, env, stop: host.cancel.signal });
    keepSecrets(stored.folder, findSecrets(settings, flags.notify, env));
    return resumeRun(host, { root: input.root, runId, retry: options.retry }, tried);
  });
}

function refuseAgents(settings: Settings, cwd: string, { agent, env }: ParsedOptions): void {
  refuseUnfitAgents(settings, cwd, env, agent && customName(agent.name));
}

function onTemporalError(runId: string, fix: string): UsageError {
  return new UsageError(`Run ${runId} is on Temporal, and the library runs only on this machine.`, fix);
}

function cannotConfineError(): UsageError {
  return new UsageError(
    "`sandbox` cannot confine an agent that runs in this process.",
    "Set it to false, or make the agent a program and give it as `agentCmd`.",
  );
}

function refuseOtherSource({ tracker }: Input, name: string): void {
  const began = tracker?.name === "custom" ? tracker.project : null;
  if (began === name) return;
  throw new UsageError(
    `The run did not begin with the task source "${name}".`,
    began ? `Give "${began}" as \`tasks\`.` : "Leave `tasks` out, or start a new run.",
  );
}
