import { required } from "../../core/state.ts";
import { tasksWithout } from "../../core/steering.ts";
import { some } from "../../core/text.ts";
import { refs } from "../../system/git/refs.ts";
import type { Run } from "../context.ts";
import { promptFiles } from "../gates/protected-copies.ts";
import { differingPaths, undo, withPersonsCommits } from "../work/undo.ts";

/** Undoes the work that a person has rejected, and reopens its tasks. It is safe to repeat. */
export async function undoRejected(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const held = required(state.held, "held work");
  const { iteration, after } = held;
  const target = held.before.files;
  const shelf = refs.shelf(state.runId, iteration);
  const base = await snapshots.store(target, "The last accepted files");
  await snapshots.keep(shelf, { tree: after.tree, head: base }, `Rejected after iteration ${iteration}`);

  const now = await snapshots.take();
  const wanted = (await withPersonsCommits(run, after, target)).target;
  const paths = (await differingPaths(run, wanted, after)).filter((path) => !promptFiles(run).includes(path));
  const subject = `Undo the rejected work of iteration ${iteration}`;
  const ref = await undo(run, { now, target: wanted, paths, spared: snapshots.special.tunable, subject });
  const edited = await snapshots.git.changedPaths(after.tree, now.tree);
  const lost = edited.filter((path) => paths.includes(path) && path !== snapshots.special.tasks);
  const text = `Your later edits to ${some(lost)} went back with the rejected work. They are kept on ${ref}.`;
  if (lost.length > 0) run.record({ type: "notice", text, lasting: true });
  await run.taskList.settle(tasksWithout(held, state.tasks));
  const files = await snapshots.take();
  await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after a rejection");
  run.record({ type: "rejection-undone", iteration, files, shelf });
}
