// These are `run`, `resume` and `cancel` on Temporal.

import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { runBranch } from "../../core/run-branch.ts";
import type { Settings } from "../../core/settings.ts";
import { required } from "../../core/state.ts";
import { isOpen, taskLabel } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { refuseWhileLive } from "../../engine/session/resume-preconditions.ts";
import { type Request, type Setup, setUp } from "../../engine/session/setup.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { OPTIONS } from "../../engine/settings/options.ts";
import { keepSecrets } from "../../services/notify/secrets.ts";
import { foldQuickly } from "../../store/checkpoint.ts";
import { awaitEvent } from "../../store/inbox.ts";
import { loadRunSummary, type StoredRun, tryLoadLatestRun } from "../../store/runs.ts";
import { Git } from "../../system/git/git.ts";
import { newRunId, projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { field, print, printJson } from "../../ui/text/terminal.ts";
import { overviewAtResume, overviewOf } from "../overview.ts";
import { commandFor, followHistory, stop } from "../temporal/client/follow.ts";
import { committedInput, sharedRemote, workersAgent } from "../temporal/client/preconditions.ts";
import { noWorker, RunClient, RunNotFound } from "../temporal/client/run-client.ts";
import { resumeRun, startRun } from "../temporal/client/start.ts";
import { chooseAddress } from "../temporal/server.ts";
import { refuseOnTemporal } from "../unsupported.ts";
import { announce, hasPerson, terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { type Begin, follow, hasBegun } from "./temporal-follow.ts";
import { warn, withClient } from "./temporal-sync.ts";

type Flags = Invocation["flags"];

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
