import { UsageError } from "../core/errors.ts";
import type { Task } from "../core/tasks.ts";

export interface ListedTask extends Task {
  /** The task's full text, as its author wrote it. */
  text: string;
  /** The heading above the task. */
  section: string | null;
  line: number;
  /** Names in a `depends:` field that match no task. */
  unknownDependencies: string[];
}

/** What an agent needs to be told about a task file. */
export interface Guide {
  /** The instruction for marking a task as in progress, worded to fit inside a sentence. */
  begin: string;
  /** The instruction for marking a task as done. */
  tick: string;
  /** The log that agents keep beside the list, if there is one. */
  progressFile: string | null;
}

export interface Plan {
  /** A free-form plan has no tasks. */
  tasks: ListedTask[];
  /** Warnings for the user, such as of lines that look like tasks but are not. */
  notices: string[];
  /** The list without its marks, which tells whether an iteration changed more than marks. */
  content: string;
  /** The data from which `write` and `recover` can restore this state of the list. */
  backup: string;
  /** A source that the agent cannot edit has no guide. */
  guide?: Guide;
}

/** Where tasks come from. A `known` or `wanted` task keeps its id, though its wording may have changed. */
export interface TaskSource {
  /** Reads the list, or a backup of it. Throws a `UsageError` if the list is missing or unreadable. */
  read(known: readonly Task[], backup?: string): Promise<Plan>;
  /** Gives each task its wanted status, and restores from `backup` any unfinished task that has been removed. */
  write(wanted: readonly Task[], backup: string | null): Promise<void>;
  /** Replaces a list that can no longer be read. */
  recover(backup: string): Promise<void>;
}

/** A file format for task lists. Both functions may throw `BadLine` or `OverLimit`. */
export interface TaskFormat {
  read(text: string, known: readonly Task[]): Omit<Plan, "backup"> & Pick<Guide, "begin" | "tick">;
  /** Returns `text` with each task in its wanted status, and restores unfinished tasks that only `backup` has. */
  edit(text: string, wanted: readonly Task[], backup: string | null): string;
}

export class BadLine extends UsageError {
  constructor(line: number, cause: string, fix: string) {
    super(`line ${line}: ${cause}`, fix);
  }
}
