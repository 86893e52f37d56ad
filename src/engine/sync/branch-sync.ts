import { join } from "node:path";
import type { Undelivered } from "../../core/endings.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import { deliversWork, runBranch } from "../../core/run-branch.ts";
import { shellQuote } from "../../core/text.ts";
import { readCheckout } from "../../system/git/fast-forward.ts";
import type { Git } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/history.ts";
import { refs } from "../../system/git/refs.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { worktreeOf } from "../../system/home.ts";
import type { Run } from "../context.ts";
import { instructionFiles } from "../worktree/copied-files.ts";
import { removeWorktrees } from "../worktree/worktree.ts";
import { Delivery } from "./delivery.ts";

/** Looks after the branch and the worktrees of a local run that has its own. */
export class BranchSync {
  /** The delivery is null if the work is meant to stay on the run's branch. */
  readonly delivery: Delivery | null;
  readonly #users: Git;

  constructor(users: Git, { state, folder }: Pick<Run, "state" | "folder">) {
    this.#users = users;
    this.delivery = deliversWork(state) ? new Delivery(users, folder) : null;
  }

  /** Follows a rollback, and resolves to sentences that say where it has not taken effect. */
  async rollBack(run: Run): Promise<string[]> {
    await this.delivery?.follow(run);
    const branch = runBranch(run.state.runId);
    if (!this.delivery) return [`This is on the branch ${branch}. Your own files are untouched.`];
    return this.delivery.obstacle ? [`This is only on the branch ${branch}, because ${this.delivery.obstacle}.`] : [];
  }

  /** Says why the user's branch lacks work that it should have, if it does. */
  async undelivered({ state }: Run): Promise<Undelivered[]> {
    const { runId, accepted, origin, input } = state;
    const [obstacle, tip] = [this.delivery?.obstacle, accepted?.files.head];
    if (!obstacle || !tip || tip === origin?.head) return [];
    // The obstacle may have come after the last delivery.
    if (await isAncestor(this.#users, tip, input.branch ? `refs/heads/${input.branch}` : "HEAD")) return [];
    const branch = runBranch(runId);
    const isElsewhere = input.branch && input.branch !== (await currentBranch(this.#users));
    const merge = `${isElsewhere ? `git switch ${shellQuote(`${input.branch}`)} && ` : ""}git merge ${branch}`;
    const reason = `Not all of the work is on your branch, because ${obstacle}. It is kept on the branch ${branch}.`;
    // A merge would fail on such work, or overwrite it without a word if git ignores it.
    if (obstacle.endsWith("in the way"))
      return [{ reason, next: `first commit, stash or move that work; then ralph resume; or ${merge}` }];
    return [{ reason, next: obstacle.includes("conflict") ? merge : `${merge}; or clear that, then ralph resume` }];
  }

  /** If the run is meant to leave its work on its own branch, adds to the ending where that is and how to merge it. */
  async explain(run: Run, ending: Ending): Promise<Ending> {
    const { runId, accepted, origin, settings } = run.state;
    if (this.delivery || accepted?.files.head === origin?.head) return ending;
    const branch = runBranch(runId);
    const where = settings.worktree ? `, in the worktree ${worktreeOf(run.folder)}` : "";
    const reason = `${ending.reason}\nThe work is on the branch ${branch}${where}.`;
    if (!isFinished(ending.outcome) || settings.pullRequest) return { ...ending, reason };
    const tidy = settings.worktree ? "; then ralph clean --all, which removes the worktree" : "";
    const approve = ending.outcome === "unproven" ? `${ending.next}; then ` : "";
    return { ...ending, reason, next: `${approve}${await this.#commandsBeforeMerge(run)}git merge ${branch}${tidy}` };
  }

  /**
   * Resolves to the commands that must precede the merge. The branch may have the run's copy of the task list or of a
   * prompt, and git will not merge over an uncommitted file.
   */
  async #commandsBeforeMerge({ state: { input, origin, accepted } }: Run): Promise<string> {
    const users = this.#users;
    const copied = instructionFiles(input);
    const changes = (await users.diff(origin?.head ?? null, accepted?.files.head ?? null)).filter(({ path }) =>
      copied.includes(path),
    );
    const { dirty, head } = await readCheckout(users);
    const committed = head ? await users.files(head) : new Map();
    const steps = changes.flatMap(({ path }) => {
      const file = join(users.root, path);
      if (!committed.has(path)) return `mv ${shellQuote(file)} ${shellQuote(`${file}.before`)}`;
      return dirty.has(path) ? `git stash push -- ${shellQuote(file)}` : [];
    });
    return steps.map((step) => `${step} && `).join("");
  }

  /** Removes the worktrees whose files are all in snapshots, and the run's branch once the user's branch contains it. */
  async tidy({ state, folder }: Run): Promise<void> {
    const { lanes, current, merge, settings, runId } = state;
    const keepsIntegration = settings.worktree || current !== null || merge !== null;
    const kept = [
      ...Object.keys(lanes).map((lane) => worktreeOf(folder, Number(lane))),
      ...(keepsIntegration ? [worktreeOf(folder)] : []),
    ];
    await removeWorktrees(this.#users, folder, kept);
    const branch = `refs/heads/${runBranch(runId)}`;
    if (!this.delivery || keepsIntegration || !(await isAncestor(this.#users, branch, "HEAD"))) return;
    // The user may yet rewrite their branch, and `diff` and `rollback` need these commits.
    await this.#users.run(["update-ref", refs.tip(runId), branch]);
    await this.#users.run(["update-ref", "-d", branch]);
  }
}
