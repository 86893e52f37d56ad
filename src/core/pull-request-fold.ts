// These functions are the part of the fold that concerns pull requests.

import { claimsSolution, findingsOn } from "./closings.ts";
import type { EventOf, Snapshot } from "./events.ts";
import type { Landing } from "./evidence.ts";
import { union } from "./lists.ts";
import { type Finding, needsProof, provenBy } from "./proof.ts";
import {
  type BranchMove,
  currentPull,
  type FollowedPull,
  newPull,
  openProblem,
  type Problem,
} from "./pull-requests.ts";
import { withoutTags } from "./signals.ts";
import { type Assessment, type Iteration, isAccepted, onlyLacksProof, required, type State } from "./state.ts";
import { withFields } from "./tasks.ts";
import { clip } from "./text.ts";

const LONGEST_MESSAGE = 3000;

function withPull(state: State, branch: string, changes: Partial<FollowedPull>): { pulls: FollowedPull[] } {
  return { pulls: (state.pulls ?? []).map((pull) => (pull.branch === branch ? { ...pull, ...changes } : pull)) };
}

export function pullChanged(state: State, event: EventOf<"pull-request-changed">): Partial<State> {
  const { branch, changes, move } = event;
  const known = state.pulls ?? [];
  const pulls = known.some((pull) => pull.branch === branch) ? known : [...known, newPull(branch)];
  const changed = { ...state, ...withPull({ ...state, pulls }, branch, changes) };
  return { pulls: changed.pulls, pullBranch: state.pullBranch ?? branch, ...(move && moveBegun(changed, move)) };
}

function moveBegun({ pulls = [], pullBranch, tasks, accepted }: State, move: BranchMove): Partial<State> {
  const moving = { branchMove: move, pullBranch: move.branch, stale: "stopped" } as const;
  if (move.branch === pullBranch || !accepted) return moving;
  const tasksOn = (branch: string): string[] =>
    pulls.flatMap((pull) => (pull.branch === branch ? [...pull.tasks, ...pull.parents.flatMap(tasksOn)] : []));
  const here = new Set(tasksOn(move.branch));
  const { remarks: _, ...withoutRemarks } = accepted;
  return {
    ...moving,
    tasks: tasks.map((task) => withFields(task, { isOnBranch: here.has(task.id) })),
    accepted: withoutRemarks,
    gateResults: {},
    seen: [],
  };
}

/** A baseline has carried out the move, if there was one. */
export function moveEnded(state: State, { tree, head, checkPrint }: Snapshot): Partial<State> {
  const [move, problem] = [state.branchMove, openProblem(state)];
  if (!move) return {};
  const begun = problem && withPull(state, move.branch, { problem: { ...problem, from: { tree, head, checkPrint } } });
  return { ...begun, branchMove: undefined };
}

/** Adds to what a landing changes in any run, which is `after`. */
export function pullAfterLanding(
  state: State,
  iteration: Iteration,
  landing: Landing,
  after: Partial<State>,
): Partial<State> {
  const pull = currentPull(state);
  const problem = openProblem(state);
  const assessment = required(iteration.assessment, "verdict");
  const { evidence, verdict } = assessment;
  if (!pull) return after;
  if (iteration.job.kind !== "follow-up" || !problem) {
    if (!state.settings.prPerTask) return after;
    const own = union(
      pull.tasks,
      verdict.closed.map(({ task }) => task),
    );
    const tasks = (after.tasks ?? state.tasks).map((task) =>
      own.includes(task.id) ? { ...task, isOnBranch: true } : task,
    );
    return { ...after, tasks, ...withPull(state, pull.branch, { tasks: own }) };
  }

  const message = clip(withoutTags(iteration.reply?.message ?? "").trim(), LONGEST_MESSAGE);
  const { blocked, question, disagreements = [] } = evidence.signals;
  const { attempts, givenUp } = pull.memory;
  const forEachKey = <T>(value: (key: string) => T): Record<string, T> =>
    Object.fromEntries(problem.keys.map((key) => [key, value(key)]));
  const used = Number(question === null && !onlyLacksProof(verdict));
  // Whatever would end another run leaves only this problem to a person, who is told so on the pull request.
  const givesUp = verdict.halt?.outcome === "blocked";
  const memory = {
    ...pull.memory,
    attempts: { ...attempts, ...forEachKey((key) => (attempts[key] ?? 0) + used) },
    givenUp: { ...givenUp, ...(givesUp && forEachKey(() => (blocked ? message : `${verdict.halt?.reason}`))) },
  };
  const commit = landing.files.checkPrint === problem.from.checkPrint ? null : landing.files.head;
  const solved = isAccepted(verdict) &&
    claimsSolution(problem, evidence) && {
      problem: { ...problem, solution: { commit, message, disagreements } },
      doubts: [...pull.doubts, ...(commit ? doubtsOn(state, problem, assessment, commit) : [])],
    };
  const asked = onlyLacksProof(verdict) && { problem: { ...problem, wasAskedForProof: true as const } };
  const hasNewDoubt = solved && solved.doubts.length > pull.doubts.length;
  return {
    ...after,
    ...withPull(state, pull.branch, { memory, ...asked, ...solved, nextLook: { ...pull.nextLook, at: 0 } }),
    ...(givesUp && { halt: null }),
    promised: state.promised,
    askedForProof: [],
    // A person's earlier approval of the run as a whole says nothing of this change.
    promptFindings: state.promptFindings?.filter(({ by }) => !hasNewDoubt || by !== "person"),
  };
}

/** CI proves a fix by turning green, and a merge adds no requirement. A change for a reviewer needs a proof like a task. */
function doubtsOn(state: State, { kind }: Problem, { evidence }: Assessment, commit: string): Finding[] {
  if (kind !== "review" || !needsProof(state) || provenBy(findingsOn(evidence, null)).length > 0) return [];
  const text = `no test and no review proves the change for the review comments, in ${commit.slice(0, 7)}`;
  return [{ task: null, by: "review", result: "vetoes", text }];
}

/** Every pull request is looked at again. If the run had ended for a person to act, its problems get new attempts. */
export function pullsResumed({ pulls, ending }: State): Partial<State> {
  const afresh = ending?.outcome === "blocked" && { attempts: {}, givenUp: {} };
  const resume = (pull: FollowedPull): FollowedPull =>
    pull.standing?.status === "merged"
      ? pull
      : { ...pull, faults: 0, nextLook: { ...pull.nextLook, at: 0 }, memory: { ...pull.memory, ...afresh } };
  return pulls ? { pulls: pulls.map(resume) } : {};
}

/** A person has undone a solution, so no reply may announce it. After a rollback, the next look finds the problem anew. */
export function solutionUndone(state: State, { isRollback }: { isRollback: boolean }): Partial<State> {
  const { branch, problem } = currentPull(state) ?? {};
  if (!branch || !problem) return {};
  return withPull(state, branch, { problem: isRollback ? null : { ...problem, solution: undefined } });
}
