import { UsageError } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { required, type State } from "../core/state.ts";
import { readRecord } from "../journal/record.ts";
import { replaceFile } from "../journal/replace-file.ts";
import type { Patience } from "../remote/http.ts";
import type { Report, Run } from "../run/context.ts";
import { type Destination, findDestination, type Publication, publicationFile, RUN_BRANCH } from "./destination.ts";
import { push } from "./push.ts";

/** Carries out `--push` and `--pr`. With neither, it does nothing. */
export class Publisher {
  readonly #file: string;
  readonly #patience: Patience;
  #publication: Publication | null;
  #lastFailure: string | null = null;

  constructor(runFolder: string, patience: Patience) {
    this.#file = publicationFile(runFolder);
    this.#patience = patience;
    this.#publication = readRecord(this.#file);
  }

  /** Fixes the destination. A pull request gets a branch of its own, unless an earlier run's is checked out. */
  async open(run: Run, destination: Destination): Promise<void> {
    const isNew = destination.pullRequest !== null && !destination.branch.startsWith(RUN_BRANCH);
    const branch = isNew ? RUN_BRANCH + run.state.runId : destination.branch;
    this.#save({ ...destination, branch, tip: null, pushed: null });
    if (isNew) await run.snapshots.git.run(["switch", "--quiet", "--no-track", "--create", branch]);
    run.record({ type: "notice", text: `Accepted commits are pushed to ${branch} on ${destination.remote}.` });
  }

  /** Takes the last iteration's commit as the tip, if that iteration was accepted and is all in it. */
  note({ state }: Run): void {
    const { landing, assessment } = state.recent.at(-1) ?? {};
    const accepted = assessment?.verdict.refusals.length === 0 && !assessment.verdict.shelve;
    if (accepted && landing?.deferred.length === 0) this.#setTip(state, landing.files.head);
  }

  /** Pushes the tip, unless the remote has it. */
  async exchange(run: Run): Promise<void> {
    const { settings } = run.state;
    if (!settings.push && !settings.pullRequest) return;
    if (!this.#publication) {
      await this.open(run, await findDestination(run.snapshots.git, settings, run.state.input.tracker?.repo));
      this.note(run);
    }
    const publication = required(this.#publication, "destination");
    const { tip, pushed, remote, branch } = publication;
    if (tip === null || tip === pushed) return;
    const failure = await push(run, publication, tip, this.#patience.cutoff);
    if (failure === null) this.#save({ ...publication, pushed: tip });
    else if (failure !== this.#lastFailure && !this.#patience.stop.aborted)
      run.record({
        type: "notice",
        text: `The push to ${branch} on ${remote} failed, and will be tried again: ${failure}.`,
      });
    this.#lastFailure = failure;
  }

  /** Pushes what is left, and opens or updates the pull request. */
  async close(run: Run, ending: Ending): Promise<Report> {
    const { state } = run;
    // A person's commits, made while the run was stopped, may be what completed it.
    if (ending.outcome === "complete" && state.accepted?.deferred.length === 0)
      this.#setTip(state, state.accepted.files.head);
    if (!this.#publication) return { unsent: [], remarks: [] };
    await this.exchange(run);
    const { tip, pushed, remote, branch, pullRequest } = this.#publication;
    const unsent = tip === pushed ? [] : [`Not yet pushed to ${branch} on ${remote}: ${this.#lastFailure}.`];
    if (!pullRequest) return { unsent, remarks: [] };
    if (pushed === null) return { unsent, remarks: ["No commit was pushed, so there is no pull request."] };
    try {
      const { sendPullRequest } = await import("./pull-request.ts");
      const proposal = { ...pullRequest, branch, ending, isPushed: tip === pushed };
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

  #setTip({ origin }: State, tip: string | null): void {
    if (this.#publication && tip !== origin?.head && tip !== this.#publication.tip)
      this.#save({ ...this.#publication, tip });
  }

  #save(publication: Publication): void {
    replaceFile(this.#file, JSON.stringify(publication));
    this.#publication = publication;
  }
}
