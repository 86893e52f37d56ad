import type { Snapshot } from "../../core/events.ts";
import { gateSpecs } from "../../core/gates.ts";
import { acceptedOf, hasPendingWork, required, type State } from "../../core/state.ts";
import { tasksWithout } from "../../core/steering.ts";
import { isOpen, type Task, taskLabel } from "../../core/tasks.ts";
import { oneLine, some } from "../../core/text.ts";
import type { Change } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { idleFingerprint } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { promptFiles } from "../gates/protected-copies.ts";
import { canAttributeCommits } from "./before-call.ts";
import { commitMessage } from "./commit-message.ts";
import { restoreWithNested } from "./nested.ts";
import { differingPaths, noteMoves, undo, withPersonsCommits } from "./undo.ts";

const MOST_NAMED = 20;

/** Says whether the files or the branch differ from the accepted ones, if only in a mode or in what a filter hides. */
export function hasWorkToShelve({ state, snapshots }: Run, work: Snapshot): boolean {
  const { files } = acceptedOf(state);
  const hidden = snapshots.exact.differing(files, work).filter((path) => !snapshots.special.tunable.includes(path));
  return work.checkPrint !== files.checkPrint || work.head !== files.head || hidden.length > 0;
}

/** Saves an iteration's `work` on a ref, and goes back to the accepted files. Resolves to the ref. */
export async function shelveWork(run: Run, work: Snapshot, iteration: number): Promise<string> {
  const { state, snapshots } = run;
  const found = await snapshots.take();
  const { target, commits } = await withPersonsCommits(run, found, acceptedOf(state).files);
  const shelf = refs.shelf(state.runId, iteration);
  // The shelf is a commit on top of the accepted files, so that `git show` has all of the work, committed or not.
  const base = await snapshots.store({ ...target, head: work.head }, "The last accepted files");
  await snapshots.keep(shelf, { ...work, head: base }, `Shelved in iteration ${iteration}`);
  const isOnShelf = commits.length === 0 && found.head === work.head;
  const now = state.input.objective && isOnShelf ? await dropCommits(run, found) : found;
  const replaced = await restoreWithNested(run, {
    now,
    target,
    chosen: (path) => !snapshots.isUserEdit(path),
    spared: snapshots.special.tunable,
    message: await commitMessage(run, `Undo the refused work of iteration ${iteration}`, `It is kept on ${shelf}.`),
  });

  noteMoves(run, replaced);
  const changes = (await snapshots.git.diff(now.tree, target.tree)).filter(
    ({ path }) => !snapshots.isUserEdit(path) && !snapshots.special.tunable.includes(path),
  );
  const text = describeShelving(changes, replaced.copies?.folder);
  if (text) run.record({ type: "notice", text });
  const named = some(commits.map(({ id, subject }) => `${id.slice(0, 7)} ${oneLine(subject, 60)}`));
  if (commits.length > 0)
    run.record({ type: "notice", text: `Not shelved, since the agent did not make these commits: ${named}` });
  return shelf;
}

/** Takes a losing idea's commits off the branch, unless one is pushed or may be a person's. Resolves to a new snapshot. */
async function dropCommits({ state, snapshots }: Run, now: Snapshot): Promise<Snapshot> {
  const { head } = acceptedOf(state).files;
  if (!head || !now.head || head === now.head || !canAttributeCommits(state)) return now;
  const range = ["rev-list", "--count", now.head, "--not", head];
  if ((await snapshots.git.run(range)) !== (await snapshots.git.run([...range, "--remotes"]))) return now;
  await snapshots.git.run(["update-ref", "-m", "ralph: shelve an idea", "HEAD", head, now.head]);
  return snapshots.take();
}

function describeShelving(changes: Change[], copies: string | undefined): string | null {
  const removed = changes.flatMap(({ path, to }) => (to ? [] : path));
  const restored = changes.flatMap(({ path, to }) => (to ? path : []));
  const list = (verb: string, paths: string[]): string[] =>
    paths.length > 0 ? [`${verb} ${some(paths, MOST_NAMED)}`] : [];
  const parts = [...list("removed", removed), ...list("put back", restored)];
  if (parts.length === 0) return null;
  return `Shelving ${parts.join(", and ")}.${copies ? ` What was there is in ${copies}` : ""}`;
}

