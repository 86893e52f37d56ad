import { join } from "node:path";
import { MachineError, UsageError } from "../../core/errors.ts";
import { hasPendingWork, passesChecks, required } from "../../core/state.ts";
import { oneLine, some } from "../../core/text.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { type Checkout, fastForward, readCheckout } from "../../system/git/fast-forward.ts";
import type { Git } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/history.ts";
import { refs } from "../../system/git/refs.ts";
import { SafeWriter } from "../../system/git/restore/safe-writer.ts";
import { unfinishedOperation } from "../../system/git/unfinished.ts";
import { listFilesOf } from "../../tasks/list-files.ts";
import { Cancelled, type Run } from "../context.ts";
import { awaitRelease } from "../work/git-locks.ts";
import { advanceTo, joinCommits, tipOf } from "../work/persons-commits.ts";

/** The run remembers the user's branch and task list as it last saw or left them. */
interface Seen {
  head: string | null;
  list: string | null;
  /** The run's branch has a merge of their commits that has yet to pass the checks. */
  unproven: boolean;
}

/** The user's branch cannot take the work now. The message says why, and fits after the word "because". */
class Obstacle extends Error {}

/** Keeps the user's branch and task list in step with those of a run that has lanes. It never overwrites their work. */
export class Delivery {
  readonly #users: Git;
  readonly #file: string;
  #seen: Seen | null;
  /** The obstacle says why the user's branch is behind, if it is. */
  obstacle: string | null = null;

  constructor(users: Git, folder: string) {
    this.#users = users;
    this.#file = join(folder, "delivery.json");
    this.#seen = readRecord(this.#file);
  }

