import type { Ending, Job, Wait } from "./events.ts";
import type { Verdict } from "./evidence.ts";
import type { GateSpec } from "./gates.ts";
import type { AgentChoice } from "./settings.ts";

/** A step that works on the project's files. `engine/steps/steps.ts` has one function for each kind. */
export type WorkStep =
  /** Take a snapshot of the project as a person left it, and run the checks that have no result on it. */
  | { kind: "baseline" }
  /** Exchange changes with the tracker, the git remote and the user's branch. */
  | { kind: "sync" }
  /** Check out the integration branch in a lane's worktree. */
  | { kind: "prepare-lane" }
  | { kind: "before-iteration"; iteration: number; job: Job }
  /** Write the prompt and call the agent. */
  | { kind: "iterate"; iteration: number; job: Job; agent: AgentChoice }
  /** Check the agent's work and its claims, and reach a verdict. */
  | { kind: "assess" }
  /** Run a gate that is a step of its own. `agent` is the one that it may ask. */
  | { kind: "gate"; gate: GateSpec; agent: AgentChoice | null }
  /** Carry out the verdict: commit the work, leave it for another attempt, or shelve it. */
  | { kind: "land" }
  /** Close an iteration that will get no verdict: its work is kept, and its claims are not. */
  | { kind: "abandon" }
  /** `verdict` is null if the iteration was abandoned. */
  | { kind: "after-iteration"; iteration: number; job: Job; verdict: Verdict | null }
  /** Merge the lanes' work from these iterations into the integration branch, if it passes the checks there. */
  | { kind: "merge"; iterations: number[] }
  /** Carry out a merge's verdict. If the merge was interrupted before it had one, restore the files. */
  | { kind: "end-merge" }
  | { kind: "undo-rejected" }
  /** The last two steps follow the loop, once the run's ending is known. */
  | { kind: "final-sync"; ending: Ending }
  | { kind: "after-run"; ending: Ending };

/** A step that gives a lane a task, or takes it back and keeps the unfinished work. It depends on where lanes run. */
export type LaneStep = { kind: "assign"; task: string } | { kind: "release" };

/** A step that the loop itself takes. */
type ControlStep =
  | { kind: "wait"; wait: Wait }
  | { kind: "pause" }
  /** Only a person can move the run on. If nobody can be waited for, the run has this ending. */
  | { kind: "await-person"; ending: Ending }
  | { kind: "end"; ending: Ending };

export type Step = WorkStep | LaneStep | ControlStep;

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;
