import { failing } from "../../core/checks.ts";
import type { Undelivered } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import { isFollowing } from "../../core/pull-requests.ts";
import { deliversWork, hasWorktree, RUN_BRANCH, runBranch } from "../../core/run-branch.ts";
import { isAccepted, required, type State } from "../../core/state.ts";
import { sentence, some } from "../../core/text.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { Git } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/history.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { Forge } from "../forge.ts";
import { openForge } from "../forges.ts";
import {
  baseKey,
  type Destination,
  findDestination,
  findUpstream,
  leftUnpushed,
  newPublication,
  type Publication,
  type PublishedRun,
  publicationFile,
} from "./destination.ts";
import type { PullRemote } from "./pull-remote.ts";
import type { Push, PushFailure } from "./push.ts";

const CHECK_FAILS: PushFailure = { cause: "a check fails", next: "ralph resume" };

interface Published {
  undelivered: Undelivered[];
  remarks: string[];
}

interface Dependencies {
  /** This git runs in the work tree that the run started from. */
  users: Git;
  retry: RetryPolicy;
  push: Push;
}

/** Carries out `--push` and `--pr`. With neither flag, it does nothing. */
export class Publisher {
  /** This is null until the destination is fixed. Only `save` may change it. */
  publication: Publication | null;
  readonly #file: string;
  readonly #uses: Dependencies;
  #lastFailure: PushFailure | null = null;
  #forge: Forge | undefined;

