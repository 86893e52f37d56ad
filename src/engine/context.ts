import type { Agent } from "../agents/agent.ts";
import { endings } from "../core/endings.ts";
import { MachineError, UsageError } from "../core/errors.ts";
import type { Ending, Progress } from "../core/events.ts";
import type { AgentChoice } from "../core/settings.ts";
import type { Recorder } from "../core/state.ts";
import type { Snapshots } from "../system/git/snapshots/snapshots.ts";
import type { Sandbox } from "../system/process/program.ts";
import type { Supervisor } from "../system/process/supervisor.ts";
import type { Sync } from "./sync/sync.ts";
import type { TaskList } from "./task-list.ts";

/** A `Run` is all that a step may use. A driver supplies it, and so decides where work happens and events go. */
export interface Run extends Recorder {
  /** The agent and the checks run in `cwd`, and their prompts and logs are kept in `folder`. */
  cwd: string;
  folder: string;
  /** This folder holds the records of this work tree alone. In the integration lane, it is the same as `folder`. */
  own: string;
  /** Scratch copies go in this folder, which a check may write to even in the sandbox. */
  temporary: string;
  taskList: TaskList;
  sync: Sync;
  snapshots: Snapshots;
  supervisor: Supervisor;
  sandbox: Sandbox | undefined;
  /** This signal aborts when the run is to stop. */
  cancel: AbortSignal;
  agent(choice: AgentChoice): Agent;
  /** Shows progress to whoever is watching. Nothing is written to the journal. */
  showProgress(progress: Progress): void;
}

/** A step was interrupted because the run is stopping. */
export class Cancelled extends Error {}

/** A step has found that the run cannot go on. */
export class Halted extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.reason);
    this.ending = ending;
  }
}

/** Returns the ending for a step's error. An error that is not the machine's or the input's is a bug, and is rethrown. */
export function endingFor(error: unknown): Ending {
  if (error instanceof Halted) return error.ending;
  if (error instanceof UsageError) return endings.machineError(`${error.message} ${error.fix}`);
  const cause = MachineError.describe(error);
  if (cause === null) throw error;
  return endings.machineError(cause);
}
