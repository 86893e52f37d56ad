import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { addedTasks, inLane, type SetAside } from "../../core/lanes.ts";
import { keepsWorkLocal } from "../../core/local-work.ts";
import { runBranch } from "../../core/run-branch.ts";
import { required } from "../../core/state.ts";
import { readyTasks } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { replaceFile } from "../../system/files/record.ts";
import { LaneGit } from "../../system/git/checkouts/lane-repository.ts";
import { isWorktree, removeWorktree } from "../../system/git/checkouts/worktrees.ts";
import { mergeCommits } from "../../system/git/merge.ts";
import { refs } from "../../system/git/refs.ts";
import { ROUTINE } from "../../system/git/restore/safe-writer.ts";
import { LIST_BACKUP, laneFolder, worktreeOf } from "../../system/home.ts";
import { Mirror } from "../../tasks/trackers/mirror.ts";
import type { Run } from "../context.ts";
import { openWorkspace, type RunResources } from "../session/workspace.ts";
import { ISSUES_MIRROR } from "../task-list.ts";
import { describeLeftOut } from "../work/users-work.ts";
import { chosenFiles, copyInto, instructionFiles } from "../worktree/copied-files.ts";
import { install } from "../worktree/install.ts";
import { keepWorktreeFiles, onlyCopiesIn } from "../worktree/unsaved-files.ts";
import { forgetWorktree, READY } from "../worktree/worktree.ts";
import { listFile } from "./stack.ts";

/** Looks after the lanes' worktrees. Each is made when it is first needed, and then serves task after task. */
export class Lanes {
  readonly #resources: RunResources;
  readonly #integration: Run;
  readonly #opened = new Map<number, Promise<Run>>();
  readonly #made = new Map<number, Promise<boolean>>();
  readonly #repositories = new Map<number, LaneGit>();
  #filesToCopy: Promise<string[][]> | undefined;
  /** `#filesToCopy` was found for these `--copy` patterns. `resume` can add to them. */
  #globs: string[] | undefined;

  constructor(resources: RunResources, integration: Run) {
    this.#resources = resources;
    this.#integration = integration;
  }

