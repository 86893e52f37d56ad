import { hostname } from "node:os";
import { refuseUnfitAgents } from "../../../agents/agents.ts";
import { allAgents } from "../../../core/agent-choice.ts";
import type { Snapshot } from "../../../core/events.ts";
import { INTEGRATION } from "../../../core/lanes.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { type Recorder, required, type State } from "../../../core/state.ts";
import type { Run } from "../../../engine/context.ts";
import { tryConfinement } from "../../../engine/session/confinement-trial.ts";
import { checkSandbox } from "../../../engine/session/preconditions.ts";
import { refuseMissingLogin } from "../../../engine/session/resume-preconditions.ts";
import { openRuntime } from "../../../engine/session/runtime.ts";
import { openWorkspace } from "../../../engine/session/workspace.ts";
import { install } from "../../../engine/worktree/install.ts";
import type { Git } from "../../../system/git/git.ts";
import { refs } from "../../../system/git/refs.ts";
import { ROUTINE, SafeWriter } from "../../../system/git/restore/safe-writer.ts";
import { makePrivateFolder } from "../../../system/home.ts";
import type { StopSignals } from "../../../system/process/program.ts";
import { unpackLogs } from "../logs.ts";
import type { Clone } from "./clone.ts";
import type { GitTransfer } from "./git-transfer.ts";
import type { WorkerSessionOptions } from "./session.ts";
import { openSync, restoreIssues, restoreList, type WorkerRecorder } from "./sync.ts";
import { lacksUnacceptedWork } from "./unaccepted.ts";

interface WorkspaceOptions {
  clone: Clone;
  transfer: GitTransfer;
  recorder: WorkerRecorder;
  isIntegration: boolean;
  stop: StopSignals;
}

/**
 * Two states have the same fingerprint if a clone that was left in one can serve the other as it is. A lane's clone
 * always can, because each task resets it. Null matches nothing.
 */
export function fingerprintOf({ runId, files, current, merge, stale }: State, isIntegration: boolean): string | null {
  if (!isIntegration) return runId;
  return current || merge || stale ? null : `${runId} ${files?.tree} ${files?.head}`;
}

/** Makes a clone ready for a run's steps, and refuses a run that this machine cannot serve. */
export async function openWorkerWorkspace(worker: WorkerSessionOptions, options: WorkspaceOptions): Promise<Run> {
  const { slot, env, mark } = worker;
  const { clone, transfer, recorder, isIntegration, stop } = options;
  const { git, own } = clone;
  const { runId, input, settings } = recorder.state;
  const isReused = await clone.open(fingerprintOf(recorder.state, isIntegration));
  // Checks and builds ask git for tags, and for branches to compare with.
  await transfer.fetch({ logs: isIntegration, project: !isReused });
  await transfer.verifyPushAccess();
  if (isIntegration && (await lacksUnacceptedWork(git, recorder.state))) recorder.record({ type: "work-dropped" });
  const { files } = recorder.state;
  const head = files?.head ?? (await git.run(["rev-parse", refs.objects(runId, "start")]));
  if (!isReused) await checkOut(git, isIntegration ? ["-B", runBranch(runId), head] : ["--detach", head]);
  if (!isReused && isIntegration) await restoreIntegration(clone, recorder.state);
  refuseUnfitAgents(settings, input.cwd, env);
  await refuseMissingLogin(input, { ...settings, pullRequest: isIntegration && settings.pullRequest }, env);
  await checkSandbox({ input, settings, flags: {} }, env);

  const unconfinedBecause = await whyUnconfined(recorder, env, stop.cancel);
  const request = { input, env, mark, settings: () => ({ ...recorder.state.settings, unconfinedBecause }) };
  const folder = clone.folderOf(runId);
  makePrivateFolder(folder);
  const runtime = await openRuntime(request, { folder, stop });
  const sync = openSync(recorder, runtime, transfer);
  const lane = isIntegration ? (input.parallel ? INTEGRATION : null) : slot.number;
  const run = await openWorkspace(
    { ...runtime, sync },
    Object.assign(recorder, { root: git.root, own, lane, issues: sync.tracker?.mirror ?? null, showProgress() {} }),
  );
  await run.snapshots.open(null);
  if (!isIntegration) return run;
  await restoreIssues(run, transfer);
  if (!files) return run;
  // New logs are numbered on from those that the last worker wrote.
  await unpackLogs(git, runId, folder);
  if (isReused) return run;
  await restoreList(run, files.tree);
  await run.snapshots.take();
  if (!recorder.state.current) await install(run);
  return run;
}

async function checkOut(git: Git, target: string[]): Promise<void> {
  await git.run(["checkout", "--quiet", "--force", ...target]);
}

/** Gives the clone the files that the run last left or, in the middle of an iteration, those that its agent left. */
async function restoreIntegration(clone: Clone, { runId, files, current }: State): Promise<void> {
  const { git } = clone;
  if (!files) return;
  const attempt = current?.reply && (await git.resolve(refs.attempt(runId, current.number)));
  const { tree, head }: Pick<Snapshot, "tree" | "head"> = attempt
    ? { tree: attempt, head: await git.resolve(`${attempt}^`) }
    : files;
  if (attempt) await checkOut(git, ["-B", runBranch(runId), required(head, "commit")]);
  const uncommitted = (await git.diff(head, tree)).map(({ path }) => path);
  await new SafeWriter(git, clone.folderOf(runId)).checkOut(tree, uncommitted, { label: ROUTINE, heldBy: head });
  await git.run(["reset", "--quiet"]);
}

/** Confinement is tried once for each run and its choice of agents, and the result is kept here. */
const obstacles = new Map<string, string | null>();

/** Resolves to why this worker cannot confine the run's agents, or to null. An obstacle is recorded once. */
async function whyUnconfined(recorder: Recorder, env: NodeJS.ProcessEnv, stop: AbortSignal): Promise<string | null> {
  const { runId, input, settings } = recorder.state;
  const key = JSON.stringify([runId, settings.confine, settings.sandbox, settings.allowWrite, allAgents(settings)]);
  if (!obstacles.has(key)) {
    const { unconfinedBecause } = await tryConfinement({ input, settings, env, stop });
    obstacles.set(key, unconfinedBecause);
    if (unconfinedBecause)
      recorder.record({ type: "notice", text: `On ${hostname()}, the agent is not confined: ${unconfinedBecause}.` });
  }
  return obstacles.get(key) ?? null;
}
