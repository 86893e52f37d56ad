// With `--until`, a run follows its pull requests. This file has what the journal keeps about each of them.
import type { Snapshot } from "./events.ts";
import type { Finding } from "./proof.ts";
import type { Settings } from "./settings.ts";
import type { State } from "./state.ts";

export interface FollowedPull {
  /** This local branch holds the work, and identifies the pull request in the journal. */
  branch: string;
  /** Under `--pr-per-task`, the branch was made for the first of these tasks. Its work also closed the others. */
  tasks: string[];
  /** The branch builds on these branches. Its pull request goes into the last of them until that is merged. */
  parents: string[];
  /** Under `--pr-per-task`, the branch began at this commit. */
  start?: string;
  opened: { number: number; url: string } | null;
  /** The description was last written for this commit, which the remote has. */
  published: { head: string; isProven: boolean; isVerified: boolean } | null;
  standing: Standing | null;
  /** The next look is due at this time, or never if it is null. The last was taken with `head` checked out. */
  nextLook: { at: number | null; head: string | null };
  /** So many looks in a row have failed, as on a push that the remote refused. */
  faults: number;
  memory: Memory;
  problem: Problem | null;
  /** These changes were made for reviewers, and nothing proves them. */
  doubts: Finding[];
}

/** A pull request is `empty` if its branch has no commit to propose. The reason follows the words "It is". */
export interface Standing {
  status: "waiting" | "open" | "green" | "merged" | "stuck" | "empty";
  reason: string;
}

/** The memory has what the forge's present state cannot tell. */
export interface Memory {
  /** The pull request has had this head, base and draft state, and this unanswered feedback, since these times. */
  head: { commit: string; base: string; isDraft: boolean; since: number } | null;
  feedback: { comments: string; since: number } | null;
  /** These jobs have reported on some head, so they are expected on the next. */
  jobs: string[];
  /** A job that has failed is here by its key until it passes. The `ids` are of the failed runs that were started again. */
  reruns: Record<string, { ids: string[]; at: number }>;
  /** Iterations are counted by the `keys` of the job, the comment or the conflict that they were for. */
  attempts: Record<string, number>;
  /** The agent has said why it cannot solve these problems. */
  givenUp: Record<string, string>;
  /** Each of these comments has been answered, and with it the earlier ones in its thread. */
  answered: string[];
}

/** A problem is something on the pull request that iterations of the kind `follow-up` are to solve. */
export interface Problem {
  kind: "ci" | "review" | "conflict";
  keys: string[];
  /** The title is one line, and is also the subject of the commit. */
  title: string;
  /** The text tells the agent the problem. It is bounded, has no secrets, and fences whatever others wrote. */
  text: string;
  /** The problem is about these paths, so the agent may change them even if they are workflow files. */
  paths: string[];
  /** Work on the problem began on these files. For a conflict, the baseline after the merge replaces them. */
  from: Pick<Snapshot, "tree" | "head" | "checkPrint">;
  /** The text numbers these threads from 1. `comment` is the last one in the thread that the agent is shown. */
  threads?: { id: string; comment: string }[];
  /** The commits `ours` and `theirs` are to be merged. The tree `marked` has git's conflict markers. */
  merge?: { ours: string; theirs: string; marked: string };
  wasAskedForProof?: true;
  /** The commit is null if the agent changed nothing. */
  solution?: { commit: string | null; message: string; disagreements: string[] } | undefined;
}

/** The next baseline checks this commit out on this branch. It is journaled first, so that no crash leaves it half done. */
export interface BranchMove {
  branch: string;
  /** The move is dropped if the branch is no longer at `from`, which is null for a new branch. */
  from: string | null;
  to: string;
}

export function newPull(branch: string): FollowedPull {
  return {
    branch,
    tasks: [],
    parents: [],
    opened: null,
    published: null,
    standing: null,
    nextLook: { at: 0, head: null },
    faults: 0,
    memory: { head: null, feedback: null, jobs: [], reruns: {}, attempts: {}, givenUp: {}, answered: [] },
    problem: null,
    doubts: [],
  };
}

/** Returns how far the run takes a pull request, or null if it only opens one. */
export function goalOf({
  until,
  fromPr,
  prPerTask,
  pullRequest,
}: Pick<Settings, "until" | "fromPr" | "prPerTask" | "pullRequest">): "green" | "merged" | null {
  if (!pullRequest || until === "open") return null;
  return until ?? (fromPr || prPerTask ? "green" : null);
}

/** Returns the pull request whose branch is checked out. */
export function currentPull({ pulls, pullBranch }: Pick<State, "pulls" | "pullBranch">): FollowedPull | undefined {
  return pulls?.find(({ branch }) => branch === pullBranch);
}

/** Returns the problem that the agent has yet to solve. */
export function openProblem(state: Pick<State, "pulls" | "pullBranch">): Problem | null {
  const problem = currentPull(state)?.problem;
  return problem && !problem.solution ? problem : null;
}

/** Counts the iterations that have not solved the open problem. */
export function attemptsAtProblem(state: Pick<State, "pulls" | "pullBranch">): number {
  const { attempts = {} } = currentPull(state)?.memory ?? {};
  return Math.max(0, ...(openProblem(state)?.keys ?? []).map((key) => attempts[key] ?? 0));
}

/** Returns the run as one pull request shows it. Under `--pr-per-task`, that leaves out the other branches' tasks. */
export function viewOf(state: State, pull: FollowedPull): State {
  if (!state.settings.prPerTask) return state;
  return { ...state, tasks: state.tasks.filter(({ id }) => pull.tasks.includes(id)), pulls: [pull] };
}

/** Returns whether the `follow` step does the pushing, so that the remote gets only heads that have passed every gate. */
export function isFollowing({ settings, pulls }: Pick<State, "settings" | "pulls">): boolean {
  return Boolean(settings.prPerTask || settings.fromPr || (pulls && goalOf(settings)));
}
