// What happens when a lane takes a task, and when it gives one back unfinished.
import { required } from "../../core/state.ts";
import { mergeCommits } from "../../system/git/merge.ts";
import { refs } from "../../system/git/refs.ts";
import { ROUTINE } from "../../system/git/restore/safe-writer.ts";
import type { Run } from "../context.ts";
import { install } from "../worktree/install.ts";
import { checkOut, type Lanes } from "./lanes.ts";

/** Checks out the integration branch in the lane's worktree, and restores earlier attempts' work on top of it. */
export async function prepareLane(run: Run, lane: number, lanes?: Lanes): Promise<void> {
  const { base, task } = required(run.state.lanes[lane], "such lane");
  // On Temporal a lane is a clone, which keeps its stash from task to task and from run to run.
  await (lanes ? lanes.reset(lane) : run.snapshots.git.run(["stash", "clear"]));
  await checkOut(run, base);
  await lanes?.copyUsersFiles(run.snapshots.git.root);
  await install(run);
  const earlier = run.state.setAside.find((each) => each.task === task);
  const restored = earlier?.restore ? await restoreWork(run, required(base.head, "commit"), earlier.shelf) : false;
  run.record({ type: "lane-ready", files: restored ? await run.snapshots.take() : base, restored });
}

/** Work that conflicts with the tip is not restored, because writing it again costs less than a bad merge. */
async function restoreWork(
  { snapshots: { git, index, special, safeWriter }, own }: Run,
  tip: string,
  shelf: string,
): Promise<boolean> {
  if ((await git.resolve(shelf)) === null) return false;
  const { tree, conflicts } = await mergeCommits(git, [tip, shelf], { list: special.tasks, scratch: own });
  if (conflicts.length > 0) return false;
  const paths = (await git.changedPaths(tip, tree)).filter((path) => !special.tunable.includes(path));
  await safeWriter.checkOut(tree, paths, { label: ROUTINE, index, heldBy: tip });
  return true;
}

/** Takes a lane's task back. This needs no worktree, because the lane's files are in a snapshot. */
export async function release(integration: Run, lane: number): Promise<void> {
  const { base, files } = required(integration.state.lanes[lane], "such lane");
  const work = files && files.checkPrint !== base.checkPrint ? { tree: files.tree, head: base.head } : null;
  const shelf = work && refs.setAside(integration.state.runId, work.tree);
  if (work && shelf) await integration.snapshots.keep(shelf, work, "Unfinished work of a lane");
  integration.record({ type: "lane-released", lane, shelf });
}
