// `run` and `resume` on Temporal.
import { UsageError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { newRunId, projectFolder, ralphHome, runFolder } from "../journal/home.ts";
import { glanceAtRun, type StoredRun } from "../journal/runs.ts";
import { keepSecrets } from "../notify/secrets.ts";
import { type Request, type Setup, setUp } from "../run/setup.ts";
import type { Choices } from "../settings/schema.ts";
import { committedInput, refuseUnfitSettings, sharedRemote, workersAgent } from "../temporal/client/fitness.ts";
import { Link, RunNotFound } from "../temporal/client/link.ts";
import { resumeRun, startRun } from "../temporal/client/start.ts";
import { chooseAddress } from "../temporal/server.ts";
import { banner, type Overview } from "../views/banner.ts";
import { field, print, printJson } from "../views/terminal.ts";
import { Git } from "../workspace/git.ts";
import { hasPerson } from "./host.ts";
import type { Invocation } from "./program.ts";
import { follow } from "./temporal-follow.ts";
import { warn, withLink } from "./temporal-sync.ts";

type Flags = Invocation["flags"];

const DEFAULT_HEARTBEAT_MS = 30_000;

/** `chosen` has the settings file's choices too. It changes nothing, and calls no server. */
export async function setUpForWorkers(request: Request, chosen: Choices, flags: Flags): Promise<Setup> {
  const { env } = process;
  if (chosen.tasks === "github" || chosen.tasks === "linear") {
    throw new UsageError(
      `--tasks ${chosen.tasks} cannot go with --temporal: what is owed to a tracker is kept on one machine.`,
      "Put the tasks in a file of the repository.",
    );
  }
  const git = new Git(request.root, env);
  const remote = await sharedRemote(git);
  const own = { ...request.flags, worktree: true, push: false, pr: false };
  const setup = await setUp({ ...request, flags: own, isForWorkers: true }, env);
  const asked = { ...setup.settings, push: chosen.push === true, pullRequest: chosen.pr === true };
  refuseUnfitSettings(asked, { isDetached: flags.detach === true });
  const temporal = {
    ...chooseAddress(chosen, env),
    remote,
    heartbeatMs: chosen.heartbeat ?? DEFAULT_HEARTBEAT_MS,
    localLogs: chosen["local-logs"] ?? false,
  };
  const agent = { ...setup.agent, info: workersAgent(setup.settings) };
  return { ...setup, agent, input: { ...(await committedInput(git, setup.input)), temporal } };
}

export async function runOnTemporal(setup: Setup, overview: Overview, flags: Flags): Promise<number> {
  const { env } = process;
  const { root, temporal } = setup.input;
  const runId = newRunId(new Date());
  const folder = runFolder(projectFolder(ralphHome(env), root), runId);
  const link = new Link({ runId, folder, root, address: temporal ?? chooseAddress({}, env) }, env, warn);
  const start = async (): Promise<void> => {
    await startRun(link, new Git(root, env), setup, isAttended(flags));
    keepSecrets(folder, setup.secrets);
    if (!flags.json) print(banner(`Ralph, run ${runId}`, overview));
  };
  return followOrLeave(link, flags, start).finally(() => link.close());
}

export function resumeOnTemporal(stale: StoredRun, settings: Settings, flags: Flags): Promise<number> {
  return withLink(stale, async (link) => {
    await link.server.refuseIfAbsent();
    // Somebody may have resumed it from another machine. One that the server has forgotten goes on from the mirror.
    await link.catchUp({ files: false }).catch((error: unknown) => {
      if (!(error instanceof RunNotFound && stale.state.ending)) throw error;
    });
    const { state, holder } = glanceAtRun(stale.project, stale.state.runId);
    refuseUnfitSettings(settings, { isDetached: flags.detach === true && !holder });
    if (holder) return (await import("./temporal-control.ts")).resumeLive(link, settings, flags);
    return followOrLeave(link, flags, async () => {
      await resumeRun(link, { settings, retry: flags.retry === true, hasPerson: isAttended(flags) });
      const { projectChecks: checks, spend } = state;
      const overview = { ...state, settings, agent: workersAgent(settings), checks, subscription: spend.subscription };
      if (!flags.json) print(banner(`Ralph, run ${state.runId}`, overview));
    });
  });
}

async function followOrLeave(link: Link, flags: Flags, start: () => Promise<void>): Promise<number> {
  if (!flags.detach) return follow(link, flags, start);
  await start();
  const { runId, address } = link.seat;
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
