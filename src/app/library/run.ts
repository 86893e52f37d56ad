import { setMaxListeners } from "node:events";
import { fileURLToPath } from "node:url";
import { refuseUnfitAgents } from "../../agents/agents.ts";
import { customName } from "../../agents/custom.ts";
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { type Ending, EXIT_CODES, type RunEvent } from "../../core/events.ts";
import { proofsOf } from "../../core/proof.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { required, type State, spentSoFar } from "../../core/state.ts";
import { tryConfinement } from "../../engine/session/confinement-trial.ts";
import { closePreviousRun, refuseUnapprovedWork, resumeRun, startRun } from "../../engine/session/launch.ts";
import { inRepository } from "../../engine/session/new-repository.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import type { Host } from "../../engine/session/session.ts";
import { setUp } from "../../engine/session/setup.ts";
import { applyChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { findSecrets, keepSecrets } from "../../services/notify/secrets.ts";
import { findRun } from "../../store/runs.ts";
import { findRoot } from "../../system/git/repository.ts";
import { projectOf, ralphHome } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { markEnvironment, newOwnerMark } from "../../system/process/marks.ts";
import { ProcessTree } from "../../system/process/tree.ts";
import { adaptAgent } from "./agent.ts";
import type { ResumeOptions, RunOptions, RunResult } from "./options.ts";
import { type ParsedOptions, readOptions, withOptionNames } from "./read-options.ts";
import { adaptSource } from "./source.ts";

/** Does what `ralph run` does. It resolves however the run ends, and rejects with a `UsageError` if it cannot start. */
export async function run(options: RunOptions = {}): Promise<RunResult> {
  const parsed = readOptions(options, "run");
  const { cwd, flags } = parsed;
  const { prompt: promptText = null } = options;
  if (promptText !== null && flags["prompt-file"])
    throw new UsageError("`prompt` and `promptFile` cannot go together.", "Leave one of them out.");

  const start = async (host: Host, root: string): Promise<Ending> => {
    const { env, custom, cancel } = host;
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
  };
  return withHost(parsed, (host) => inRepository({ cwd, env: host.env }, ({ root }) => start(host, root)));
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

/** Hosts a run inside another program, with no terminal and no signals. Runs in one process share nothing. */
async function withHost(options: ParsedOptions, work: (host: Host) => Promise<Ending>): Promise<RunResult> {
  const { signal, agent, source } = options;
  signal?.throwIfAborted();
  const [cancel, hurry] = [new AbortController(), new AbortController()];
  // Each lane listens, and Node prints a warning at the eleventh listener.
  setMaxListeners(0, cancel.signal, hurry.signal);
  const onAbort = (): void => cancel.abort(endings.cancelled("the program that started it"));
  signal?.addEventListener("abort", onAbort);
  // The shells that wait for git commands would otherwise stay until this process exits.
  const mark = newOwnerMark();
  const env = markEnvironment(options.env, mark);

  let latest: State | undefined;
  let verified = false;
  const listenerErrors: unknown[] = [];
  const emit = async (event: RunEvent): Promise<void> => {
    try {
      // The listener gets a copy, because the state holds parts of the event.
      await options.onEvent?.(JSON.parse(JSON.stringify(event)));
    } catch (error) {
      listenerErrors.push(error);
      cancel.abort(endings.cancelled("an error in onEvent"));
    }
  };
  const host: Host = {
    env,
    ralph: [process.execPath, fileURLToPath(new URL("ralph.js", import.meta.url))],
    cancel,
    hurry: hurry.signal,
    custom: { agent: agent && adaptAgent(agent, env, cancel.signal), tracker: source && adaptSource(source, env) },
    onEvent(event, state) {
      latest = state;
      if (event.type === "run-ended") verified = event.verified;
      if (listenerErrors.length === 0 && !("isTail" in event)) void emit(event);
    },
  };

  const { outcome, reason } = await work(host)
    .catch((error: unknown) => {
      if (!latest) signal?.throwIfAborted();
      throw error instanceof UsageError ? withOptionNames(error) : error;
    })
    .finally(async () => {
      signal?.removeEventListener("abort", onAbort);
      await new ProcessTree(mark).end();
    });
  if (listenerErrors.length > 0) throw listenerErrors[0];
  const state = required(latest, "state");
  const { runId, iterations } = state;
  const { costUsd } = spentSoFar(state);
  const proofs = proofsOf(state).map(({ task, by }) => ({ task: task?.id ?? null, by }));
  return { runId, outcome, exitCode: EXIT_CODES[outcome], verified, proofs, reason, iterations, costUsd };
}
