// A forge hosts the repository, its pull requests and its CI. These types are what it reports, as plain data.

export interface Author {
  /** The login is empty for an account that was deleted. */
  login: string;
  mayWrite: boolean;
  isBot: boolean;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  state: "open" | "merged" | "closed";
  isDraft: boolean;
  /** The pull request goes into this branch. */
  base: string;
  /** The commit is null if the forge no longer knows it. */
  head: { branch: string; commit: string | null };
}

export interface PullRequestState extends PullRequest {
  /** The commit can be fetched from the base's repository as `refs/pull/NUMBER/head`, also if it is in a fork. */
  head: { branch: string; commit: string };
  author: Author;
  /** This is null if the branch is in the repository itself. A fork that was deleted has no `cloneUrl`. */
  fork: { cloneUrl: string | null; maintainersMayPush: boolean } | null;
  /** This is null while the forge has yet to work it out. Gitea cannot tell that from a conflict, so let git confirm one. */
  hasConflict: boolean | null;
  /** Only the last word of each person with write access counts, and one request for changes outweighs any approval. */
  approval: "approved" | "changes-requested" | "none";
  /** The approvals that count were given for these commits. */
  approvedCommits: string[];
}

/** A CI job is a check run or a commit status. One that a later run replaced is left out, but two workflows may use one name. */
export interface CiJob {
  /** A job that runs again gets another id. */
  id: string;
  name: string;
  /** A job that was skipped has passed, and one that was cancelled has failed. */
  status: "pending" | "passed" | "failed";
  description: string;
  url: string | null;
}

export interface ReviewComment {
  /** The id is unique within the pull request. */
  id: string;
  author: Author;
  body: string;
  url: string;
  /** This is in milliseconds since 1970, by the forge's clock. */
  createdAt: number;
}

/** A review's own text, and a comment on the whole pull request, are each a thread of one comment with no `path`. */
export interface ReviewThread {
  id: string;
  kind: "inline" | "review" | "comment";
  path: string | null;
  line: number | null;
  /** A thread is resolved once a person has marked it so, or if it is a review that approves or was dismissed. */
  isResolved: boolean;
  /** The oldest comment is first. Strangers' comments are here too, so look at each `author`. */
  comments: ReviewComment[];
}

/**
 * A pull request is `queued` if a merge queue has it, and `behind` if the repository wants its base merged into it first.
 * A refusal may pass, as when a second approval comes.
 */
export type MergeResult = { status: "merged" | "queued" | "behind" } | { status: "refused"; reason: string };
