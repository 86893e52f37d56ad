import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { inLane } from "../../core/lanes.ts";
import { required } from "../../core/state.ts";
import { readyTasks } from "../../core/tasks.ts";
import { laneFolder, worktreeOf } from "../../journal/home.ts";
import { Mirror } from "../../tasks/trackers/mirror.ts";
import { Git } from "../../workspace/git.ts";
import { addWorktree, isWorktree } from "../../workspace/worktrees.ts";
import type { Run } from "../context.ts";
import { chosenFiles, copyInto, instructionFiles } from "../provision.ts";
import { LIST_BACKUP } from "../task-list.ts";
import { openWorkplace, type Site } from "../workplace.ts";
import { READY } from "../worktree.ts";
import { allOf } from "./all-of.ts";

/** The lanes' worktrees. Each is made when it is first needed, and then serves task after task. */
export class Lanes {
  readonly #site: Site;
  readonly #trunk: Run;
  readonly #opened = new Map<number, Promise<Run>>();
  #chosen: Promise<string[]> | undefined;

  constructor(site: Site, trunk: Run) {
    this.#site = site;
    this.#trunk = trunk;
  }

  /** The lane takes the task list as it is at this moment, to match its own state. */
  assign(lane: number, task: string): void {
    mkdirSync(laneFolder(this.#site.folder, lane), { recursive: true });
    this.#trunk.taskList.copyBackupTo(join(laneFolder(this.#site.folder, lane), LIST_BACKUP));
    this.#trunk.record({ type: "lane-assigned", lane, task });
  }

  /** Makes the worktrees that the first tasks will need, while the first checks run. */
  async warmUp(): Promise<void> {
    const { snapshots, state } = this.#trunk;
    const [head, { tasks }] = await Promise.all([snapshots.git.head(), this.#trunk.taskList.read()]);
    const lanes = Array.from({ length: Math.min(state.settings.lanes, readyTasks(tasks).length) }, (_, at) => at + 1);
    await allOf(lanes.map((lane) => this.#make(lane, head)));
  }

  /** For a lane that has a task. */
  open(lane: number): Promise<Run> {
    const opened = this.#opened.get(lane) ?? this.#open(lane);
    this.#opened.set(lane, opened);
    return opened;
  }

  async #open(lane: number): Promise<Run> {
    const [site, trunk] = [this.#site, this.#trunk];
    const root = worktreeOf(site.folder, lane);
    const own = laneFolder(this.#site.folder, lane);
    let seen = inLane(trunk.state, lane);
    const files = required(seen.files, "snapshot");
    const isNew = await this.#make(lane, files.head);

    const run = await openWorkplace(site, {
      root,
      own,
      lane,
      issues: seen.input.tracker && new Mirror(join(own, "issues.json")),
      // The lane is gone from the state as soon as its work is queued.
      get state() {
        if (trunk.state.lanes[lane]) seen = inLane(trunk.state, lane);
        return seen;
      },
      record: (fact) => trunk.record({ ...fact, lane }),
      tell: (progress) => trunk.tell({ ...progress, lane }),
    });
    await run.snapshots.open(null);
    if (isNew && seen.current) await checkOut(run, files);
    return run;
  }

  /** Resolves to whether it had to be made. */
  async #make(lane: number, head: string | null): Promise<boolean> {
    const { users, folder } = this.#site;
    const [root, own] = [worktreeOf(folder, lane), laneFolder(this.#site.folder, lane)];
    if (isWorktree(root) && existsSync(join(own, READY))) return false;
    const { state } = this.#trunk;
    for (const name of [READY, "git", "installed"]) rmSync(join(own, name), { recursive: true, force: true });
    const commit = required(head, "commit");
    if (!isWorktree(root)) await addWorktree(users, root, commit);
    await new Git(root, users.env).run(["checkout", "--quiet", "--force", "--detach", commit]);
    this.#chosen ??= chosenFiles(users, state);
    // Those that git does not ignore come with the snapshot, and any that the run has deleted must not come back.
    const instructions = await users.ignored(instructionFiles(state.input));
    copyInto(root, state, [...instructions, ...(await this.#chosen)]);
    mkdirSync(own, { recursive: true });
    writeFileSync(join(own, READY), "");
    return true;
  }
}

/** Gives a lane the files and the commit of a snapshot, and its task list. Ignored files stay, for speed. */
export async function checkOut({ snapshots: { git, index }, taskList }: Run, { head, tree }: Snapshot): Promise<void> {
  await git.run(["checkout", "--quiet", "--force", "--detach", required(head, "commit")]);
  await git.run(["read-tree", "--reset", "-u", tree], { index });
  await taskList.putBack();
}
