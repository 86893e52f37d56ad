import type { Ending, Job, Wait } from "./events.ts";
import type { Verdict } from "./evidence.ts";
import type { GateSpec } from "./gates.ts";
import type { RefusedWork } from "./refused-work.ts";
import type { AgentChoice } from "./settings.ts";

/** A work step acts on the project's files. `engine/steps/steps.ts` has one function for each kind. */
export type WorkStep =
  /** `baseline` takes a snapshot of the project as a person left it, and runs the checks that have no result on it. */
  | { kind: "baseline" }
  /** `sync` exchanges changes with the tracker, the git remote and the user's branch. */
  | { kind: "sync" }
  /** `prepare-lane` checks out the integration branch in a lane's worktree. */
  | { kind: "prepare-lane" }
  | { kind: "before-iteration"; iteration: number; job: Job }
  /** `iterate` writes the prompt and calls the agent. */
  | { kind: "iterate"; iteration: number; job: Job; agent: AgentChoice }
  /** `restore` begins an iteration with refused work that a person has approved, in place of an agent's turn. */
  | { kind: "restore"; iteration: number; work: RefusedWork }
  /** `assess` checks the agent's work and its claims, and reaches a verdict. */
  | { kind: "assess" }
  /** `gate` runs a gate that is a step of its own. `agent` is the one that the gate may ask. */
  | { kind: "gate"; gate: GateSpec; agent: AgentChoice | null }
  /** `split` asks the planner to split a task that keeps failing, before its verdict is carried out. */
  | { kind: "split"; agent: AgentChoice }
  /** `land` carries out the verdict: it commits the work, leaves it for another attempt, or shelves it. */
  | { kind: "land" }
  /** `abandon` closes an iteration that will get no verdict. Its work is kept, and its claims are not. */
  | { kind: "abandon" }
  /** `verdict` is null if the iteration was abandoned. */
  | { kind: "after-iteration"; iteration: number; job: Job; verdict: Verdict | null }
  /** `merge` brings these iterations' work into the integration branch, if it passes the checks there. */
  | { kind: "merge"; iterations: number[] }
  /** `end-merge` carries out a merge's verdict, or restores the files if a stop came before the verdict. */
  | { kind: "end-merge" }
  | { kind: "undo-rejected" }
  /** `follow` pushes a branch, looks at its pull request, and does what is due there. Null stands for the run's first look. */
  | { kind: "follow"; branch: string | null }
  /** `set-problem-aside` shelves the work on a problem of the pull request's whose attempts are used up. */
  | { kind: "set-problem-aside" }
  /** `start-branch` goes to the branch of a task under `--pr-per-task`, which it makes if need be. */
  | { kind: "start-branch"; task: string }
  /** The last two steps follow the loop, once the run's ending is known. */
  | { kind: "final-sync"; ending: Ending }
  | { kind: "after-run"; ending: Ending };

/** A lane step gives a lane a task, or takes it back and keeps the unfinished work. Each driver has its own way. */
export type LaneStep = { kind: "assign"; task: string } | { kind: "release" };

/** The loop takes a control step itself. */
type ControlStep =
  | { kind: "wait"; wait: Wait }
  | { kind: "pause" }
  /** Only a person can move the run on. If nobody can be waited for, the run has this ending. */
  | { kind: "await-person"; ending: Ending }
  | { kind: "end"; ending: Ending };

export type Step = WorkStep | LaneStep | ControlStep;

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;
