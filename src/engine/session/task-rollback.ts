import { relativesOf } from "../../core/contributions.ts";
import { UsageError } from "../../core/errors.ts";
import type { Snapshot } from "../../core/events.ts";
import { type Relatives, reopenedBy, takesOut } from "../../core/reopening.ts";
import { deliversWork } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { hasPendingWork } from "../../core/state.ts";
import { findTask } from "../../core/task-choice.ts";
import { shellQuote } from "../../core/text.ts";
import { NetChanges } from "../../store/net-change.ts";
import { readJournal } from "../../store/read.ts";
import { refs } from "../../system/git/refs.ts";
import { refuseOldGit } from "../../system/git/repository.ts";
import { projectOfRun } from "../../system/home.ts";
import type { Run } from "../context.ts";
import { withPersonsEdits } from "../steps/baseline.ts";
import { commitMessage } from "../work/commit-message.ts";
import { restoreWithNested } from "../work/nested.ts";
import { differingPaths } from "../work/undo.ts";
import { refuseHeldWork } from "./launch.ts";
import { changedFiles, closeForRollback, keepForUndo, type RolledBack, syncRollback, takeFiles } from "./rollback.ts";
import type { Session } from "./session.ts";
import { planRemoval, type Removal } from "./task-removal.ts";

export interface TaskRolledBack extends Pick<RolledBack, "ref" | "replaced" | "remaining"> {
  /** This ref shows the work that was taken out. It is null if none was. */
  shelf: string | null;
  /** The work has stayed in the files for this reason. */
  obstacle: string | null;
  failingAnyway: string[];
  /** These tasks were reopened too. */
  relatives: Relatives;
}

interface Plan extends Pick<TaskRolledBack, "obstacle" | "relatives"> {
  removal: Removal | null;
}

/**
 * Takes one task's work out by a new commit, and reopens the task. If the work cannot come out cleanly, it throws and
 * changes nothing, unless it `mayKeepWork`: then it only reopens the task.
 */
export async function rollBackTask(run: Session, id: string, { mayKeepWork = false } = {}): Promise<TaskRolledBack> {
  const { snapshots } = run;
  await refuseOldGit(snapshots.git, "Taking one task out");
  await closeForRollback(run);
  refuseOthersHeldWork(run.state, id);
  // The run's own branch must first get the user's later commits, or the rollback could not reach theirs.
  if (deliversWork(run.state)) await run.sync.exchangeBranch(run);
  const saved = await takeFiles(run);
  const { removal, obstacle, relatives } = await planOrRefuse(run, id, saved, mayKeepWork);
  if (removal && (await differingPaths(run, saved, await snapshots.take())).length > 0)
    throw new UsageError("The project changed while the checks ran, so nothing was rolled back.", "Try again.");

  const to = { task: id, keepsWork: obstacle !== null, ...relatives };
  const reopened = reopenedBy(to);
  const ref = await keepForUndo(run, saved);
  const shelf = removal && (await keepWork(run, removal));
  const subject = `${removal ? "Roll back" : "Reopen"} ${id}`;
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  const target = await reopen(run, reopened, saved, removal?.target ?? saved);
  const changed = new Set(await differingPaths(run, saved, target));
  const chosen = (path: string): boolean => changed.has(path);
  const replaced = await restoreWithNested(run, {
    now: saved,
    target,
    chosen,
    spared: snapshots.special.tasks,
    message,
  });

  const files = await snapshots.take();
  await snapshots.keep(refs.tree(run.state.runId, files.tree), files, `The files after the rollback of ${id}`);
  const { accepted } = await withPersonsEdits(run, files, run.state);
  run.record({
    type: "rolled-back",
    to,
    saved,
    paths: await changedFiles(snapshots, saved, files),
    files,
    accepted: hasPendingWork({ files, accepted }) ? accepted : { ...accepted, checks: [] },
    attention: run.state.attention?.filter(({ task }) => !takesOut(to, task)),
    kept: replaced.copies?.folder,
    moved: replaced.moved,
  });
  const tasks = run.state.tasks.map((task) =>
    reopened.includes(task.id) ? { ...task, status: "open" as const } : task,
  );
  const remaining = await syncRollback(run, { ...run.state, tasks });
  return { ref, replaced, remaining, shelf, obstacle, relatives, failingAnyway: removal?.failingAnyway ?? [] };
}

/** Finds out how a task's work comes out of the files `now`, and throws if it cannot. It changes nothing. */
export async function planOrRefuse(run: Run, id: string, now: Snapshot, mayKeepWork = false): Promise<Plan> {
  const project = projectOfRun(run.folder);
  const changes = new NetChanges({ ...readJournal(run.folder), state: run.state, project }, run.snapshots.git);
  const other = changes.closedElsewhere(id);
  if (other) {
    throw new UsageError(
      `${id} was done by run ${other}, so run ${run.state.runId} cannot take it out. Nothing has changed.`,
      `Name that run: ralph ${mayKeepWork ? `redo ${shellQuote(id)} --run ${other}` : `rollback ${other} --task ${shellQuote(id)}`}`,
    );
  }
  const plan = await planRemoval(run, { task: id, changes, now });
  const [obstacle, removal] = plan && "obstacle" in plan ? [plan.obstacle, null] : [null, plan];
  if (obstacle && !mayKeepWork) {
    throw new UsageError(
      `${id} cannot be taken out, because ${obstacle}. Nothing has changed.`,
      `Roll back what builds on it first, or have the agent revise it in place: ralph redo ${shellQuote(id)} "NOTE"`,
    );
  }
  if (!plan && !mayKeepWork && findTask(run.state.tasks, id).status === "open")
    throw new UsageError(`${id} is open, and the files have no work of it.`, "There is nothing to roll back.");
  return { removal, obstacle, relatives: relativesOf(changes.historyOf(id), id) };
}

/** A rollback ends the wait for an approval, which must not let another task's work through. */
export function refuseOthersHeldWork(state: State, id: string): void {
  if (state.held?.task !== id || state.held.closed.some((each) => each !== id)) refuseHeldWork(state);
}

async function keepWork({ snapshots, state }: Session, { work }: Removal): Promise<string> {
  const ref = refs.undone(state.runId, work.to);
  const base = await snapshots.store({ tree: work.from, head: null }, "The files without a task's work");
  await snapshots.keep(ref, { tree: work.to, head: base }, "The work of a task that was rolled back");
  return ref;
}

/** Marks the tasks as open in the list. The target gets those marks too, unless the list has uncommitted edits. */
async function reopen(
  { state, snapshots, taskList }: Session,
  ids: string[],
  now: Snapshot,
  target: Snapshot,
): Promise<Snapshot> {
  const { git, special } = snapshots;
  const uncommitted = [
    ...(await git.changedPaths(now.head, now.tree)),
    ...(await git.changedPaths(now.head, now.index)),
  ];
  // A closed issue is reopened by `syncRollback`, which must still find it closed in the tracker's copy.
  await taskList.markSome("open", (task) => ids.includes(task.id) && !(state.input.tracker && task.status === "done"));
  if (!(await snapshots.holdsList()) || uncommitted.some((path) => special.tasks.includes(path))) return target;
  const [head, index] = [await git.treeOf(target.head), await git.treeOf(target.index)];
  return { ...target, head: await snapshots.withList(head), index: await snapshots.withList(index) };
}
