/** Implement this to run your own agent. It only makes claims: Ralph checks, commits and decides, as for any agent. */
export interface Agent {
  /** People see this name, which has up to 40 letters, digits, dots, dashes and underscores. */
  name: string;
  /**
   * Does one iteration's work with an empty context, and resolves to the final message, which signals are read from.
   * An error counts as a transient fault, and is retried. A `UsageError` ends the run. With lanes, calls overlap.
   */
  call(call: AgentCall): Promise<string>;
}

export interface AgentCall {
  prompt: string;
  /** The agent must work in this folder. In a worktree or a lane, it is not the project's own. */
  cwd: string;
  /** This is null if the call has no assigned task. */
  taskId: string | null;
  model: string | null;
  /** If true, the agent is asked to judge the goal, and any change that it makes is undone. */
  readOnly: boolean;
  /** Aborts at a timeout, the cost cap or a stop. A call that goes on for two seconds after that ends the run. */
  signal: AbortSignal;
  /**
   * Runs a program in `cwd`, with no shell. It and all that it starts end with the call, even if this process is killed.
   * Resolves to the last 256 KB of each stream. `code` is null when a signal ended it.
   */
  exec(argv: string[], options?: { stdin?: string }): Promise<{ code: number | null; stdout: string; stderr: string }>;
  /** Shows what the agent is doing. Like a program's output, it restarts the idle timeout. */
  log(text: string): void;
  /** Adds to what this call has used. A cost that is never given is unknown. */
  spend(usage: { costUsd?: number; tokens?: number }): void;
}

/**
 * A source keeps tasks outside the project's files, as a tracker does. Ralph works on a copy, and calls the source
 * between iterations. Each call has 30 seconds, may come again after a crash, and should give up once `signal` aborts.
 */
export interface TaskSource {
  /** The name follows the rules for an agent's. Unsent updates wait in the project for a source of the same name. */
  name: string;
  /** Returns the tasks, in the order in which to do them. One that is left out counts as deleted. */
  list(signal: AbortSignal): Task[] | Promise<Task[]>;
  /** Stores a status, which `list` gives from then on. `done` comes only once the work is checked and committed. */
  update(id: string, status: Task["status"], signal: AbortSignal): void | Promise<void>;
  /** Takes a note in Markdown: the commit and the agent's message, or why the task could not be finished. */
  comment?(id: string, text: string, signal: AbortSignal): void | Promise<void>;
}

export interface Task {
  /** The id is unique, and stays the same from one list to the next. */
  id: string;
  title: string;
  body?: string | undefined;
  /** Only an `open` task is taken. `in-review` is for a task that is unproven or changed no file, or work in a pull request. */
  status: "open" | "in-progress" | "in-review" | "done";
  dependsOn?: string[] | undefined;
}
