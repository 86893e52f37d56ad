// A worker uses the same `Sync` as a local run. The integration lane may move to another worker at any time, so the
// outbox and the record of pushes are copied to the journal, and the copy of the issues is built again.

import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { MachineError, UsageError } from "../../../core/errors.ts";
import type { Fact } from "../../../core/events.ts";
import { entryOf } from "../../../core/merge-queue.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { canSync } from "../../../core/schedule.ts";
import { hasPendingWork, type Recorder, required } from "../../../core/state.ts";
import { isOpen, isUnfinished, type Task } from "../../../core/tasks.ts";
import { some } from "../../../core/text.ts";
import { Cancelled, type Run } from "../../../engine/context.ts";
import { listFile } from "../../../engine/lanes/stack.ts";
import type { Runtime } from "../../../engine/session/runtime.ts";
import { Sync } from "../../../engine/sync/sync.ts";
import { advanceTo, joinCommits, tipOf } from "../../../engine/work/persons-commits.ts";
import type { Publication } from "../../../services/publish/destination.ts";
import type { Push } from "../../../services/publish/push.ts";
import { replaceFile } from "../../../system/files/record.ts";
import { isAncestor } from "../../../system/git/history.ts";
import { refs } from "../../../system/git/refs.ts";
import { refuseOldGit } from "../../../system/git/repository.ts";
import { Outage } from "../../../system/http/http.ts";
import { listFilesOf } from "../../../tasks/list-files.ts";
import type { MirroredIssue } from "../../../tasks/trackers/mirror.ts";
import type { Outbox } from "../../../tasks/trackers/outbox.ts";
import { reconcile } from "../../../tasks/trackers/reconcile.ts";
import type { Issue } from "../../../tasks/trackers/tracker.ts";
import type { GitTransfer } from "./git-transfer.ts";

/** An issue can be withdrawn after its task was assigned. The next sync drops the task, and until then it has this text. */
const WITHDRAWN = "This issue has just been closed, or is no longer for Ralph. Change nothing.";

interface SyncRecords {
  outbox?: Outbox["contents"] | undefined;
  publication?: Publication | undefined;
}

export interface WorkerRecorder extends Recorder {
  /** Sends a fact ahead of the step's others. Resolves to whether the server has it. */
  recordNow(fact: Fact): Promise<boolean>;
}

export function openSync(recorder: WorkerRecorder, { users, stop, folder }: Runtime, transfer: GitTransfer): Sync {
  const sync: Sync = new Sync(Object.assign(recorder, { folder }), {
    users,
    stop,
    outboxFolder: folder,
    push: pushFromWorker(transfer),
    delivery: {
      exchange: (run) => publishBranch(run, transfer, { isStopping: false }),
      deliver: async (run) => (canSync(run.state) ? publishBranch(run, transfer, { isStopping: true }) : undefined),
    },
    async backUpOutbox() {
      const fact = unsavedRecords({ sync, state: recorder.state });
      if (fact && !(await recorder.recordNow(fact))) throw new Outage("The Temporal server does not answer.");
    },
  });
  const { outbox, publication }: SyncRecords = recorder.state.syncRecords ?? {};
  if (outbox) sync.tracker?.outbox.save(outbox);
  if (publication) sync.publisher.save(publication);
  return sync;
}

/** Returns a fact with the records that differ from the journal's, if any do. An issue's body stays out of the history. */
export function unsavedRecords({ sync, state }: Pick<Run, "sync" | "state">): Fact | null {
  const all: SyncRecords = {
    outbox: sync.tracker?.outbox.contents,
    publication: sync.publisher.publication ?? undefined,
  };
  const records = JSON.parse(JSON.stringify(all, (key, value) => (key === "body" ? "" : value)));
  const changed = Object.entries(records).filter(
    ([name, record]) => JSON.stringify(record) !== JSON.stringify(state.syncRecords?.[name]),
  );
  return changed.length > 0 ? { type: "sync-saved", records: Object.fromEntries(changed) } : null;
}

/** Builds this worker's copy of the issues. The journal gives the tasks and their status, and the tracker their text. */
export async function restoreIssues(run: Run, transfer: GitTransfer): Promise<void> {
  const { state, sync, snapshots, taskList } = run;
  if (!sync.tracker) return;
  const { mirror, outbox } = sync.tracker;
  const tracker = await sync.tracker.connect(run);
  const read = <T>(call: () => Promise<T[]>, isOptional = false): Promise<T[]> =>
    transfer.retry(() =>
      call().catch((error: unknown) => {
        if (run.cancel.aborted) throw new Cancelled();
        if (isOptional && error instanceof UsageError) return [];
        throw error instanceof Outage ? new MachineError(error.message) : error;
      }),
    );
  if (!state.origin) {
    const nothingKnown = { git: snapshots.git, outbox, before: [], givenUp: [] };
    mirror.issues = await read(async () => (await reconcile(tracker, nothingKnown)).issues);
    return;
  }

  const cached = mirror.issues.filter(({ body }) => body !== WITHDRAWN);
  const needed = state.lane === null ? state.tasks.filter(isOpen).map(({ id }) => id) : [state.lanes[state.lane]?.task];
  const isCached = needed.every((id) => cached.some((issue) => issue.id === id));
  const listed = await read(async () => (await tracker.list()).issues, isCached);
  // An issue that Ralph has just closed is no longer listed, but the outbox still has its key.
  const marked = outbox.contents.shown.map((issue) => ({ ...issue, body: WITHDRAWN }));
  const known = new Map([...marked, ...cached, ...listed].map((issue) => [issue.id, issue]));
  mirror.issues = state.tasks.flatMap((task) => issueFor(task, known.get(task.id)));
  taskList.keep(await taskList.read());
}

