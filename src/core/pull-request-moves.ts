// These pure functions turn a pull request's present state into what the run does next.
// `test/core/pull-requests.test.js` has a row for each rule.
import type { CiJob, PullRequestState, ReviewThread } from "./forge.ts";
import { union } from "./lists.ts";
import type { Memory, Standing } from "./pull-requests.ts";
import { lastRequest } from "./review-threads.ts";
import { required } from "./state.ts";
import { count, oneLine, some } from "./text.ts";

/** A look is what the forge and git say at one moment, of a pull request whose head the run has checked. */
export interface Look {
  pull: PullRequestState;
  jobs: CiJob[];
  /** These jobs ran on the tip of the base. */
  baseJobs: CiJob[];
  /** These threads wait for an answer. */
  threads: ReviewThread[];
  /** Git finds that the head already contains the base, or says how the two would merge. */
  base: { commit: string; merge: "contained" | "clean" | "conflict" };
}

export interface Policy {
  goal: "green" | "merged";
  pollMs: number;
  maxAttempts: number;
  /** An approval of that very commit would verify a `doubted` head, and CI an `unchecked` one, on which no check has run here. */
  head: "verified" | "doubted" | "unproven" | "unchecked";
  /** If the pull request is stacked on one that is not merged yet, this says whether that one is on its way. */
  below: "waiting" | "stuck" | null;
}

export type Move =
  | { kind: "rest"; standing: Standing }
  /** Ralph says on the pull request that it leaves the problems with these keys to a person. */
  | { kind: "give-up"; keys: string[]; reason: string }
  | { kind: "rerun" | "fix"; jobs: CiJob[] }
  | { kind: "answer"; threads: ReviewThread[] }
  | { kind: "merge-base" | "merge" };

/** Each wait is so many times `--poll`. The forge or a known job gets the `long` one in which to report. */
const POLLS = { quiet: 2, noCi: 4, long: 20, slowest: 4 };
const MOST_JOBS = 3;
const MOST_THREADS = 10;

export const keys = {
  job: ({ name }: Pick<CiJob, "name">): string => `job ${name}`,
  /** Each comment of a person gets its own attempts. A bot may answer every push for ever, so its comments share theirs. */
  thread(thread: ReviewThread): string {
    const { id, author } = required(lastRequest(thread), "comment");
    return author.mayWrite && !author.isBot ? `comment ${id}` : `bot ${author.login}`;
  },
  /** The commit is a head of the pull request, so that a base that moves on gives no new attempts. */
  conflict: (commit: string): string => `conflict ${commit}`,
};

const rest = (status: Standing["status"], reason: string): Move => ({ kind: "rest", standing: { status, reason } });
const namesOf = (jobs: Pick<CiJob, "name">[]): string => some(jobs.map(({ name }) => oneLine(name, 60)));

/** Brings the memory up to date with a look. */
export function remember(memory: Memory, { pull, jobs, threads }: Look, now: number): Memory {
  // A new base, or the end of a draft, starts CI as a push does.
  const head = { commit: pull.head.commit, base: pull.base, isDraft: pull.isDraft };
  const last = memory.head;
  const isSameHead = last?.commit === head.commit && last.base === head.base && last.isDraft === head.isDraft;
  const comments = threads.map((thread) => lastRequest(thread)?.id).join(" ");
  const passed = new Set(jobs.map(keys.job));
  for (const job of jobs) if (job.status !== "passed") passed.delete(keys.job(job));
  const unsolved = <T>(record: Record<string, T>): Record<string, T> =>
    Object.fromEntries(Object.entries(record).filter(([key]) => !passed.has(key)));
  // The fix for one job may break another, and back again, so attempts start afresh only once all jobs pass together.
  const isAllPassed =
    jobs.every(({ status }) => status === "passed") &&
    memory.jobs.every((name) => passed.has(keys.job({ name })) || !memory.attempts[keys.job({ name })]);
  return {
    ...memory,
    head: isSameHead ? last : { ...head, since: now },
    feedback: memory.feedback?.comments === comments ? memory.feedback : { comments, since: now },
    jobs: union(
      memory.jobs,
      jobs.map(({ name }) => name),
    ),
    reruns: unsolved(memory.reruns),
    attempts: isAllPassed ? unsolved(memory.attempts) : memory.attempts,
    givenUp: unsolved(memory.givenUp),
  };
}

/** Looks grow rarer once nothing has changed for a long while. */
export function nextLookAt({ head, feedback }: Memory, pollMs: number, now: number): number {
  const idleMs = now - Math.max(head?.since ?? now, feedback?.since ?? 0);
  return now + pollMs * (idleMs > POLLS.long * pollMs ? POLLS.slowest : 1);
}

export function isGivenUp({ attempts, givenUp }: Memory, key: string, maxAttempts: number): boolean {
  return key in givenUp || (maxAttempts > 0 && (attempts[key] ?? 0) >= maxAttempts);
}