  constructor(runFolder: string, uses: Dependencies) {
    this.#uses = uses;
    this.#file = publicationFile(runFolder);
    this.publication = readRecord(this.#file);
  }

  /** Fixes the destination. A pull request gets a branch of its own, unless an earlier run's is checked out. */
  async open(run: PublishedRun, destination: Destination): Promise<void> {
    const hasOwn = hasWorktree(run.state) && !deliversWork(run.state);
    const { fromPr, prPerTask } = run.state.settings;
    const own = runBranch(run.state.runId);
    const isNew =
      !fromPr && (hasOwn || (destination.pullRequest !== null && !destination.branch.startsWith(RUN_BRANCH)));
    const branch = isNew || prPerTask ? own : destination.branch;
    const { publication, notice } = newPublication({ ...destination, branch, ...(fromPr && hasOwn && { local: own }) });
    this.save(publication);
    if (prPerTask) return;
    const { git } = run.snapshots;
    const base = destination.pullRequest?.base;
    if (isNew && !hasOwn) await git.run(["switch", "--quiet", "--no-track", "--create", branch]);
    if (isNew && base) await git.run(["config", baseKey(branch), base]);
    run.record(notice);
  }

  /** Takes the last accepted iteration's commit as the tip, if that commit has all of the iteration's work. */
  note({ state }: PublishedRun): void {
    if (isFollowing(state)) return;
    const since = state.recent.filter(({ serial }) => serial > (state.taskRolledBackAt ?? 0));
    const { landing, assessment } =
      since.findLast((each) => each.assessment && isAccepted(each.assessment.verdict)) ?? {};
    if (assessment && landing?.deferred.length === 0 && landing.files.head !== state.origin?.head)
      this.#setTip(landing.files.head, failing(assessment.evidence.checks).length > 0);
  }

  /** Resolves to whether a remote has a commit, by this run's push or by anyone's. */
  readonly isPushed = async ({ state, snapshots: { git } }: PublishedRun, commit: string): Promise<boolean> => {
    const pushed = this.publication?.pushed;
    // On Temporal, the run's branch on the remote has every commit before the destination does.
    const others = state.input.temporal && this.publication ? [] : ["--remotes"];
    return (await git.ask(["rev-list", "-1", commit, "--not", ...others, ...(pushed ? [pushed] : []), "--"])) === "";
  };

  /**
   * Pushes the tip, unless the remote has it. A tip on which a check fails is pushed only `asDraft`, because the failure
   * may come from an earlier run's refused work.
   */
  async exchange(run: PublishedRun, asDraft = false): Promise<void> {
    const { settings } = run.state;
    if (!settings.push && !settings.pullRequest) return;
    const publication = await this.#requirePublication(run);
    if (isFollowing(run.state)) return;
    const { tip, pushed, isRed } = publication;
    if (tip === null || tip === pushed) return;
    // The end of the run may have pushed a person's commits on top of it.
    if (pushed && (await isAncestor(run.snapshots.git, tip, pushed))) return this.save({ ...publication, tip: pushed });
    const failure =
      isRed && !asDraft ? CHECK_FAILS : await this.#uses.push(run, publication, tip, this.#uses.retry.cutoff);
    if (failure === null) this.save({ ...publication, pushed: tip });
    else if (failure.cause !== this.#lastFailure?.cause && !this.#uses.retry.stop.aborted)
      run.record({ type: "notice", text: notPushed(publication, failure) });
    this.#lastFailure = failure;
  }

  /** Pushes what is left, and opens or updates the pull request. With `awaiting`, an issue waits for a push. */
  async close(run: PublishedRun, ending: Ending, awaiting: boolean): Promise<Published> {
    if (!this.publication) return { undelivered: [], remarks: [] };
    if (isFollowing(run.state)) return { undelivered: [], remarks: describePulls(run.state) };
    const { accepted, origin } = run.state;
    const { remote, branch, pullRequest } = this.publication;
    const { head } = accepted?.files ?? {};
    const uncommitted = isFinished(ending.outcome) ? (accepted?.deferred ?? []) : [];
    // A person's commits, made while the run was stopped, may be what completed it.
    if (isFinished(ending.outcome) && head && uncommitted.length === 0) {
      if (awaiting || head !== origin?.head || (await leftUnpushed(run, branch, head))) this.#setTip(head, false);
    }
    await this.exchange(run, pullRequest !== null);

    const { tip, pushed } = this.publication;
    const failure = uncommitted.length > 0 ? notCommitted(uncommitted) : tip === pushed ? null : this.#lastFailure;
    const undelivered = failure ? [{ reason: notPushed(this.publication, failure), next: failure.next }] : [];
    if (!pullRequest) return { undelivered, remarks: [] };
    try {
      const { sendPullRequest } = await import("./pull-request.ts");
      const target = { ...pullRequest, remote, branch, ending, pushed, isPushed: failure === null };
      return { undelivered, remarks: await sendPullRequest(run, target, this.#uses.retry) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      const reason = `The pull request is not yet opened or up to date. ${error.message} ${error.fix}`;
      return { undelivered: [...undelivered, { reason, next: "ralph resume, to send the pull request" }], remarks: [] };
    }
  }

  /** Forgets the work that was rolled back before it was pushed. Returns a sentence if the remote already has some. */
  rollBack(): string[] {
    if (!this.publication) return [];
    const { pushed, remote, branch, pullRequest } = this.publication;
    this.save({ ...this.publication, tip: pushed });
    const what = `${branch} on ${remote}${pullRequest ? ", or its pull request" : ""}`;
    return pushed ? [`The rollback has not changed ${what}. It goes there with the next accepted commit.`] : [];
  }

  /** Connects once for the whole session, because the forge remembers its ETags and rate limits. */
  async connect(run: PublishedRun): Promise<PullRemote> {
    const to = await this.#withUpstream(await this.#requirePublication(run));
    const { retry, push } = this.#uses;
    this.#forge ??= await openForge(run.snapshots.git, required(to.pullRequest, "pull request").repo, retry);
    const onPushed = (commit: string): void => this.save({ ...to, tip: commit, pushed: commit, isRed: false });
    return new (await import("./pull-remote.ts")).PullRemote(run, to, { forge: this.#forge, retry, push, onPushed });
  }

  /** Release 0.1.0 did not record where a fork's base is fetched from. */
  async #withUpstream(to: Publication): Promise<Publication> {
    const { pullRequest } = to;
    if (!pullRequest || pullRequest.upstream) return to;
    const upstream = await findUpstream(this.#uses.users, to.remote, pullRequest);
    return upstream ? { ...to, pullRequest: { ...pullRequest, upstream } } : to;
  }

  /** The destination is missing if `resume` has added `--push`, or if the run died in its first moment. */
  async #requirePublication(run: PublishedRun): Promise<Publication> {
    if (this.publication) return this.publication;
    const { settings, input } = run.state;
    if (settings.fromPr) throw new UsageError("The run died before it had begun.", "Start a new one.");
    await this.open(run, await findDestination(this.#uses.users, settings, input.tracker?.repo));
    this.note(run);
    return required<Publication>(this.publication, "destination");
  }

  #setTip(tip: string | null, isRed: boolean): void {
    const before = this.publication;
    if (before && (tip !== before.tip || isRed !== before.isRed)) this.save({ ...before, tip, isRed });
  }

  save(publication: Publication): void {
    replaceFile(this.#file, JSON.stringify(publication));
    this.publication = publication;
  }
}

/** Says where each pull request stands, and what the remote lacks. */
function describePulls({ pulls = [], pullBranch, accepted }: State): string[] {
  return pulls.flatMap(({ branch, opened, published, standing, problem, start }) => {
    const head = branch === pullBranch ? accepted?.files.head : null;
    const stands = problem ? `being worked on (${problem.title})` : (standing?.reason ?? "open");
    if (standing?.status === "empty") return `No commit was made on ${branch}, so there is no pull request.`;
    if (!opened) return head === start ? [] : `The branch ${branch} has no pull request yet.`;
    const lacks = head && published && head !== published.head ? ` The last commits of ${branch} are not pushed.` : "";
    return [`Pull request: ${opened.url}`, `${sentence(`It is ${stands}`)}${lacks}`];
  });
}

function notPushed({ branch, remote }: Destination, { cause }: PushFailure): string {
  return `Not yet pushed to ${branch} on ${remote}: ${cause}.`;
}

function notCommitted(paths: string[]): PushFailure {
  return { cause: `a git hook kept ${some(paths)} from being committed`, next: "commit that, then ralph resume" };
}