  /** Takes in the user's new commits and tasks, which then need a baseline. If there are none, delivers the tip. */
  async exchange(run: Run): Promise<void> {
    await this.#attempt(run, async (checkout) => {
      if (!(await this.#hasDelivered(checkout.head))) throw new Obstacle("your branch has been rewritten");
      if (hasPendingWork(run.state)) return this.#advance(run, checkout);
      if (await this.#takeList(run)) run.record({ type: "project-edited" });
      if (await this.#takeCommits(run, checkout)) run.record({ type: "project-edited" });
      if (!run.state.stale) await this.#advance(run, checkout);
    });
  }

  /** Delivers what is left, once the run has ended or paused. */
  async deliver(run: Run): Promise<void> {
    // The reason why the user's changes could not be taken in is more useful than the obstacle that follows from it.
    const known = this.obstacle;
    // If the wait ends without success, the attempt fails and says why.
    await awaitRelease(run, this.#users).catch((error: unknown) => {
      if (!(error instanceof UsageError || error instanceof Cancelled)) throw error;
    });
    await this.#attempt(run, (checkout) =>
      this.#advance(run, checkout).catch((error: unknown) => {
        throw known && error instanceof Obstacle ? new Obstacle(known) : error;
      }),
    );
  }

  /** Delivers a rollback, whose commit and marks are not yet in the run's state. */
  async follow(run: Run): Promise<void> {
    const tip = required(await run.snapshots.git.head(), "commit");
    const { backup } = await run.taskList.read();
    await this.#attempt(run, (checkout) => this.#advance(run, checkout, { tip, backup }));
  }

  async #attempt(run: Run, work: (checkout: Checkout) => Promise<void>): Promise<void> {
    const { accepted, origin, input } = run.state;
    if (!accepted) return;
    if (!this.#seen)
      this.#save({ head: origin?.head ?? null, list: input.tasksFile && run.taskList.backup(), unproven: false });
    const before = this.obstacle;
    this.obstacle = null;
    try {
      const [checkout, operation] = await Promise.all([readCheckout(this.#users), unfinishedOperation(this.#users)]);
      if (operation) throw new Obstacle(`a git ${operation} is under way there`);
      if (checkout.branch !== input.branch) throw new Obstacle("it is no longer checked out");
      await work(checkout);
    } catch (error) {
      // The user's own git may hold a lock, or their list may be half typed.
      if (!(error instanceof Obstacle || error instanceof UsageError || error instanceof MachineError)) throw error;
      this.obstacle = oneLine(error.message, 300).replace(/\.$/, "");
    }
    if (this.obstacle && this.obstacle !== before)
      run.record({
        type: "notice",
        text: `Work stays on the run's branch for now, and not on yours, because ${this.obstacle}.`,
      });
  }

  async #takeCommits(run: Run, { head }: Checkout): Promise<boolean> {
    const { git } = run.snapshots;
    const seen = required(this.#seen, "delivery");
    const tip = tipOf(run);
    if (head === null || head === seen.head || head === tip) return false;
    if (await isAncestor(git, head, tip)) return false;

    const { target, conflicts } = await joinCommits(run, head);
    if (conflicts.length > 0) throw new Obstacle(`your commits conflict with the run's, in ${some(conflicts)}`);
    if (target !== head) this.#save({ ...seen, unproven: true });
    await advanceTo(run, target);
    return true;
  }

  async #takeList(run: Run): Promise<boolean> {
    const seen = required(this.#seen, "delivery");
    const list = this.#readList(run);
    if (list === null || list === seen.list) return false;
    await run.taskList.takeCopy({ before: seen.list ?? "", now: list, name: `${run.state.input.tasksFile}` });
    this.#save({ ...seen, list });
    return true;
  }

  async #advance(run: Run, checkout: Checkout, given?: { tip: string; backup: string }): Promise<void> {
    const { state, snapshots, taskList } = run;
    const seen = required(this.#seen, "delivery");
    const tip = given?.tip ?? tipOf(run);
    const list = state.input.tasksFile === null ? null : (given?.backup ?? taskList.backup());
    if (checkout.head === tip && list === seen.list) return this.#save({ head: tip, list, unproven: false });

    const listed = this.#readList(run);
    if (listed !== seen.list && listed !== list) throw new Obstacle(`you have just edited ${state.input.tasksFile}`);
    if (checkout.head !== tip) {
      const { head } = checkout;
      if (head !== null && !((await this.#hasDelivered(head)) && (await isAncestor(snapshots.git, head, tip))))
        throw new Obstacle("your branch has been rewritten, or has commits that the run has not checked");
      if (seen.unproven && !passesChecks(state))
        throw new Obstacle("a check fails on the work, merged with your commits");
      const kept = await this.#keepStagedList(run, checkout);
      const inTheWay = await fastForward(this.#users, {
        from: checkout,
        to: tip,
        spared: snapshots.special.tasks,
        scratch: run.own,
        safeWriter: new SafeWriter(this.#users, run.folder),
        onKept: ({ paths, folder }) => {
          const text = `The work replaced ${some(paths)}, of which git did not have every byte. Your copies are in ${folder}`;
          run.record({ type: "notice", text, lasting: true });
        },
      });
      if (inTheWay.length > 0) throw new Obstacle(`your uncommitted work in ${some(inTheWay)} is in the way`);
      if (kept) {
        const text = `Your edit to ${state.input.tasksFile} was staged and not in the file. It is kept on ${kept}.`;
        run.record({ type: "notice", text, lasting: true });
      }
    }
    if (list !== null && list !== listed) listFilesOf(state.input)?.write(list);
    this.#save({ head: tip, list, unproven: false });
  }

  /** The list's entry in the user's index is about to be replaced. An edit that is only there is kept on a ref. */
  async #keepStagedList({ snapshots, state }: Run, { head, dirty }: Checkout): Promise<string | null> {
    const { tasks } = snapshots.special;
    if (!tasks.some((path) => dirty.has(path))) return null;
    const staged = (await this.#users.staged(head)).filter(({ path }) => tasks.includes(path));
    const inFiles = await Promise.all(staged.map(({ path }) => this.#users.ask(["hash-object", "--", path])));
    if (staged.every(({ to }, at) => !to || to.id === inFiles[at])) return null;
    const tree = await snapshots.patchTree(head, staged);
    const ref = refs.tree(state.runId, tree);
    await snapshots.keep(ref, { tree, head }, "A person's edits");
    return ref;
  }

  /** Says whether the user's branch still has all that was delivered. Commits that they removed must not come back. */
  async #hasDelivered(head: string | null): Promise<boolean> {
    const last = this.#seen?.head;
    return !last || !head || last === head || isAncestor(this.#users, last, head);
  }

  #readList({ state: { input } }: Run): string | null {
    return listFilesOf(input)?.read() ?? null;
  }

  #save(seen: Seen): void {
    if (JSON.stringify(seen) !== JSON.stringify(this.#seen)) replaceFile(this.#file, JSON.stringify(seen));
    this.#seen = seen;
  }
}