/** `memory` must already include the look. */
export function nextMove(look: Look, memory: Memory, policy: Policy, now: number): Move {
  const { pull, jobs, baseJobs, threads, base } = look;
  const isRecent = (since: number | undefined, polls: number): boolean => now - (since ?? now) < polls * policy.pollMs;
  const isNewHead = (polls: number): boolean => isRecent(memory.head?.since, polls);
  const isLeft = (key: string): boolean => isGivenUp(memory, key, policy.maxAttempts);
  const giveUp = (left: string[], problem: string): Move => {
    const attempts = Math.max(...left.map((key) => memory.attempts[key] ?? 0));
    return { kind: "give-up", keys: left, reason: `${problem} after ${count(attempts, "attempt")}` };
  };

  // A forge may see a conflict that git does not, and may also be slow to withdraw one.
  const forgeInsists = pull.hasConflict === true && base.merge === "clean";
  if (base.merge === "conflict" || (forgeInsists && !isNewHead(POLLS.noCi))) {
    const key = keys.conflict(pull.head.commit);
    return isLeft(key) ? giveUp([key], "the conflict with the base is unresolved") : { kind: "merge-base" };
  }

  const open = threads.filter((thread) => !isLeft(keys.thread(thread)));
  if (open.length > 0 && isRecent(memory.feedback?.since, POLLS.quiet))
    return rest("waiting", "waiting for the reviewers to finish");
  if (open.length > 0) return { kind: "answer", threads: open.slice(0, MOST_THREADS) };

  const onBase = ({ name }: CiJob): CiJob["status"] | undefined => baseJobs.find((job) => job.name === name)?.status;
  const isRunningAgain = (job: CiJob): boolean => {
    const rerun = memory.reruns[keys.job(job)];
    return rerun?.ids.includes(job.id) === true && isRecent(rerun.at, POLLS.long);
  };
  const isPending = (job: CiJob): boolean =>
    job.status === "pending" ||
    (job.status === "failed" && (isRunningAgain(job) || (onBase(job) === "pending" && isNewHead(POLLS.long))));
  const pending = jobs.filter(isPending);
  const failed = jobs.filter((job) => job.status === "failed" && !isPending(job));
  const ours = failed.filter((job) => onBase(job) !== "failed");
  const toFix = ours.filter((job) => !isLeft(keys.job(job)));
  if (toFix.length > 0 && (pending.length === 0 || !isNewHead(POLLS.long))) {
    const mayBeFlaky = toFix.filter((job) => !memory.reruns[keys.job(job)] && !memory.attempts[keys.job(job)]);
    return mayBeFlaky.length > 0
      ? { kind: "rerun", jobs: mayBeFlaky }
      : { kind: "fix", jobs: toFix.slice(0, MOST_JOBS) };
  }
  if (pending.length > 0) return rest("waiting", `waiting for ${namesOf(pending)}`);

  if (ours.length > 0) return giveUp(ours.map(keys.job), `CI still fails in ${namesOf(ours)}`);
  if (threads.length > 0) return giveUp(threads.map(keys.thread), "a review comment is still open");
  if (failed.length > 0) return rest("stuck", `CI fails in ${namesOf(failed)}, as it does on the base`);

  // Only its own pass clears a job that has failed, however long that takes.
  const missing = memory.jobs.filter((name) => !jobs.some((job) => job.name === name)).map((name) => ({ name }));
  const hasFailed = (job: Pick<CiJob, "name">): boolean => keys.job(job) in memory.reruns;
  if (missing.some(hasFailed) || (missing.length > 0 && (jobs.length === 0 || isNewHead(POLLS.long))))
    return rest("waiting", `waiting for ${namesOf(missing)}`);
  // A quick job, such as a check of the title, may pass before the repository's real CI has started.
  const lacksBasesCi = baseJobs.length > 0 && !jobs.some(onBase);
  const startUp = lacksBasesCi ? POLLS.long : jobs.length > 0 ? POLLS.quiet : POLLS.noCi;
  if (isNewHead(startUp)) return rest("waiting", "waiting for CI to start");
  if (forgeInsists || (pull.hasConflict === null && isNewHead(POLLS.long)))
    return rest("waiting", "waiting to learn whether it can be merged");

  return onceGreen(look, policy);
}

function onceGreen({ pull, jobs }: Look, { goal, head, below }: Policy): Move {
  const green = jobs.length > 0 ? "green" : "green, though no CI job has reported";
  if (goal === "green") return rest("green", green);
  if (head === "unproven") return rest("green", `${green}, and not merged while its work is unproven`);
  if (head === "unchecked" && jobs.length === 0) return rest("stuck", "not merged, since no check has verified it");
  if (below === "stuck") return rest("stuck", "stacked on a pull request that this run cannot merge");
  if (head === "doubted") return rest("waiting", "waiting for an approval of its last commit");
  if (pull.approval !== "approved") return rest("waiting", "waiting for approval");
  if (pull.isDraft) return rest("waiting", "waiting for it to be marked as ready");
  return below ? rest("waiting", "waiting for the pull request below it to be merged") : { kind: "merge" };
}
