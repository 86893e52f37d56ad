import type { CheckResult } from "../core/checks.ts";
import type { Snapshot } from "../core/events.ts";
import type { Evidence } from "../core/evidence.ts";
import type { GateResult, GateSpec, Opinion } from "../core/gates.ts";
import type { LeftOutFile } from "../core/left-out.ts";
import type { Measure } from "../core/measures.ts";
import type { Objection } from "../core/objections.ts";
import type { AgentChoice, Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import type { Task } from "../core/tasks.ts";
import type { CleanCheckout } from "../system/git/checkouts/clean-checkout.ts";
import type { ScratchCopy } from "../system/git/checkouts/scratch-copy.ts";
import type { Changes } from "../system/git/snapshots/describe-changes.ts";
import type { Snapshots } from "../system/git/snapshots/snapshots.ts";
import type { AnswerWords } from "./opinions.ts";
import type { TestChanges } from "./test-guard.ts";

/**
 * A gate is something that work must get past. It has whichever of these parts it needs, and a line in `gates.ts`. It
 * only reports: the engine records what it says, and undoes what it objects to.
 */
export interface Gate {
  /** Returns what every prompt tells the agent about this gate, as paragraphs. */
  instructions?(settings: Settings, task: Task | null): string[];
  /** Runs once, after the run's first baseline, to tell the user early what will stand in the way. */
  atStart?(context: GateContext): Promise<void>;
  /** Looks at an iteration's files, or a merge's, before the checks run on them. */
  beforeChecks?(context: GateContext, work: Work): Promise<Objection[]>;
  /** Looks at the same work as the checks have left it, with their results. */
  afterChecks?(context: GateContext, work: CheckedWork): Promise<Objection[]>;
  /** A gate that asks an agent, or runs at the finish, is a step of the loop, so that the limits apply to it. */
  step?: {
    /** Returns null for a run that does not use the gate. */
    spec(state: State): GateSpec | null;
    /** At the attempt phase the work is `state.current.examined`, and at the finish it is `state.accepted`. */
    run(context: GateStepContext): Promise<GateResult>;
  };
}

/** Work is a change to the last accepted state, which is `state.accepted`. */
export interface Work {
  files: Snapshot;
  /** The subject is the id of the task that the work is for. */
  subject: string | null;
  /** A merge's work comes from the merge queue, and has been through the gates in its lanes already. */
  isMerge: boolean;
  tests: TestChanges;
  /** The agent changed these protected files, which no snapshot holds, and the engine has put them back. */
  restored: string[];
}

export interface CheckedWork extends Work, Pick<Evidence, "checks"> {
  objections: Objection[];
}

export interface GateContext {
  /** The state is as it was when the gate began. */
  state: State;
  /** A gate reads the project through the snapshots, and may store git objects. It changes no file of the project. */
  snapshots: Snapshots;
  cwd: string;
  /** The path of a check's log is relative to this folder, which is the run's. */
  folder: string;
  /** The path of the project's settings file starts at the top of the work tree. */
  settingsFile: string;
  /** Tells the user something. The summary repeats a notice that is `lasting`. */
  notice(text: string, options?: { lasting: boolean }): void;
  /** Takes a measure that the settings need not have, in a scratch copy. The views do not announce one that `isQuiet`. */
  measureTree(measure: Measure, tree: string, options?: { isQuiet: boolean }): Promise<CheckResult>;
  /**
   * Runs a check on any tree, in a scratch copy. Each alias makes a file appear under a second path too, and `mostMs`
   * shortens the check's time limit.
   */
  checkTree(command: string, tree: string, aliases?: ScratchCopy["aliases"], mostMs?: number): Promise<CheckResult>;
}

export interface GateStepContext extends GateContext {
  /** Runs commands in the project's folder, as checks are run. */
  check(commands: string[]): Promise<CheckResult[]>;
  /** Clones the accepted commit, for as long as `work` takes. Its `check` runs commands in that clone. */
  inCleanCheckout<T>(work: (checkout: CleanCheckout, check: GateStepContext["check"]) => Promise<T>): Promise<T>;
  /** Resolves to the raw paths that the run wrote, and that the commit may lack. */
  leftOutPaths(): Promise<string[]>;
  explainLeftOut(paths: string[]): Promise<LeftOutFile[]>;
  describeChanges(from: string, to: string): Promise<Changes>;
  /** Resolves to the text of each task as the user wrote it, even if the agent has since reworded or removed it. */
  taskTexts(tasks: Task[]): Promise<string[]>;
  usersPrompt(): string | null;
  /**
   * Asks the agent of the gate's spec, which can change no file. If the call fails, or its answer is unreadable for the
   * first time, this throws, and the loop runs the gate again. An optional question throws only at a limit or a stop.
   */
  ask(question: Question): Promise<Answer>;
}

export interface Answer extends Opinion {
  /** The agent wrote this above its last line. */
  account: string;
  /** An optional question got no answer, and `reason` says why. */
  isMissing?: true;
}

export interface Question {
  prompt: string;
  answers: AnswerWords;
  /** The question is about the task with this id, which the agent gets as `RALPH_TASK_ID`. */
  task?: string | undefined;
  /** The gate can do without an answer, so the agent is not asked again, and its failure does not end the run. */
  isOptional?: boolean;
  /** An agent that can be held to these checks works in a scratch copy of these files, and may run the checks there. */
  mayRunChecksOn?: Pick<Evidence, "files" | "checks">;
  /** Chooses another model than the agent's own. The agent may be the fallback, and not that of the spec. */
  pickModel?(agent: AgentChoice, smallModel: string | null): string | null;
}
