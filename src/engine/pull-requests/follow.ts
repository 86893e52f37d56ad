// The `follow` step acts on what the forge and git say now, and never on what has changed, so it is safe to repeat.
import { completion } from "../../core/completion.ts";
import { UsageError } from "../../core/errors.ts";
import type { PullRequestState } from "../../core/forge.ts";
import {
  isGivenUp,
  keys,
  type Look,
  type Move,
  nextLookAt,
  nextMove,
  remember,
} from "../../core/pull-request-moves.ts";
import { isOutdated } from "../../core/pull-request-schedule.ts";
import { type FollowedPull, goalOf, type Standing, viewOf } from "../../core/pull-requests.ts";
import { runBranch } from "../../core/run-branch.ts";
import { acceptedOf, required } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { count, oneLine, sentence, some } from "../../core/text.ts";
import { isVerified } from "../../core/verified.ts";
import type { PullRemote } from "../../services/publish/pull-remote.ts";
import { isAncestor } from "../../system/git/history.ts";
import { Outage } from "../../system/http/http.ts";
import { Cancelled, Halted, type Run } from "../context.ts";
import { returnTo, tipOfPull, unmergedParents } from "./branches.ts";
import { policyFor, takeLook } from "./look.ts";
import { takeIn } from "./merging.ts";
import { ciProblem, reviewProblem } from "./problems.ts";
import { type PullChange, pullOf, recordPull } from "./record.ts";
import { sayGivenUp, sendReplies } from "./replies.ts";

/** The run ends after so many failed looks in a row. An outage of the forge is waited out instead. */
const MOST_FAULTS = 3;

const rest = (status: Standing["status"], reason: string): PullChange => ({ standing: { status, reason } });

/** Takes one pull request as far as it can go without an agent, and records when to look again. */
export async function follow(run: Run, step: StepOf<"follow">): Promise<void> {
  const remote = await run.sync.publisher.connect(run);
  const branch = step.branch ?? remote.localBranch;
  if (step.branch === null) recordPull(run, branch, {});
  const before = pullOf(run.state, branch);
  const head = await tipOfPull(run, before);
  const change = await new Follower(run, remote, branch, head).advance().catch((error: unknown): PullChange => {
    if (run.cancel.aborted) throw new Cancelled();
    const faults = before.faults + Number(!(error instanceof Outage));
    if (!(error instanceof UsageError) || faults >= MOST_FAULTS) throw error;
    return { faults, ...rest("waiting", `waiting to try again: ${oneLine(error.message, 300)}`) };
  });

  const { standing } = change;
  const { memory, opened } = { ...pullOf(run.state, branch), ...change };
  const { pollMs, every } = run.state.settings;
  const now = Date.now();
  const isWatched =
    typeof every === "number" && every > 0 && ["open", "green", "stuck"].includes(`${standing?.status}`);
  const at = !standing
    ? 0
    : standing.status === "waiting"
      ? nextLookAt(memory, pollMs, now)
      : isWatched
        ? now + every
        : null;
  const name = opened ? `Pull request #${opened.number}` : `The branch ${branch}`;
  const isNews = standing && standing.reason !== before.standing?.reason;
  const note = isNews && { note: sentence(`${name} is ${standing.reason}`) };
  recordPull(run, branch, { faults: 0, ...note, ...change, nextLook: { at, head } });
}

/** A follower takes one look at one pull request. A result with no `standing` calls for another look at once. */
class Follower {
  readonly #run: Run;
  readonly #remote: PullRemote;
  readonly #branch: string;
  readonly #head: string;

  constructor(run: Run, remote: PullRemote, branch: string, head: string) {
    this.#run = run;
    this.#remote = remote;
    this.#branch = branch;
    this.#head = head;
  }

  get #pull(): FollowedPull {
    return pullOf(this.#run.state, this.#branch);
  }

