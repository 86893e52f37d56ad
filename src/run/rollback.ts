import type { JournalEvent } from "../core/events.ts";
import { required } from "../core/state.ts";
import { pointOf, timeline } from "../core/timeline.ts";
import { readJournal } from "../journal/read.ts";
import type { Git } from "../workspace/git.ts";
import { refs } from "../workspace/refs.ts";
import { restore } from "../workspace/restore.ts";
import { commitMessage } from "./committing.ts";
import { closeLanes } from "./lanes/drive.ts";
import type { Session } from "./session.ts";

export interface RolledBack {
  /** Holds the files as they were. */
  ref: string;
  /** Paths that went back although a person had edited them since. */
  overwritten: string[];
  /** What on the tracker or the remote did not go back. */
  remaining: string[];
}

/** Takes the paths that the run has changed since an iteration back to how that one left them. */
export async function rollBack(run: Session, to: number | "undo"): Promise<RolledBack> {
  const { snapshots, taskList } = run;
  const { git, special } = snapshots;
  await closeLanes(run);
  const { events } = readJournal(run.folder);
  const { files: target, state: then, end } = pointOf(events, to);
  const changed = await changedSince(git, events, end);

  snapshots.admitHeld();
  await taskList.takePersonsEdits();
  const { runId, files: left } = run.state;
  const saved = await snapshots.take();
  const ref = refs.beforeRollback(runId, saved.tree);
  await snapshots.keep(ref, saved, "The files before a rollback");
  if (saved.index)
    await snapshots.keep(refs.tree(runId, saved.index), { ...saved, tree: saved.index }, "Staged before a rollback");

  const edited = new Set((await git.diff(required(left, "snapshot").tree, saved.tree)).map(({ path }) => path));
  // Only the marks go back in a task list that a person has edited, or that is in no snapshot.
  const list = special.tasks;
  const spared = list !== null && (edited.has(list) || !changed.has(list)) ? [list] : [];
  const subject = to === "undo" ? "Undo the last rollback" : `Roll back to iteration ${to}`;
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  await restore(snapshots, { now: saved, target, chosen: (path) => changed.has(path), spared, message });
  if (spared.length > 0) {
    const wanted = new Map(then.tasks.map(({ id, status }) => [id, status]));
    await taskList.mark(run.state.tasks.map((task) => ({ ...task, status: wanted.get(task.id) ?? task.status })));
  }

  const paths = (await git.changedPaths(saved.tree, target.tree)).filter((path) => changed.has(path));
  const [files, accepted] = [required(then.files, "snapshot"), required(then.accepted, "accepted state")];
  run.record({ type: "rolled-back", to, saved, paths, files, accepted });
  const remaining = await run.outside.rollBack(run, then);
  for (const text of remaining) run.record({ type: "notice", text });
  await taskList.takePersonsEdits();
  return { ref, overwritten: paths.filter((path) => edited.has(path) && !spared.includes(path)), remaining };
}

/** The paths that agents and rollbacks changed after the event at an index. */
async function changedSince(git: Git, events: JournalEvent[], index: number): Promise<Set<string>> {
  const changed = new Set(
    events.slice(index + 1).flatMap((event) => (event.type === "rolled-back" ? event.paths : [])),
  );
  for (const { before, after } of timeline(events).filter(({ end, lane }) => end > index && lane === undefined)) {
    for (const { path } of await git.diff(before.tree, after.tree)) changed.add(path);
  }
  return changed;
}
