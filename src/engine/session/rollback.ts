import type { JournalEvent, Snapshot } from "../../core/events.ts";
import { acceptedOf, required, type State } from "../../core/state.ts";
import { pointOf, type Span, timeline } from "../../core/timeline.ts";
import { recordMail } from "../../store/mailbox.ts";
import { readJournal } from "../../store/read.ts";
import { commitsBetween } from "../../system/git/commit-attribution.ts";
import { refs } from "../../system/git/refs.ts";
import { Copies } from "../../system/git/restore/copies.ts";
import { moveBack } from "../../system/git/restore/obstacles.ts";
import type { Replaced } from "../../system/git/restore/safe-writer.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { closeOpenWork } from "../local-driver.ts";
import { canAttributeCommits } from "../work/before-call.ts";
import { commitMessage } from "../work/commit-message.ts";
import { untrackedByAgent } from "../work/committing.ts";
import { awaitGitLocks } from "../work/git-locks.ts";
import { restoreWithNested } from "../work/nested.ts";
import { dropUntrackedSecrets } from "../work/secrets.ts";
import { inheritFromLaterRuns } from "./earlier-claims.ts";
import type { Session } from "./session.ts";

interface Changed {
  changed: Set<string>;
  /** The run made git track these files or stop tracking them, as with `git rm --cached`, and did not edit them. */
  inGitOnly: string[];
}

export interface RolledBack {
  /** This ref holds the files as they were before the rollback. */
  ref: string;
  /** These paths went back although a person had edited them since. */
  overwritten: string[];
  /** These paths went back too, and the person's edits to them are not on that ref. */
  unsaved: string[];
  replaced: Replaced;
  /** These sentences say what could not be rolled back on the tracker or the remote. */
  remaining: string[];
}

/** Takes the paths that the run has changed since an iteration back to how that one left them. */
export async function rollBack(run: Session, to: number | "undo"): Promise<RolledBack> {
  const { snapshots, taskList } = run;
  const { git, special } = snapshots;
  await closeForRollback(run);
  const { events } = readJournal(run.folder);
  const { files: target, state: then, end } = pointOf(events, to);
  const { changed, inGitOnly } = await changedSince(run, events, end);

  const saved = await takeFiles(run);
  const ref = await keepForUndo(run, saved);
  const { files: left } = run.state;

  const edited = new Set((await git.diff(required(left, "snapshot").tree, saved.tree)).map(({ path }) => path));
  // Only the marks go back in a task list that a person has edited, or that is in no snapshot.
  const list = special.tasks;
  const sparesList =
    list.length > 0 && (list.some((path) => edited.has(path)) || !list.some((path) => changed.has(path)));
  const spared = [...inGitOnly, ...(sparesList ? list : [])];
  const subject = to === "undo" ? "Undo the last rollback" : `Roll back to iteration ${to}`;
  const message = await commitMessage(run, subject, `The files as they were are on ${ref}.`);
  const undone = to === "undo" ? events.findLast((event) => event.type === "rolled-back") : undefined;
  const overlay = undone?.kept ? Copies.open(undone.kept) : null;
  const chosen = (path: string): boolean => changed.has(path) || inGitOnly.includes(path);
  const replaced = await restoreWithNested(run, { now: saved, target, chosen, spared, message, overlay });
  for (const move of undone?.moved ?? []) moveBack(git.root, move);
  if (sparesList) {
    const wanted = new Map(then.tasks.map(({ id, status }) => [id, status]));
    await taskList.mark(run.state.tasks.map((task) => ({ ...task, status: wanted.get(task.id) ?? task.status })));
  }

  const paths = (await changedFiles(snapshots, target, saved)).filter((path) => changed.has(path));
  const [files, accepted] = [required(then.files, "snapshot"), acceptedOf(then)];
  run.record({
    type: "rolled-back",
    to,
    saved,
    paths,
    ...(inGitOnly.length > 0 && { inGitOnly }),
    files,
    accepted,
    attention: then.attention,
    ...(to === "undo" && { held: then.held }),
    kept: replaced.copies?.folder,
    moved: replaced.moved,
  });
  const closed = then.tasks.flatMap((task) => task.closed ?? []);
  if (closed.length > 0) run.record({ type: "tasks-changed", changed: [], order: null, closed });
  const remaining = await syncRollback(run, then);
  const unsaved = await unsavedEdits(snapshots, replaced, required(left, "snapshot"), saved);
  const overwritten = paths.filter((path) => edited.has(path) && !spared.includes(path) && !unsaved.includes(path));
  return { ref, overwritten, unsaved, replaced, remaining };
}

