// These functions are the part of the scheduler that concerns pull requests.
import { end } from "./call-policy.ts";
import { completion } from "./completion.ts";
import { endings } from "./endings.ts";
import type { Job } from "./events.ts";
import { isGivenUp } from "./pull-request-moves.ts";
import { currentPull, type FollowedPull, goalOf, openProblem, viewOf } from "./pull-requests.ts";
import type { State } from "./state.ts";
import type { Step, StepOf } from "./step.ts";

/** Returns the next job for the open problem, or the step that puts the problem aside once its attempts are used up. */
export function followUp(state: State): Extract<Job, { kind: "follow-up" }> | Step | null {
  const [pull, problem] = [currentPull(state), openProblem(state)];
  if (!pull || !problem) return null;
  const isOver = problem.keys.some((key) => isGivenUp(pull.memory, key, state.settings.maxAttempts));
  return isOver ? { kind: "set-problem-aside" } : { kind: "follow-up", title: problem.title };
}

/** Returns whether the pull request's tasks are done. One of a run with no `--pr-per-task` lists none. */
export function isReady({ tasks }: State, pull: FollowedPull): boolean {
  return pull.tasks.every((id) => tasks.find((task) => task.id === id)?.status === "done");
}

/** Returns whether a proof has come or gone since the pull request's description was written. */
export function isOutdated(state: State, pull: FollowedPull): boolean {
  return pull.published?.isProven !== (completion(viewOf(state, pull)).outcome === "complete");
}

/** Returns the step that looks at a pull request, if it is time to or if there are commits that it lacks. */
export function dueLook(state: State, now: number, pull: FollowedPull): Step | null {
  const { branch, nextLook } = pull;
  const hasMoved = branch === state.pullBranch && nextLook.head !== state.accepted?.files.head;
  if (!hasMoved && (nextLook.at === null || nextLook.at > now)) return null;
  return state.callsNoAgent ? end(endings.needsAgent()) : { kind: "follow", branch };
}

/** Returns the wait for the next look, or null if no pull request is waiting for anything. */
export function awaitLook(state: State, now: number): StepOf<"wait"> | null {
  const waiting = (state.pulls ?? []).filter((pull) => isReady(state, pull) && pull.standing?.status === "waiting");
  if (waiting.length === 0) return null;
  const until = Math.min(...waiting.map(({ nextLook }) => nextLook.at ?? now));
  return { kind: "wait", wait: { cause: "pull-request", until } };
}

/** Returns the next step of a run that has one pull request, and whose own work is finished. */
export function followStep(state: State, now: number): Step {
  const pull = currentPull(state);
  if (!pull) return { kind: "follow", branch: null };
  return dueLook(state, now, pull) ?? awaitLook(state, now) ?? endOfPulls(state);
}

export function endOfPulls(state: State): Step {
  const ending = completion(state);
  // A pull request may be too doubtful to merge, though the run would complete, as with `--proof off`.
  const mustBeMerged = goalOf(state.settings) === "merged" && ending.outcome === "complete";
  const stuck = (state.pulls ?? []).filter(
    ({ opened, standing }) => standing?.status === "stuck" || (mustBeMerged && opened && standing?.status !== "merged"),
  );
  return end(stuck.length > 0 ? endings.pullsStuck(stuck.length) : ending);
}