function issueFor(task: Task, known: Issue | undefined): MirroredIssue[] {
  const { id, title, status, dependsOn: blockers } = task;
  if (status === "dropped" || (!known && !isUnfinished(task))) return [];
  return [{ key: "", url: "", stage: "open", body: WITHDRAWN, ...known, id, title, status, blockers }];
}

/**
 * Moves the run's branch on the remote to the tip. If a person has pushed to it, their commits are taken in instead. The
 * history has already accepted the tip, so even a worker whose lease has ended can push nothing else.
 */
async function publishBranch(run: Run, transfer: GitTransfer, { isStopping }: { isStopping: boolean }): Promise<void> {
  const { git } = run.snapshots;
  const branch = runBranch(run.state.runId);
  const tip = tipOf(run);
  const theirs = await transfer.retry(async () => {
    const there = await transfer.remote.fetchBranch(branch);
    if (there !== null && !(await isAncestor(git, there, tip))) return there;
    if (there !== tip) await transfer.remote.moveBranch(branch, there, tip);
    return null;
  });
  if (theirs === null || (isStopping && (await isAncestor(git, tip, theirs)))) return;

  const kept = refs.tip(run.state.runId);
  await git.run(["update-ref", kept, tip]);
  if (!isStopping) return takeIn(run, theirs, `The commits that were pushed to ${branch}`);
  const text = `${branch} has commits that the run has not taken in. Its own work is on ${kept}.`;
  run.record({ type: "notice", text, lasting: true });
}

function pushFromWorker({ remote }: GitTransfer): Push {
  return async ({ state, snapshots: { git } }, { branch }, commit) => {
    try {
      const there = await remote.fetchBranch(branch);
      if (there === null || !(await isAncestor(git, commit, there)))
        await remote.push([`${commit}:refs/heads/${branch}`]);
      return null;
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      const own = runBranch(state.runId);
      const byHand = branch === own ? "" : `, or merge ${own} into ${branch} yourself`;
      return { cause: error.message.replace(/\.$/, ""), next: `mend that${byHand}; then ralph resume` };
    }
  };
}

async function takeIn(run: Run, theirs: string, subject: string): Promise<void> {
  const { state, snapshots, taskList } = run;
  const { git, special } = snapshots;
  const tip = tipOf(run);
  if (!(await isAncestor(git, tip, theirs))) await refuseOldGit(git, "Merging a person's commits");
  const { target, conflicts } = await joinCommits(run, theirs);
  const fix = `Merge the remote's ${refs.tip(state.runId)} into that branch, or revert them.`;
  if (conflicts.length > 0) throw new MachineError(`${subject} conflict with the run's, in ${some(conflicts)}. ${fix}`);
  const { head, tree } = required(state.files, "snapshot");
  const unfinished = new Set((await git.diff(tip, tree)).map(({ path }) => path));
  const changes = await git.diff(tip, target);
  const inTheWay = changes
    .map(({ path }) => path)
    .filter((path) => !special.tasks.includes(path) && unfinished.has(path));
  // No later iteration commits or undoes accepted files, so waiting would end the run with its work unpushed.
  if (inTheWay.length > 0 && !hasPendingWork(state))
    throw new MachineError(`${subject} change ${some(inTheWay)}, which the run has changed and not committed. ${fix}`);
  if (head !== tip || inTheWay.length > 0)
    return run.record({ type: "notice", text: `${subject} wait until the unfinished work here is settled.` });

  const base = await git.ask(["merge-base", tip, theirs]);
  const [before, now] = await Promise.all([listIn(run, base ?? tip), listIn(run, theirs)]);
  if (now !== before) {
    const name = `${state.input.tasksFile} on ${runBranch(state.runId)}`;
    if (now === null) throw new UsageError(`${name} has gone.`, "Push it again.");
    await taskList.takeCopy({ before: before ?? "", now, name });
  }
  await advanceTo(run, target);
  run.record({ type: "project-edited" });
}

/** Reads the task list from a snapshot, because a worker has no earlier copies of it. */
async function listIn({ state, cwd, snapshots: { git } }: Run, tree: string): Promise<string | null> {
  return (await listFilesOf(state.input, cwd)?.readFrom(git, tree)) ?? null;
}

/** Makes the list in this tree the one that the run last left. */
export async function restoreList(run: Run, tree: string): Promise<void> {
  const backup = await listIn(run, tree);
  if (backup !== null) run.taskList.keep({ backup });
}

/** Restores the text of the tasks that these iterations added, which their merge needs. */
export async function restoreAddedTasks(run: Run, iterations: number[]): Promise<void> {
  for (const number of iterations) {
    const { added, iteration } = entryOf(run.state, number);
    const list = added.length > 0 && iteration.landing && (await listIn(run, iteration.landing.files.tree));
    if (!list) continue;
    mkdirSync(dirname(listFile(run, number)), { recursive: true });
    replaceFile(listFile(run, number), list);
  }
}
