import type { Snapshot } from "../core/events.ts";
import { hasPendingWork, required, type State } from "../core/state.ts";
import { isOpen, type Task, taskLabel } from "../core/tasks.ts";
import { refs } from "../workspace/refs.ts";
import { restore } from "../workspace/restore.ts";
import { idlePrint } from "../workspace/snapshots.ts";
import { commitMessage } from "./committing.ts";
import type { Run } from "./context.ts";

/** Keeps an iteration's `work` on a ref, which it resolves to, and goes back to the accepted files. */
export async function shelveWork(run: Run, work: Snapshot, iteration: number): Promise<string> {
  const { state, snapshots } = run;
  const { files: target } = required(state.accepted, "accepted state");
  const shelf = refs.shelf(state.runId, iteration);
  // On top of the accepted files, so that `git show` has all of the work, whether or not the agent committed it.
  const base = await snapshots.store({ ...target, head: work.head }, "The last accepted files");
  await snapshots.keep(shelf, { ...work, head: base }, `Shelved in iteration ${iteration}`);
  await restore(snapshots, {
    now: await snapshots.take(),
    target,
    chosen: (path) => !snapshots.isHeld(path),
    spared: snapshots.special.tunable,
    message: await commitMessage(run, `Undo the refused work of iteration ${iteration}`, `It is kept on ${shelf}.`),
  });
  return shelf;
}

/**
 * Unaccepted work on a task that a person has withdrawn must not pass for the next task's. Their own edits have to be
 * in the accepted state by now.
 */
export async function shelveWithdrawnWork(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const withdrawn = findWithdrawn(state);
  if (!withdrawn) return;
  const { task, iteration } = withdrawn;
  // Once it is shelved, any work in the files is that of a later call, which failed.
  if (await snapshots.git.resolve(refs.shelf(state.runId, iteration))) return;

  const shelf = await shelveWork(run, await snapshots.take(), iteration);
  const files = await snapshots.take();
  await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after shelving");
  run.record({
    type: "surveyed",
    files,
    idlePrint: idlePrint(files, (await run.taskList.read()).content),
    // No check has run on a person's edits while the work lay on top of them.
    accepted: { ...required(state.accepted, "accepted state"), files, checks: [] },
    projectChecks: state.projectChecks,
  });
  const text = `${taskLabel(task)} is now ${task.status}, so the unaccepted work on it is set aside: git show ${shelf}`;
  run.record({ type: "notice", text, lasting: true });
}

function findWithdrawn(state: State): { task: Task; iteration: number } | null {
  const last = state.recent.at(-1);
  if (!last || last.assessment?.verdict.shelve || !hasPendingWork(state)) return null;
  const id = last.job.kind === "task" ? last.job.task : last.assessment?.evidence.claims.subject;
  const task = state.tasks.find((each) => each.id === id);
  const wasAccepted = last.landing && last.assessment?.verdict.refusals.length === 0;
  return task && !wasAccepted && !isOpen(task) && task.status !== "done" ? { task, iteration: last.number } : null;
}
