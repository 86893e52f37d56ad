import { failing } from "../core/checks.ts";
import type { Postscript } from "../core/endings.ts";
import { UsageError } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { deliversWork, hasWorktree, RUN_BRANCH, runBranch } from "../core/run-branch.ts";
import { isAccepted, required } from "../core/state.ts";
import type { Patience } from "../remote/http.ts";
import type { Git } from "../workspace/git.ts";
import { isAncestor } from "../workspace/history.ts";
import { readRecord } from "../workspace/record.ts";
import { replaceFile } from "../workspace/replace-file.ts";
import { baseKey, type Destination, findDestination, type Publication, publicationFile } from "./destination.ts";
import type { PublishedRun } from "./published-run.ts";
import { push } from "./push.ts";

/** Carries out `--push` and `--pr`. With neither, it does nothing. */
export class Publisher {
  readonly #file: string;
  readonly #users: Git;
  readonly #patience: Patience;
  #publication: Publication | null;
  #lastFailure: string | null = null;

  constructor(runFolder: string, users: Git, patience: Patience) {
    this.#users = users;
    this.#file = publicationFile(runFolder);
    this.#patience = patience;
    this.#publication = readRecord(this.#file);
  }

  /** Fixes the destination. A pull request gets a branch of its own, unless an earlier run's is checked out. */
  async open(run: PublishedRun, destination: Destination): Promise<void> {
    const hasOwn = hasWorktree(run.state) && !deliversWork(run.state);
    const isNew = hasOwn || (destination.pullRequest !== null && !destination.branch.startsWith(RUN_BRANCH));
    const branch = isNew ? runBranch(run.state.runId) : destination.branch;
    this.#save({ ...destination, branch, tip: null, pushed: null, isRed: false });
    const { git } = run.snapshots;
    const base = destination.pullRequest?.base;
    if (isNew && !hasOwn) await git.run(["switch", "--quiet", "--no-track", "--create", branch]);
    if (isNew && base) await git.run(["config", baseKey(branch), base]);
    run.record({ type: "notice", text: `Accepted commits are pushed to ${branch} on ${destination.remote}.` });
  }

  /** Takes the last iteration's commit as the tip, if that iteration was accepted and is all in it. */
  note({ state }: PublishedRun): void {
    const { landing, assessment } = state.recent.at(-1) ?? {};
    const accepted = assessment && isAccepted(assessment.verdict);
    if (accepted && landing?.deferred.length === 0 && landing.files.head !== state.origin?.head)
      this.#setTip(landing.files.head, failing(assessment.evidence.checks).length > 0);
  }

  /** Whether a remote has a commit, by this run's push or by anyone's. */
  readonly isPushed = async ({ snapshots: { git } }: PublishedRun, commit: string): Promise<boolean> => {
    const pushed = this.#publication?.pushed;
    return (await git.ask(["rev-list", "-1", commit, "--not", "--remotes", ...(pushed ? [pushed] : []), "--"])) === "";
  };

  /**
   * Pushes the tip, unless the remote has it. A red tip waits, since the failure may be an earlier run's refused work,
   * unless it goes `asDraft`.
   */
  async exchange(run: PublishedRun, asDraft = false): Promise<void> {
    const { settings } = run.state;
    if (!settings.push && !settings.pullRequest) return;
    if (!this.#publication) {
      await this.open(run, await findDestination(this.#users, settings, run.state.input.tracker?.repo));
      this.note(run);
    }
    const publication = required(this.#publication, "destination");
    const { tip, pushed, isRed, remote, branch } = publication;
    if (tip === null || tip === pushed) return;
    // The end of the run may have pushed a person's commits on top of it.
    if (pushed && (await isAncestor(run.snapshots.git, tip, pushed)))
      return this.#save({ ...publication, tip: pushed });
    const failure = isRed && !asDraft ? "a check fails" : await push(run, publication, tip, this.#patience.cutoff);
    if (failure === null) this.#save({ ...publication, pushed: tip });
    else if (failure !== this.#lastFailure && !this.#patience.stop.aborted)
      run.record({
        type: "notice",
        text: `Not yet pushed to ${branch} on ${remote}: ${failure}.`,
      });
    this.#lastFailure = failure;
  }

  /** Pushes what is left, and opens or updates the pull request. An earlier run may have left a push `owed`. */
  async close(run: PublishedRun, ending: Ending, owed: boolean): Promise<Postscript> {
    const { state } = run;
    // A person's commits, made while the run was stopped, may be what completed it.
    if (ending.outcome === "complete" && state.accepted?.deferred.length === 0) {
      const { head } = state.accepted.files;
      if (owed || head !== state.origin?.head) this.#setTip(head, false);
    }
    if (!this.#publication) return { unsent: [], remarks: [] };
    await this.exchange(run, this.#publication.pullRequest !== null);
    const { tip, pushed, remote, branch, pullRequest } = this.#publication;
    const unsent = tip === pushed ? [] : [`Not yet pushed to ${branch} on ${remote}: ${this.#lastFailure}.`];
    if (!pullRequest) return { unsent, remarks: [] };
    try {
      const { sendPullRequest } = await import("./pull-request.ts");
      const proposal = { ...pullRequest, remote, branch, ending, pushed, isPushed: tip === pushed };
      return { unsent, remarks: await sendPullRequest(run, proposal, this.#patience) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { unsent: [...unsent, `The pull request is not yet opened or up to date. ${error.message}`], remarks: [] };
    }
  }

  /** Work that is rolled back is no longer to be pushed. Gives what a person should know. */
  rollBack(): string[] {
    if (!this.#publication) return [];
    const { pushed, remote, branch, pullRequest } = this.#publication;
    this.#save({ ...this.#publication, tip: pushed });
    const what = `${branch} on ${remote}${pullRequest ? ", or its pull request" : ""}`;
    return pushed ? [`The rollback has not changed ${what}. It goes there with the next accepted commit.`] : [];
  }

  #setTip(tip: string | null, isRed: boolean): void {
    const before = this.#publication;
    if (before && (tip !== before.tip || isRed !== before.isRed)) this.#save({ ...before, tip, isRed });
  }

  #save(publication: Publication): void {
    replaceFile(this.#file, JSON.stringify(publication));
    this.#publication = publication;
  }
}
