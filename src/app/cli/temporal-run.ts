// This file has the parts of `run`, `resume` and `cancel` that are specific to Temporal.

import { setTimeout as sleep } from "node:timers/promises";
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import type { JournalEvent, RunEvent } from "../../core/events.ts";
import { runBranch } from "../../core/run-branch.ts";
import type { Settings } from "../../core/settings.ts";
import { required, type State } from "../../core/state.ts";
import { isOpen, taskLabel } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { refuseWhileLive } from "../../engine/session/resume-preconditions.ts";
import { type Request, type Setup, setUp } from "../../engine/session/setup.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { OPTIONS } from "../../engine/settings/options.ts";
import { Notifier } from "../../services/notify/notifier.ts";
import { keepSecrets } from "../../services/notify/secrets.ts";
import { foldQuickly } from "../../store/checkpoint.ts";
import { awaitEvent } from "../../store/inbox.ts";
import { loadRunSummary, type StoredRun, tryLoadLatestRun } from "../../store/runs.ts";
import { Git } from "../../system/git/git.ts";
import { newRunId, projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { Follower } from "../../ui/follow.ts";
import { field, print, printJson } from "../../ui/text/terminal.ts";
import { overviewAtResume, overviewOf } from "../overview.ts";
import { commandFor, followHistory, stop } from "../temporal/client/follow.ts";
import { committedInput, sharedRemote, workersAgent } from "../temporal/client/preconditions.ts";
import { noWorker, RunClient, RunNotFound } from "../temporal/client/run-client.ts";
import { resumeRun, startRun } from "../temporal/client/start.ts";
import { chooseAddress } from "../temporal/server.ts";
import { refuseOnTemporal } from "../unsupported.ts";
import { announce, hasPerson, type RunHost, runHost, type TerminalHost, terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { warn, withClient } from "./temporal-sync.ts";

type Flags = Invocation["flags"];

const POLL_MS = 50;
/** The `Follower` derives these events from logs, and the journal does not have them. */
const PROGRESS = /^(?:agent-activity|check-finished)$/;

type Begin = (cancel: AbortSignal) => Promise<void>;

/** Sets a run up without changing anything, or calling Temporal. `chosen` has the settings file's choices too. */
export async function setUpForWorkers(request: Request, chosen: Choices, flags: Flags): Promise<Setup> {
  const { env } = process;
  const git = new Git(request.root, env);
  const remote = await sharedRemote(git);
  const setup = await setUp({ ...request, flags: { ...request.flags, worktree: true }, isForWorkers: true }, env);
  refuseOnTemporal(setup.settings, { isDetached: flags.detach === true });
  const temporal = {
    ...chooseAddress(chosen, env),
    remote,
    heartbeatMs: chosen.heartbeat ?? OPTIONS.heartbeat.parse(OPTIONS.heartbeat.default),
    localLogs: !chosen["no-local-logs"] && (chosen["local-logs"] ?? true),
  };
  const agent = { ...setup.agent, info: workersAgent(setup.settings) };
  // With `--worktree`, `--push` means the run's own branch, where the workers push in any case.
  const destination = chosen.worktree && !setup.settings.pullRequest ? null : setup.destination;
  return { ...setup, agent, destination, input: { ...(await committedInput(git, setup.input)), temporal } };
}

export async function runOnTemporal(setup: Setup, flags: Flags): Promise<number> {
  const { env } = process;
  const { root, temporal } = setup.input;
  const runId = newRunId(new Date());
  const project = projectFolder(ralphHome(env), root);
  const folder = runFolder(project, runId);
  const client = new RunClient({ runId, folder, root, address: required(temporal, "cluster") }, env, warn);
  const start: Begin = async (cancel) => {
    const repeats = repeatedWork(project, setup);
    await startRun(client, new Git(root, env), setup, { hasPerson: isAttended(flags), cancel });
    keepSecrets(folder, setup.secrets);
    announce(runId, overviewOf(setup), flags);
    if (repeats) warn(repeats);
  };
  return followOrDetach(client, flags, start).finally(() => client.close());
}

/** A run ticks its tasks on its own branch, so the list here has them open until that is pulled. */
function repeatedWork(project: string, { plan }: Setup): string | null {
  const last = tryLoadLatestRun(project)?.state;
  if (!last?.input.temporal) return null;
  const open = new Set(plan?.tasks.filter(isOpen).map(taskLabel));
  const again = last.tasks.filter((task) => task.status === "done" && open.has(taskLabel(task))).map(({ id }) => id);
  if (again.length === 0) return null;
  return `This run does ${some(again)} again. The last one's work is on the remote's branch ${runBranch(last.runId)}: to build on it, cancel this run and pull that.`;
}

export function resumeOnTemporal(stale: StoredRun, settings: Settings, flags: Flags): Promise<number> {
  return withClient(stale, async (client) => {
    await client.server.refuseIfAbsent();
    // Somebody may have resumed the run from another machine. If the server has dropped it, it resumes from the mirror.
    await client.catchUp({ files: false }).catch((error: unknown) => {
      if (!(error instanceof RunNotFound && stale.state.ending)) throw error;
    });
    const { state, holder } = loadRunSummary(stale.project, stale.state.runId);
    refuseOnTemporal(settings, { isDetached: flags.detach === true && !holder });
    if (holder) return resumeLive(client, settings, flags);
    return followOrDetach(client, flags, async (cancel) => {
      await resumeRun(client, { settings, retry: flags.retry === true, hasPerson: isAttended(flags), cancel });
      announce(state.runId, overviewAtResume(state, settings, workersAgent(settings)), flags);
    });
  });
}

async function resumeLive(client: RunClient, settings: Settings, flags: Flags): Promise<number> {
  const { runId, folder, address } = client.location;
  const { state, end } = foldQuickly(folder);
  refuseWhileLive(state, settings, { retry: flags.retry === true });
  await client.command(commandFor({ kind: "resume", settings }));
  followHistory(client, () => {}).catch(() => {});
  if (!(await awaitEvent({ folder, end }, "run-resumed"))) {
    const { message, fix } = noWorker(address);
    throw new UsageError(`${message} The run will go on once one does.`, fix);
  }
  print([`Run ${runId} goes on. To watch it: ralph status --watch`], flags.json ? process.stderr : process.stdout);
  return 0;
}

async function followOrDetach(client: RunClient, flags: Flags, start: Begin): Promise<number> {
  if (!flags.detach) return follow(client, flags, start);
  const host = terminalHost(() => {});
  if (!(await hasBegun(start, host))) return host.exitCode(host.cancel.signal.reason);
  const { runId, address } = client.location;
  if (flags.json) printJson({ type: "detached", runId, at: Date.now() });
  else {
    const namespace = address.namespace === "default" ? "" : ` --namespace ${address.namespace}`;
    print([
      "",
      `Run ${runId} goes on without this machine.`,
      ...field("Here", "ralph status --watch, ralph pause or ralph cancel"),
      ...field("Elsewhere", `ralph attach ${runId} --temporal ${address.address}${namespace}`),
    ]);
  }
  return 0;
}

function isAttended({ json, detach }: Flags): boolean {
  return !json && !detach && hasPerson(process.env);
}

export function cancelOnTemporal(run: StoredRun): Promise<void> {
  return withClient(run, async (client) => {
    try {
      await Promise.all([followHistory(client, warn), stop(client, endings.cancelled("ralph cancel"))]);
    } catch (error) {
      if (!(error instanceof RunNotFound)) throw error;
      // With an ending, the run can be resumed from where this machine last saw it.
      const ending = endings.cancelled("ralph cancel, as the server no longer had it");
      client.mirror.append([{ type: "run-ended", ...ending, verified: false, at: run.state.lastEventAt }]);
    }
  });
}

/** Starts a run on Temporal, and shows and steers it as a local run's terminal does. Resolves to the exit code. */
async function follow(client: RunClient, flags: Invocation["flags"], start: Begin): Promise<number> {
  const host = await runHost(flags);
  const { folder } = client.location;
  let isPast = client.mirror.length > 0;
  let notifier: Notifier | undefined;
  const follower = new Follower(folder, (event: RunEvent, state) => {
    if (isPast) return;
    host.onEvent(event, state);
    notifier ??= notifierFor(state, folder, host);
    if (!PROGRESS.test(event.type)) notifier.onEvent(event as JournalEvent, state);
  });
  try {
    if (isPast) follower.catchUp(true);
    isPast = false;
    if (!(await hasBegun(start, host))) return host.exitCode(host.cancel.signal.reason);
    const state = await watchUntilEnd(client, host, follower);
    return host.exitCode(required(state.ending, "ending"));
  } finally {
    await notifier?.close();
    await host.close();
  }
}

/** Starts the run. Resolves to false if a signal such as Ctrl+C came first. */
async function hasBegun(start: Begin, { cancel: { signal }, say }: TerminalHost): Promise<boolean> {
  try {
    await start(signal);
    return true;
  } catch (error) {
    if (!signal.aborted) throw error;
    say(`${signal.reason.reason} No work was begun.`);
    return false;
  }
}

async function watchUntilEnd(client: RunClient, host: RunHost, follower: Follower): Promise<State> {
  const { signal } = host.cancel;
  const failed = new AbortController();
  const fail = (error: unknown): void => failed.abort(error);
  let asking: AbortController | null = null;
  let isStopping = false;
  followHistory(client, host.say).catch(fail);
  for (; ; await sleep(POLL_MS)) {
    const { isOver } = client;
    const state = follower.catchUp(true);
    if (asking && (!state.awaitsPerson || signal.aborted || failed.signal.aborted)) asking.abort();
    failed.signal.throwIfAborted();
    if (isOver) return state;
    if (signal.aborted && !isStopping) stop(client, signal.reason, host.hurry).catch(fail);
    isStopping = signal.aborted;
    if (!state.awaitsPerson || isStopping || asking || !host.ask) continue;
    asking = new AbortController();
    host
      .ask({ folder: client.location.folder, state }, asking.signal)
      .then(async (asked) => {
        if (asked === "later") await client.command({ kind: "later" });
        else asking = null;
      })
      .catch(fail);
  }
}

/** The addresses for notifications are secrets that never leave this machine, so this command sends them. */
function notifierFor(state: State, folder: string, { env, cancel, hurry }: RunHost): Notifier {
  const signals = { cancel: cancel.signal, hurry };
  const supervisor = new Supervisor(env, newOwnerMark(), signals);
  return new Notifier(
    { state, record: (fact) => fact.type === "notice" && warn(fact.text) },
    { folder, supervisor, shutdownGrace: new ShutdownGrace(signals), trustedEnv: env },
  );
}