  async advance(): Promise<PullChange> {
    const { forge } = this.#remote;
    const { state } = this.#run;
    const number = this.#pull.opened?.number ?? state.settings.fromPr;
    let found = number ? await forge.pullRequest(number) : null;
    if (found && !this.#pull.opened) this.#record({ opened: { number: found.number, url: found.url } });
    if (found && found.state !== "open") return this.#onClosed(found);
    if (found?.approvedCommits.includes(this.#head) && this.#pull.doubts.length > 0) this.#record({ doubts: [] });

    const { published, problem } = this.#pull;
    if (
      found?.head.commit !== this.#head ||
      published?.head !== this.#head ||
      isOutdated(this.#run.state, this.#pull)
    ) {
      const unfinished = (await this.#checkOut()) ?? (await this.#publish());
      if (unfinished) return unfinished;
      found = await forge.pullRequest(required(this.#pull.opened, "pull request").number);
    }
    if (problem) {
      await sendReplies(this.#run, forge, found.number, problem);
      const { memory } = this.#pull;
      const answered = [...memory.answered, ...(problem.threads ?? []).map(({ comment }) => comment)];
      this.#record({ problem: null, memory: { ...memory, answered } });
    }
    const goal = goalOf(state.settings);
    if (!goal) return rest("open", "open");
    if (found.head.commit !== this.#head) return rest("waiting", `waiting for ${forge.title} to see the last push`);

    const look = await takeLook(this.#run, this.#remote, this.#pull, await this.#retarget(found));
    const memory = remember(this.#pull.memory, look, Date.now());
    const move = nextMove(look, memory, policyFor(this.#run.state, this.#pull, goal, look.pull), Date.now());
    return { memory, ...(await this.#carryOut(move, look, memory)) };
  }

  #record(change: PullChange): void {
    recordPull(this.#run, this.#branch, change);
  }

  /** Resolves to the move to the pull request's branch, or to null if that is checked out. */
  async #checkOut(): Promise<PullChange | null> {
    return this.#run.state.pullBranch === this.#branch ? null : { move: await returnTo(this.#run, this.#branch) };
  }

  async #onClosed(found: PullRequestState): Promise<PullChange> {
    const { state, head } = found;
    if (state === "closed") return rest("stuck", "closed, and was not merged");
    const isWhole = head.commit === this.#head || this.#pull.published?.head === this.#head;
    return isWhole ? this.#onMerged(found) : rest("stuck", `merged, but lacks the last commits of ${this.#branch}`);
  }

  /** A forge closes the issues itself, but Gitea leaves that undone if the request to merge is cut off. */
  async #onMerged({ base, body }: PullRequestState): Promise<PullChange> {
    const closed = Array.from(body.matchAll(/^Closes (\S+)/gm), ([, id = ""]) => id);
    if (base === (await this.#remote.forge.defaultBranch())) this.#run.sync.tracker?.noteMerged(closed);
    return rest("merged", "merged");
  }

  /** Pushes the head, and opens or updates the pull request. Resolves to null once both are done. */
  async #publish(): Promise<PullChange | null> {
    const [run, remote, branch, head] = [this.#run, this.#remote, this.#branch, this.#head];
    const { state, snapshots } = run;
    const { published, start, memory } = this.#pull;
    const { deferred } = acceptedOf(state);
    if (deferred.length > 0)
      throw new UsageError(`A git hook kept ${some(deferred)} from being committed.`, "Commit that.");
    const isNew = branch.startsWith(runBranch(state.runId)) && !state.settings.fromPr;
    if (isNew && head === (start ?? state.origin?.head)) return rest("empty", "empty, so it gets no pull request");

    const theirs = await remote.fetchHead(branch);
    const known = published?.head ?? state.input.pullRequest?.head;
    // A merge would bring back the commits that someone has taken away.
    if (known && !(theirs && (await isAncestor(snapshots.git, known, theirs))))
      return rest("stuck", "on a branch that someone has rewritten or deleted; take it up anew with --from-pr");
    if (theirs && !(await isAncestor(snapshots.git, theirs, head))) {
      const key = keys.conflict(theirs);
      if (!isGivenUp(memory, key, state.settings.maxAttempts))
        return takeIn(run, theirs, "the commits that were pushed meanwhile", key);
      return this.#giveUp({ keys: [key], reason: "the conflict with the commits that were pushed is unresolved" });
    }
    if (theirs !== head) await remote.push(branch, head, theirs);

    const view = viewOf(state, this.#pull);
    const finished = completion(view);
    const ending = state.settings.prPerTask ? finished : await run.taskList.unlessWorkIsUnread(finished);
    if (ending !== finished) throw new Halted(ending);
    const base = unmergedParents(state, this.#pull).at(-1);
    const opened = state.settings.fromPr
      ? this.#pull.opened
      : await remote.describe(view, { branch, head, base, ending });
    if (!opened) return rest("empty", "empty, so it gets no pull request");
    this.#record({
      opened,
      published: { head, isProven: ending.outcome === "complete", isVerified: isVerified(view) },
      ...(!this.#pull.opened && { note: `Pull request: ${opened.url}` }),
    });
    return null;
  }

  /** A stacked pull request goes into the next branch down once its parent's is merged. */
  async #retarget(found: PullRequestState): Promise<PullRequestState> {
    if (!this.#pull.parents.includes(found.base)) return found;
    const base = unmergedParents(this.#run.state, this.#pull).at(-1) ?? (await this.#remote.baseBranch());
    await this.#remote.forge.updatePullRequest(found, { base });
    return { ...found, base };
  }

  async #carryOut(move: Move, { pull, base }: Look, memory: FollowedPull["memory"]): Promise<PullChange> {
    const run = this.#run;
    const { forge } = this.#remote;
    const mergeBase = async (): Promise<PullChange> =>
      (await this.#checkOut()) ?? takeIn(run, base.commit, pull.base, keys.conflict(this.#head));
    switch (move.kind) {
      case "rest":
        return { standing: move.standing };
      case "give-up":
        return this.#giveUp(move);
      case "merge-base":
        return mergeBase();
      case "fix":
        return (await this.#checkOut()) ?? { problem: await ciProblem(run, forge, move.jobs) };
      case "answer":
        return (
          (await this.#checkOut()) ?? {
            problem: await reviewProblem(run, move.threads),
            note: `${count(move.threads.length, "review thread")} to answer.`,
          }
        );
      case "rerun": {
        const withReruns = (started: Look["jobs"]): FollowedPull["memory"] => {
          const rerun = { ids: started.map(({ id }) => id), at: Date.now() };
          return {
            ...memory,
            reruns: { ...memory.reruns, ...Object.fromEntries(move.jobs.map((job) => [keys.job(job), rerun])) },
          };
        };
        // The journal has the reruns first, so that a crash cannot lead to a second.
        this.#record({ memory: withReruns(move.jobs) });
        const started: Look["jobs"] = [];
        for (const job of move.jobs) if (await forge.rerunJob(job)) started.push(job);
        const note = `Running ${some(started.map(({ name }) => name))} again, in case the failure is flaky.`;
        return { memory: withReruns(started), ...(started.length > 0 && { note }) };
      }
      case "merge": {
        const result = await forge.merge(pull.number, this.#head);
        if (result.status === "merged") return this.#onMerged(pull);
        if (result.status === "behind" && base.merge !== "contained") return mergeBase();
        const cause = result.status === "refused" ? `: ${oneLine(result.reason, 200)}` : "";
        return rest(
          "waiting",
          result.status === "queued"
            ? "waiting in the merge queue"
            : `waiting until ${forge.title} allows the merge${cause}`,
        );
      }
    }
  }

  async #giveUp(problems: { keys: string[]; reason: string }): Promise<PullChange> {
    await sayGivenUp(this.#run, this.#remote.forge, this.#pull, problems);
    return rest("stuck", `left to a person: ${problems.reason}`);
  }
}
