import type { CiJob, MergeResult, PullRequest, PullRequestState, ReviewThread } from "../core/forge.ts";

/** The account `owner` has the repository that holds the branch, which may be a fork. */
export interface Head {
  owner: string;
  branch: string;
}

interface PullRequestFields {
  title: string;
  body: string;
  base: string;
  isDraft: boolean;
}

/**
 * A forge is the connection to one repository. Keep it between polls, since it remembers ETags and rate limits. Every
 * change is safe to repeat, unless it says otherwise. A call that fails throws a `UsageError`, which is an `Outage` if a
 * later try may work. Text comes as the forge has it, so the caller bounds it and takes the secrets out.
 */
export interface Forge {
  /** Messages call the forge by this name. */
  title: string;
  /** Refuses a token or a repository that cannot work. */
  defaultBranch(): Promise<string>;
  /** Finds a branch's pull requests, also those that are merged or closed. */
  findPullRequests(head: Head): Promise<PullRequest[]>;
  /** Opens one pull request, even if the answer to a request is lost. The branch must have none that is open. */
  openPullRequest(head: Head, fields: PullRequestFields): Promise<void>;
  /** Sends only what differs from `pull`. */
  updatePullRequest(pull: PullRequest, changes: Partial<Omit<PullRequestFields, "title">>): Promise<void>;
  pullRequest(number: number): Promise<PullRequestState>;
  /** The list is empty if the repository has no CI, and also for a moment after a push. */
  jobs(commit: string): Promise<CiJob[]>;
  /** Resolves to the end of a job's log, without the forge's timestamps, or to null if there is none to be had. */
  jobLog(job: CiJob): Promise<string | null>;
  /** Resolves to false if the forge cannot or will not run the job again. Each call may start another run. */
  rerunJob(job: CiJob): Promise<boolean>;
  /** The oldest thread is first. A review that has not been submitted is left out. */
  threads(number: number): Promise<ReviewThread[]>;
  /**
   * Posts `text`, which must contain `stamp`, unless a comment already does that is no stranger's. The reply to a thread
   * that is not inline is a comment on the pull request, and so comes back as a thread of its own.
   */
  reply(number: number, thread: ReviewThread, text: string, stamp: string): Promise<void>;
  /** Posts `text` on the pull request, unless a comment already contains `stamp`. */
  comment(number: number, text: string, stamp: string): Promise<void>;
  /** Merges in a way that the repository allows, if the head is still `commit`. It never uses an administrator's bypass. */
  merge(number: number, commit: string): Promise<MergeResult>;
}