/**
 * Shelves the unaccepted work on a task that a person has withdrawn, so that it cannot pass for the next task's. The
 * person's own edits must be in the accepted state by now.
 */
export async function shelveWithdrawnWork(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const withdrawn = findWithdrawn(state);
  if (!withdrawn) return;
  const { task, iteration } = withdrawn;
  // Once the work is shelved, any changes in the files come from a later call, which failed.
  if (await snapshots.git.resolve(refs.shelf(state.runId, iteration))) return;

  const shelf = await shelveAndRecord(run, iteration);
  const text = `${taskLabel(task)} is now ${task.status}, so the unaccepted work on it is set aside: git show ${shelf}`;
  run.record({ type: "notice", text, lasting: true });
}

/** Shelves the last iteration's unaccepted work, when the run turns to something else. */
export async function shelvePendingWork(run: Run): Promise<void> {
  const shelf = await shelveAndRecord(run, run.state.numbers.highest);
  run.record({ type: "notice", text: `The unaccepted work is set aside: git show ${shelf}`, lasting: true });
}

async function shelveAndRecord(run: Run, iteration: number): Promise<string> {
  const { state, snapshots } = run;
  const shelf = await shelveWork(run, await snapshots.take(), iteration);
  const files = await snapshots.take();
  await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after shelving");
  run.record({
    type: "surveyed",
    files,
    idlePrint: idleFingerprint(files, (await run.taskList.read()).content),
    // No check has run on a person's edits while the work lay on top of them.
    accepted: { ...acceptedOf(state), files, checks: [] },
    projectChecks: state.projectChecks,
    gates: gateSpecs(state),
  });
  return shelf;
}

function findWithdrawn(state: State): { task: Task; iteration: number } | null {
  const last = state.recent.at(-1);
  if (!last || last.assessment?.verdict.shelve || !hasPendingWork(state)) return null;
  const id = last.job.kind === "task" ? last.job.task : last.assessment?.evidence.claims.subject;
  const task = state.tasks.find((each) => each.id === id);
  const wasAccepted = last.landing && last.assessment?.verdict.refusals.length === 0;
  return task && !wasAccepted && !isOpen(task) && task.status !== "done" ? { task, iteration: last.number } : null;
}

/** Undoes the work that a person has rejected, and reopens its tasks. It is safe to repeat. */
export async function undoRejected(run: Run): Promise<void> {
  const { state, snapshots } = run;
  const approval = required(state.held, "held work");
  const { iteration, after } = approval;
  const target = approval.before.files;
  const shelf = refs.shelf(state.runId, iteration);
  const base = await snapshots.store(target, "The last accepted files");
  await snapshots.keep(shelf, { tree: after.tree, head: base }, `Rejected after iteration ${iteration}`);

  const now = await snapshots.take();
  const wanted = (await withPersonsCommits(run, after, target)).target;
  const paths = (await differingPaths(run, wanted, after)).filter((path) => !promptFiles(run).includes(path));
  const subject = `Undo the rejected work of iteration ${iteration}`;
  const ref = await undo(run, { now, target: wanted, paths, spared: snapshots.special.tunable, subject });
  const edited = await snapshots.git.changedPaths(after.tree, now.tree);
  const lost = edited.filter((path) => paths.includes(path) && !snapshots.special.tasks.includes(path));
  const text = `Your later edits to ${some(lost)} went back with the rejected work. They are kept on ${ref}.`;
  if (lost.length > 0) run.record({ type: "notice", text, lasting: true });
  await run.taskList.settle(tasksWithout(approval, state.tasks));
  const files = await snapshots.take();
  await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after a rejection");
  run.record({ type: "rejection-undone", iteration, files, shelf });
}
