import { UsageError } from "../core/errors.ts";
import type { TaskDraft } from "../core/recovery.ts";
import type { PinnedPlan } from "../core/settings.ts";
import type { Task } from "../core/tasks.ts";

export interface ListedTask extends Task {
  /** The text is the whole task as its author wrote it, and `section` is the heading above it. */
  text: string;
  section: string | null;
  line: number;
  /** These names in a `depends:` field match no task. */
  unknownDependencies: string[];
}

/** The surroundings are the plan's own words around a task. Either may be empty. */
export interface Surroundings {
  preamble: string;
  section: string;
}

/** A guide tells an agent how to use a task file. */
export interface Guide {
  /** `begin` and `tick` say how to mark a task as in progress and as done. Each is worded to fit inside a sentence. */
  begin: string;
  tick: string;
  /** Agents keep a log in this file beside the list, if it exists. */
  progressFile: string | null;
  /** Lists the files beside the list that say what a task must do. */
  specsOf(task: string | null): string[];
  around(task: string): Surroundings;
}

export interface Plan {
  /** A free-form plan has no tasks. */
  tasks: ListedTask[];
  /** Notices warn the user, for example of lines that look like tasks but are not. */
  notices: string[];
  /** These notices name lines that look like open work and were not understood. No run completes while there is one. */
  unread?: string[];
  /** A run that starts on this plan keeps these to its end. */
  pinned?: PinnedPlan;
  /** The content is the list without its marks, so it shows whether an iteration changed more than marks. */
  content: string;
  /** `write` and `recover` can restore this state of the list from the backup. */
  backup: string;
  /** A source that the agent cannot edit has no guide. */
  guide?: Guide;
}

/** A source reads and marks a list of tasks. A `known` or `wanted` task keeps its id, even if it was reworded. */
export interface TaskSource {
  /** Reads the list, or a backup of it. Throws a `UsageError` if the list is missing or unreadable. */
  read(known: readonly Task[], backup?: string): Promise<Plan>;
  /** Gives each task its wanted status, and restores from `backup` any unfinished task that has been removed. */
  write(wanted: readonly Task[], backup: string | null): Promise<void>;
  /** Replaces a list that can no longer be read. */
  recover(backup: string): Promise<void>;
  /** Returns a backup of the list with new tasks above the task `before`, or null if the list can take none. */
  withTasks?(known: readonly Task[], drafts: TaskDraft[], before: string): Promise<string | null>;
}

/** The functions of a format may throw `BadLine` or `OverLimit`. */
export interface TaskFormat {
  read(text: string, known: readonly Task[]): Omit<Plan, "backup"> & Pick<Guide, "begin" | "tick" | "around">;
  /** Returns `text` with each task in its wanted status, and restores unfinished tasks that only `backup` has. */
  edit(text: string, wanted: readonly Task[], backup: string | null): string;
  /** Returns `text` with new tasks above the task `before`, and with every other byte as it was. */
  insert?(text: string, known: readonly Task[], drafts: TaskDraft[], before: string): string | null;
}

export class BadLine extends UsageError {
  constructor(line: number, cause: string, fix: string) {
    super(`line ${line}: ${cause}`, fix);
  }
}
