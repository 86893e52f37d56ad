// These functions gather what `nextMove` needs, of a pull request whose head the run has checked and pushed.
import { completion } from "../../core/completion.ts";
import type { PullRequestState } from "../../core/forge.ts";
import type { Look, Policy } from "../../core/pull-request-moves.ts";
import { type FollowedPull, viewOf } from "../../core/pull-requests.ts";
import { unansweredThreads } from "../../core/review-threads.ts";
import type { State } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";
import { isInDoubt } from "../../core/verified.ts";
import type { PullRemote } from "../../services/publish/pull-remote.ts";
import { isAncestor } from "../../system/git/history.ts";
import type { Run } from "../context.ts";
import { unmergedParents } from "./branches.ts";
import { tryMerge } from "./merging.ts";
import { cleaner } from "./problems.ts";

export async function takeLook(
  run: Run,
  remote: PullRemote,
  { memory }: FollowedPull,
  pull: PullRequestState,
): Promise<Look> {
  const { forge } = remote;
  const head = pull.head.commit;
  const clean = await cleaner(run);
  const jobsOn = async (commit: string): Promise<Look["jobs"]> =>
    (await forge.jobs(commit)).map((job) => ({ ...job, name: oneLine(clean(job.name), 200) }));
  const commit = await remote.fetchBase(pull.base);
  const isContained = await isAncestor(run.snapshots.git, commit, head);
  const merge = isContained
    ? "contained"
    : (await tryMerge(run, head, commit)).conflicts.length > 0
      ? "conflict"
      : "clean";
  const jobs = await jobsOn(head);
  const threads = unansweredThreads(await forge.threads(pull.number), run.state.settings.reviewBots, memory.answered);
  return { pull, jobs, baseJobs: await jobsOn(commit), threads, base: { commit, merge } };
}

export function policyFor(
  state: State,
  pull: FollowedPull,
  goal: Policy["goal"],
  { base, approvedCommits, head: { commit } }: PullRequestState,
): Policy {
  const { pollMs, maxAttempts } = state.settings;
  const isProven = completion({ ...viewOf(state, pull), pulls: [] }).outcome === "complete" && !isInDoubt(state);
  // A stranger may push anything after an approval, which a repository need not dismiss.
  const isUnread = state.input.pullRequest?.isStrangers && !approvedCommits.includes(commit);
  const head = !isProven
    ? "unproven"
    : pull.doubts.length > 0 || isUnread
      ? "doubted"
      : pull.published?.isVerified
        ? "verified"
        : "unchecked";
  // Nothing in this run will merge a parent that it has finished with, or that an earlier run opened.
  const isOnItsWay = (branch: string): boolean =>
    Boolean(state.pulls?.some((each) => each.branch === branch && each.nextLook.at !== null));
  const below = !pull.parents.includes(base)
    ? null
    : unmergedParents(state, pull).every(isOnItsWay)
      ? "waiting"
      : "stuck";
  return { goal, pollMs, maxAttempts, head, below };
}
