import type { Agent } from "../agents/agent.ts";
import type { Fact, Progress } from "../core/events.ts";
import type { State } from "../core/state.ts";
import type { Supervisor } from "../process/supervisor.ts";
import type { Snapshots } from "../workspace/snapshots.ts";
import type { TaskList } from "./task-list.ts";

/** All that a stage may use. A driver supplies it, and so decides where the work happens and where events go. */
export interface Run {
  /** Always up to date with `record`. */
  readonly state: State;
  readonly agent: Agent;
  /** Where the agent and the checks run. */
  cwd: string;
  /** Where prompts and logs are kept. */
  folder: string;
  taskList: TaskList;
  snapshots: Snapshots;
  supervisor: Supervisor;
  record(fact: Fact): void;
  tell(progress: Progress): void;
}

/** A stage was broken off because the run is stopping. */
export class Cancelled extends Error {}
