import type { Task } from "../core/tasks.ts";

export interface ListedTask extends Task {
  /** The task as its author wrote it. */
  text: string;
  /** The heading that it stands under. */
  section: string | null;
  line: number;
  /** Names in a `depends:` field that match no task. */
  unknownDependencies: string[];
}

/** What an agent needs to be told about a task file. */
export interface Guide {
  /** How to mark a task as in progress, as an order that can stand in a sentence. */
  begin: string;
  /** How to mark it as done. */
  tick: string;
  /** The log that agents keep beside the list, if there is one. */
  progressFile: string | null;
}

export interface Plan {
  /** Empty for a free-form plan. */
  tasks: ListedTask[];
  /** Lines that look like tasks and are not. */
  notices: string[];
  /** Everything but the marks, to tell whether an iteration changed more than those. */
  content: string;
  /** What `write` and `recover` need in order to bring this state back. */
  backup: string;
  /** None for a source that the agent cannot edit. */
  guide?: Guide;
}

/** Where tasks come from. A `known` or `wanted` task keeps its id, though its wording may have changed. */
export interface TaskSource {
  /** The list as it is, or as it was in a backup. Throws a `UsageError` when it is missing or cannot be read. */
  read(known: readonly Task[], backup?: string): Promise<Plan>;
  /** Gives each task its wanted status. An unfinished one that has gone missing comes back from `backup`. */
  write(wanted: readonly Task[], backup: string | null): Promise<void>;
  /** Replaces a list that can no longer be read. */
  recover(backup: string): Promise<void>;
}