export async function closeForRollback(run: Session): Promise<void> {
  await inheritFromLaterRuns(run);
  // An approval that is still in the mailbox was given to the work as it is now.
  recordMail(run);
  await closeOpenWork(run);
  await awaitGitLocks(run);
}

/** Takes a snapshot that has all that a person has done since the run stopped. */
export async function takeFiles({ snapshots, taskList, own }: Session): Promise<Snapshot> {
  snapshots.includeUserEdits();
  await taskList.takePersonsEdits();
  await dropUntrackedSecrets(snapshots, own);
  return snapshots.take();
}

/** Resolves to the ref that keeps the files from before a rollback. */
export async function keepForUndo({ snapshots, state: { runId } }: Session, saved: Snapshot): Promise<string> {
  const ref = refs.beforeRollback(runId, saved.tree);
  await snapshots.keep(ref, saved, "The files before a rollback");
  if (saved.index)
    await snapshots.keep(refs.tree(runId, saved.index), { ...saved, tree: saved.index }, "Staged before a rollback");
  return ref;
}

/** Brings the tracker, the user's branch and the run's tasks in line with `then`, and says what could not follow. */
export async function syncRollback(run: Session, then: State): Promise<string[]> {
  const remaining = await run.sync.rollBack(run, then);
  for (const text of remaining) run.record({ type: "notice", text });
  await run.taskList.takePersonsEdits();
  return remaining;
}

/** Lists the paths that a person committed during one of these spans, and that no other commit or edit has changed. */
async function personsPaths({ state, snapshots: { git } }: Session, spans: Span[]): Promise<string[]> {
  const [first, last] = [spans[0], spans.at(-1)];
  const commits =
    first && last ? await commitsBetween(git, first.before.head, last.after.head, canAttributeCommits(state)) : [];
  if (!last || !commits.some(({ maker }) => maker === "person")) return [];
  const positionOf = ({ head }: Snapshot): number => commits.findIndex(({ id }) => id === head);
  const ranges = spans.map(({ before, after }) => [positionOf(before), positionOf(after)] as const);
  const [theirs, others] = [new Set<string>(), new Set(await git.changedPaths(last.after.head, last.after.tree))];
  for (const [at, { id, parent, maker }] of commits.entries()) {
    const isTheirs = maker === "person" && ranges.some(([from, to]) => from < at && at <= to);
    for (const path of await git.changedPaths(parent, id)) (isTheirs ? theirs : others).add(path);
  }
  return [...theirs].filter((path) => !others.has(path));
}

/** Lists the replaced files that had changed since the run left them, and whose bytes are not in `saved`. */
async function unsavedEdits(
  { git, exact }: Snapshots,
  { copies }: Replaced,
  left: Snapshot,
  saved: Snapshot,
): Promise<string[]> {
  if (!copies) return [];
  const inTree = await git.files(saved.tree);
  const edited = new Set([...exact.differing(left, saved), ...exact.outputs(saved)]);
  return copies.paths.filter((path) => !inTree.has(path) || edited.has(path));
}

export async function changedFiles({ git, exact, nested }: Snapshots, from: Snapshot, to: Snapshot): Promise<string[]> {
  const unseen = [...exact.differing(from, to), ...(await nested.changedPaths(from, to))];
  return [...new Set([...(await git.changedPaths(from.tree, to.tree)), ...unseen])];
}

/** Lists the paths that agents and rollbacks changed after the event at `index`. */
async function changedSince(run: Session, events: JournalEvent[], index: number): Promise<Changed> {
  const { git, special } = run.snapshots;
  const rollbacks = events.slice(index + 1).filter((event) => event.type === "rolled-back");
  const changed = new Set(rollbacks.flatMap(({ paths }) => paths));
  const spans = timeline(events).filter(({ end, lane }) => end > index && lane === undefined);
  const persons = new Set(await personsPaths(run, spans));
  const unstaged = spans.length > 0 ? await untrackedByAgent(run, required(run.state.files, "snapshot")) : [];
  const retracked = new Set([...unstaged, ...rollbacks.flatMap(({ inGitOnly = [] }) => inGitOnly)]);
  for (const { before, after } of spans) {
    for (const path of await changedFiles(run.snapshots, before, after)) if (!persons.has(path)) changed.add(path);
    for (const { path, from, to } of await git.diff(before.head, after.head)) if (!from || !to) retracked.add(path);
  }
  const inGitOnly = [...retracked].filter(
    (path) => !changed.has(path) && !persons.has(path) && !special.tasks.includes(path),
  );
  return { changed, inGitOnly };
}
