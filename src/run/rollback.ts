import { UsageError } from "../core/errors.ts";
import type { JournalEvent, Snapshot } from "../core/events.ts";
import { fold } from "../core/fold.ts";
import { required, type State } from "../core/state.ts";
import { spanOf, timeline } from "../core/timeline.ts";
import { readJournal } from "../journal/read.ts";
import { refs } from "../workspace/refs.ts";
import { restore } from "../workspace/restore.ts";
import { commitMessage } from "./committing.ts";
import type { Run } from "./context.ts";
import { closeIteration } from "./loop.ts";

/** Takes the paths that the run changed back to how an iteration left them. Resolves to the ref that holds them as they were. */
export async function rollBack(run: Run, to: number | "undo"): Promise<string> {
  const { snapshots, taskList } = run;
  await closeIteration(run);
  const { events } = readJournal(run.folder);
  const spans = timeline(events);
  const { after: target, state: then } = to === "undo" ? beforeLastRollback(events) : spanOf(spans, to);

  const changed = new Set<string>();
  for (const { before, after } of spans) {
    for (const { path } of await snapshots.git.diff(before.tree, after.tree)) changed.add(path);
  }
  snapshots.admitHeld();
  const saved = await snapshots.take();
  const ref = refs.beforeRollback(run.state.runId, saved.tree);
  await snapshots.keep(ref, saved, "The files before a rollback");
  if (saved.index)
    await snapshots.keep(
      refs.tree(run.state.runId, saved.index),
      { ...saved, tree: saved.index },
      "Staged before a rollback",
    );

  const subject = to === "undo" ? "Undo the last rollback" : `Roll back to iteration ${to}`;
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  await restore(snapshots, { now: saved, target, chosen: (path) => changed.has(path), spared: [], message });
  run.record({
    type: "rolled-back",
    to,
    saved,
    files: required(then.files, "snapshot"),
    accepted: required(then.accepted, "accepted state"),
  });

  // A task list that git ignores is in no snapshot.
  if (!changed.has(snapshots.special.tasks ?? "")) {
    const wanted = new Map(then.tasks.map(({ id, status }) => [id, status]));
    await taskList.mark(run.state.tasks.map((task) => ({ ...task, status: wanted.get(task.id) ?? task.status })));
  }
  await taskList.takePersonsEdits();
  return ref;
}

function beforeLastRollback(events: JournalEvent[]): { after: Snapshot; state: State } {
  const index = events.findLastIndex(({ type }) => type === "rolled-back");
  const event = events[index];
  if (event?.type !== "rolled-back")
    throw new UsageError("This run has not been rolled back.", "There is nothing to undo.");
  return { after: event.saved, state: fold(events.slice(0, index)) };
}
