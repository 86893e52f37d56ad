import { refuseUnfitAgents } from "../../../agents/agents.ts";
import type { Snapshot } from "../../../core/events.ts";
import { INTEGRATION } from "../../../core/lanes.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { type Recorder, required, type State } from "../../../core/state.ts";
import type { Run, Sync } from "../../../engine/context.ts";
import { install } from "../../../engine/session/install.ts";
import { checkSandbox } from "../../../engine/session/preconditions.ts";
import { openWorkspace } from "../../../engine/session/workspace.ts";
import { Git } from "../../../system/git/git.ts";
import { Keeper, ROUTINE } from "../../../system/git/keeper.ts";
import { refs } from "../../../system/git/refs.ts";
import { hasIdentity, RALPH_IDENTITY } from "../../../system/git/repository.ts";
import { makePrivateFolder } from "../../../system/home.ts";
import { markEnvironment } from "../../../system/process/marks.ts";
import type { StopSignals } from "../../../system/process/program.ts";
import { openSandbox } from "../../../system/sandbox/open.ts";
import { outsidePath } from "../../../system/sandbox/policy.ts";
import { unpackLogs } from "../logs.ts";
import type { Clone } from "./clone.ts";
import { tryOnWorker } from "./confining.ts";
import type { GitTransfer } from "./git-transfer.ts";
import { publish } from "./publish.ts";
import { recallList } from "./task-list.ts";
import { lacksUnacceptedWork } from "./unaccepted.ts";

/** A run on Temporal has no tracker, so it syncs only its branch on the remote. */
function branchSync(courier: GitTransfer): Sync {
  return {
    note() {},
    exchange: (run) => publish(run, courier, false),
    async show() {},
    close: (run, ending) => publish(run, courier, true).then(() => ending),
    rollBack: async () => [],
  };
}

interface Furnishings {
  clone: Clone;
  courier: GitTransfer;
  recorder: Recorder;
  /** Its number on this worker, which is a lane's `RALPH_LANE`. */
  slot: number;
  isTrunk: boolean;
  env: NodeJS.ProcessEnv;
  mark: string;
  stop: StopSignals;
}

/** Equal for two states when a clone that was left in the one will do for the other. Every task resets a lane's. */
export function printOf({ runId, files, current, merge, stale }: State, isTrunk: boolean): string | null {
  if (!isTrunk) return runId;
  return current || merge || stale ? null : `${runId} ${files?.tree} ${files?.head}`;
}

/** Makes a clone ready for the stages, and refuses a run that this machine cannot serve. */
export async function openPlace({
  clone,
  courier,
  recorder,
  slot,
  isTrunk,
  mark,
  stop,
  ...given
}: Furnishings): Promise<Run> {
  const { git, own } = clone;
  const { runId, input, settings } = recorder.state;
  const isAsLeft = await clone.enter(printOf(recorder.state, isTrunk));
  // Checks and builds ask git for tags, and for branches to compare with.
  await courier.fetch({ logs: isTrunk, project: !isAsLeft });
  await courier.prove();
  if (isTrunk && (await lacksUnacceptedWork(git, recorder.state))) recorder.record({ type: "work-dropped" });
  const { files } = recorder.state;
  const head = files?.head ?? (await git.run(["rev-parse", refs.objects(runId, "start")]));
  if (!isAsLeft) await checkOut(git, isTrunk ? ["-B", runBranch(runId), head] : ["--detach", head]);
  if (!isAsLeft && isTrunk) await layOutTrunk(clone, recorder.state);
  refuseUnfitAgents(settings, input.cwd, given.env);
  await checkSandbox({ input, settings, flags: {} }, given.env);

  const unconfinedBecause = await tryOnWorker(recorder, given.env, stop.cancel);
  const request = { input, env: given.env, mark, settings: () => ({ ...recorder.state.settings, unconfinedBecause }) };
  const PATH = outsidePath(request);
  const env = (await hasIdentity(git)) ? given.env : { ...given.env, ...RALPH_IDENTITY };
  const folder = clone.folderOf(runId);
  makePrivateFolder(folder);
  const run = await openWorkspace(
    {
      folder,
      env,
      users: new Git(git.root, markEnvironment({ ...env, PATH }, mark)),
      mark,
      stop,
      sync: branchSync(courier),
      sandboxFor: (place) => openSandbox({ ...request, place }),
    },
    Object.assign(recorder, {
      root: git.root,
      own,
      lane: isTrunk ? (input.parallel ? INTEGRATION : null) : slot,
      issues: null,
      tell() {},
    }),
  );
  await run.snapshots.open(null);
  if (!isTrunk || !files) return run;
  // Its logs are numbered on from those of the last trunk.
  await unpackLogs(git, runId, folder);
  if (isAsLeft) return run;
  await recallList(run, files.tree);
  await run.snapshots.take();
  if (!recorder.state.current) await install(run);
  return run;
}

async function checkOut(git: Git, target: string[]): Promise<void> {
  await git.run(["checkout", "--quiet", "--force", ...target]);
}

/** As the run last left it or, in an iteration, as its agent did. */
async function layOutTrunk(clone: Clone, { runId, files, current }: State): Promise<void> {
  const { git } = clone;
  if (!files) return;
  const attempt = current?.reply && (await git.resolve(refs.attempt(runId, current.number)));
  const { tree, head }: Pick<Snapshot, "tree" | "head"> = attempt
    ? { tree: attempt, head: await git.resolve(`${attempt}^`) }
    : files;
  if (attempt) await checkOut(git, ["-B", runBranch(runId), required(head, "commit")]);
  const uncommitted = (await git.diff(head, tree)).map(({ path }) => path);
  await new Keeper(git, clone.folderOf(runId)).checkOut(tree, uncommitted, { label: ROUTINE, heldBy: head });
  await git.run(["reset", "--quiet"]);
}