  /** Gives a lane a task. The lane gets a copy of the task list as it is now, which matches the lane's state. */
  assign(lane: number, task: string): void {
    const own = laneFolder(this.#resources.folder, lane);
    mkdirSync(own, { recursive: true });
    this.#integration.taskList.copyBackupTo(join(own, LIST_BACKUP));
    this.#integration.record({ type: "lane-assigned", lane, task });
  }

  /** Makes the worktrees that the first tasks will need, while the first checks run. */
  async warmUp(): Promise<void> {
    const { snapshots, state } = this.#integration;
    const [head, { tasks }] = await Promise.all([snapshots.git.head(), this.#integration.taskList.read()]);
    const lanes = Array.from({ length: Math.min(state.settings.lanes, readyTasks(tasks).length) }, (_, at) => at + 1);
    await allOf(lanes.map((lane) => this.#make(lane, head)));
  }

  /** Resolves to the `Run` for the steps of a lane that has a task. */
  open(lane: number): Promise<Run> {
    const opened = this.#opened.get(lane) ?? this.#open(lane);
    this.#opened.set(lane, opened);
    return opened;
  }

  async #open(lane: number): Promise<Run> {
    const [resources, integration] = [this.#resources, this.#integration];
    const root = worktreeOf(resources.folder, lane);
    const own = laneFolder(resources.folder, lane);
    let view = inLane(integration.state, lane);
    const files = required(view.files, "snapshot");
    const isNew = await this.#make(lane, files.head);
    const git = required(this.#repositories.get(lane), "such lane");

    const run = await openWorkspace(resources, {
      root,
      git,
      own,
      lane,
      issues: view.input.tracker && new Mirror(join(own, ISSUES_MIRROR)),
      // The lane is gone from the state as soon as its work is queued.
      get state() {
        view = integration.state.lanes[lane] ? inLane(integration.state, lane) : { ...view, current: null };
        return view;
      },
      record(fact) {
        // Usage events name no git object, and can come while the agent's git is at work.
        if (fact.type !== "agent-usage" && fact.type !== "opinion-usage") git.shareObjects();
        integration.record({ ...fact, lane });
      },
      showProgress: (progress) => integration.showProgress({ ...progress, lane }),
    });
    await run.snapshots.open(null);
    if (isNew && view.current) await checkOut(run, files);
    return run;
  }

  /** Saves the text of the tasks that a lane's agent added, and where it moved the list. The lane may have another task by the merge. */
  async keepAddedTasks(run: Run): Promise<void> {
    const { lane, lanes, current } = run.state;
    const own = lane === null ? null : lanes[lane];
    const hasParts = Boolean(current?.assessment?.verdict.parts?.length);
    if (current && own && (addedTasks(own).length > 0 || hasParts || run.state.input.plan?.mayMove))
      replaceFile(listFile(run, current.number), (await run.taskList.read()).backup);
  }

  /** Resets a lane's repository. Call this before the lane begins a task. */
  async reset(lane: number): Promise<void> {
    await this.#repositories.get(lane)?.reset();
    // The branch may have moved since git listed it.
    this.showTip(lane);
  }

  /** Lets the lanes' agents see what has landed on the run's branch. */
  showTip(only?: number): void {
    const { runId, accepted } = this.#integration.state;
    const tip = accepted?.files.head;
    for (const [lane, git] of this.#repositories)
      if (tip && lane === (only ?? lane)) git.followBranch(runBranch(runId), tip);
  }

  /** Copies in the user's files that no snapshot has, where they are missing: an agent may have cleaned them away. */
  async copyUsersFiles(root: string): Promise<void> {
    const { users } = this.#resources;
    const { state } = this.#integration;
    if (this.#globs !== state.settings.copy) this.#filesToCopy = undefined;
    this.#globs = state.settings.copy;
    // Instructions that git does not ignore come with the snapshot, and any that the run has deleted must not come back.
    this.#filesToCopy ??= Promise.all([users.ignored(instructionFiles(state.input)), chosenFiles(users, state)]);
    copyInto(root, state, (await this.#filesToCopy).flat());
  }

  /** Call this before the worktrees are removed. It moves aside any worktree that holds the only copy of a file. */
  async keepLeftOut(): Promise<void> {
    const { users } = this.#resources;
    const copied = (await this.#filesToCopy)?.flat() ?? [];
    const keep = async ([lane, opened]: [number, Promise<Run>]): Promise<void> => {
      const { snapshots, own } = await opened;
      const unkept = (await snapshots.excludedNewFiles()).filter((path) => !copied.includes(path));
      const { agents } = await onlyCopiesIn({ git: snapshots.git, own }, users.root);
      const ignored = agents.filter((path) => !unkept.includes(path));
      if (unkept.length + ignored.length === 0) return;
      const place = snapshots.safeWriter.nextFolder(`lane-${lane}`);
      renameSync(snapshots.git.root, place);
      rmSync(join(place, ".git"));
      await removeWorktree(users, snapshots.git.root);
      const reasons = [
        unkept.length > 0 && describeLeftOut(unkept),
        ignored.length > 0 && `Ignored by git, and written in a lane: ${some(ignored, 8)}`,
      ];
      const text = `${reasons.filter(Boolean).join(". ")}. They are in ${place}`;
      this.#integration.record({ type: "notice", text, lasting: true });
    };
    await allOf([...this.#opened].map(keep));
    this.#opened.clear();
    this.#made.clear();
    this.#repositories.clear();
  }

  /** Resolves to whether the lane's worktree had to be created. */
  #make(lane: number, head: string | null): Promise<boolean> {
    // The lane may get its task while `warmUp` is still creating the worktree.
    const made = this.#made.get(lane) ?? this.#makeOnce(lane, head);
    this.#made.set(lane, made);
    return made;
  }

  async #makeOnce(lane: number, head: string | null): Promise<boolean> {
    const { users, folder } = this.#resources;
    const [root, own] = [worktreeOf(folder, lane), laneFolder(folder, lane)];
    const git = await LaneGit.at(users, root);
    if (isWorktree(root) && existsSync(join(own, READY))) {
      await git.clearLocks();
      this.#repositories.set(lane, git);
      return false;
    }
    await keepWorktreeFiles({ git, own }, folder, users.root);
    forgetWorktree(own);
    const commit = required(head, "commit");
    if (existsSync(root)) await removeWorktree(users, root);
    await git.create(commit);
    this.#repositories.set(lane, git);
    await git.run(["checkout", "--quiet", "--force", "--detach", commit]);
    await this.copyUsersFiles(root);
    mkdirSync(own, { recursive: true });
    writeFileSync(join(own, READY), "");
    return true;
  }
}

/** Gives a lane the files and the commit of a snapshot, and its task list. Ignored files stay, for speed. */
async function checkOut(
  { snapshots: { git, index, safeWriter }, taskList }: Run,
  { head, tree }: Snapshot,
): Promise<void> {
  const heldBy = await git.run(["write-tree"], { index });
  await safeWriter.makeRoom(tree, await git.changedPaths(heldBy, tree), { label: ROUTINE, heldBy });
  // HEAD is moved without `git checkout`, which would delete a secret that the last agent had committed.
  const moveHead = async (): Promise<void> => {
    await git.run(["update-ref", "--no-deref", "HEAD", required(head, "commit")]);
    await git.run(["reset", "--quiet", "--no-refresh"]);
  };
  await allOf([git.run(["read-tree", "--reset", "-u", tree], { index }), moveHead()]);
  await taskList.putBack();
}

/** Checks out the integration branch in the lane's worktree, and restores earlier attempts' work on top of it. */
export async function prepareLane(run: Run, lane: number, lanes?: Lanes): Promise<void> {
  const { base, task } = required(run.state.lanes[lane], "such lane");
  // On Temporal a lane is a clone, which keeps its stash from task to task and from run to run.
  await (lanes ? lanes.reset(lane) : run.snapshots.git.run(["stash", "clear"]));
  await checkOut(run, base);
  await lanes?.copyUsersFiles(run.snapshots.git.root);
  await install(run);
  const earlier = run.state.setAside.find((each) => each.task === task);
  if (earlier) await noteWorkElsewhere(run, earlier);
  const restored = earlier?.restore ? await restoreWork(run, required(base.head, "commit"), earlier.shelf) : false;
  const files = restored ? await run.snapshots.take() : base;
  // The lane starts with the tip's results, so a hook that leaves these files alone gives no cause to check them again.
  if (run.state.settings.hooks["before-iteration"])
    await run.snapshots.noteChecked(files, [], await run.snapshots.pathsOutside());
  run.record({ type: "lane-ready", files, restored });
}

/** On Temporal, earlier work on the task may be on another worker's machine, which this one cannot read. */
async function noteWorkElsewhere({ state, snapshots, record }: Run, { task, shelf }: SetAside): Promise<void> {
  if (!keepsWorkLocal(state) || (await snapshots.git.resolve(shelf)) !== null) return;
  const where = `on ${shelf}, in a repository under its $RALPH_HOME/workers/local. \`ralph logs\` names the worker`;
  const text = `The earlier work on ${task} is on another worker's machine, so it is done again. That machine has it ${where}.`;
  record({ type: "notice", text, lasting: true });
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

/** Takes a lane's task back. It needs no worktree, because the lane's files are in a snapshot. */
export async function release(integration: Run, lane: number): Promise<void> {
  const { base, files } = required(integration.state.lanes[lane], "such lane");
  const work = files && files.checkPrint !== base.checkPrint ? { tree: files.tree, head: base.head } : null;
  const shelf = work && refs.setAside(integration.state.runId, work.tree);
  if (work && shelf) await integration.snapshots.keep(shelf, work, "Unfinished work of a lane");
  integration.record({ type: "lane-released", lane, shelf });
}

/** Unlike `Promise.all`, `allOf` rejects only once every promise has settled, so that no work outlives the call. */
export async function allOf(work: unknown[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
}
