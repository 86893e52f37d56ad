import { required } from "../core/state.ts";
import { tasksWithout } from "../core/steering.ts";
import { refs } from "../workspace/refs.ts";
import type { Run } from "./context.ts";
import { promptFiles } from "./protection.ts";
import { differingPaths, undo } from "./undo.ts";

/** Takes back the held work that a person has rejected, and reopens its tasks. It is safe to repeat. */
export async function undoRejected(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const held = required(state.held, "held work");
  const { iteration, after } = held;
  const target = held.before.files;
  const shelf = refs.shelf(state.runId, iteration);
  const base = await snapshots.store(target, "The last accepted files");
  await snapshots.keep(shelf, { tree: after.tree, head: base }, `Rejected after iteration ${iteration}`);

  await undo(run, {
    now: await snapshots.take(),
    target,
    paths: (await differingPaths(run, target, after)).filter((path) => !promptFiles(run).includes(path)),
    spared: snapshots.special.tunable,
    subject: `Undo the rejected work of iteration ${iteration}`,
  });
  await run.taskList.settle(tasksWithout(held, state.tasks));
  const files = await snapshots.take();
  await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after a rejection");
  run.record({ type: "rejection-undone", iteration, files, shelf });
}
