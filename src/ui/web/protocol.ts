import type { Lesson } from "../../core/lessons.ts";
import type { Diff, Report, Requirements, RunStatus } from "../report/model.ts";

/** An address is the names of a project's folder and of the run's own. */
export interface RunAddress {
  project: string;
  run: string;
}

export interface ListedRun extends RunAddress {
  root: string;
  /** The start is null if the run's journal cannot be read. */
  startedAt: number | null;
  isLive: boolean;
  status: RunStatus;
  facts: string;
  needs: number;
}

/** A run in a project's queue has not begun. One with a `reason` is held, and does not start by itself. */
export interface QueueRow {
  project: string;
  runId: string;
  command: string;
  queuedAt: number;
  reason: string | null;
}

/** Each field of a feed is sent whole, as an event of its name: at once, and then whenever it changes. */
export interface ListFeed {
  queue: QueueRow[];
  runs: ListedRun[];
}

export interface RunFeed {
  /** The problem says why the run cannot be read, and is null if it can. */
  problem: string | null;
  report: Report;
  requirements: Requirements;
  changes: Diff;
  offered: ("pause" | "keep-going" | "resume" | "cancel" | "tell" | "redo")[];
  /** If the run ended at a limit, this flag and its value would let it go on. */
  higherLimit: string | null;
  /** The activity has the last lines of each agent at work. */
  activity: { iteration: number; lane: number | null; task: string | null; lines: string[] }[];
  queue: QueueRow[];
  lessons: Lesson[];
}

/** `attempt` is the key of the last attempt at the task that the user saw, so that no newer work is hit. */
export type Action = (UserReply | Command) & { attempt?: number | null | undefined };

/** The dashboard carries these actions out by starting `ralph`. */
export type Command =
  | { kind: "cancel" }
  | { kind: "resume"; higherLimit?: string | null | undefined }
  | { kind: "redo"; task: string; text: string }
  | { kind: "take-out"; task: string };

/** A reply names the iteration or the task that the user saw, so that it cannot apply to something newer. */
export type UserReply =
  | { kind: "pause" | "keep-going" }
  | { kind: "tell"; text: string }
  | { kind: "answer" | "reject"; iteration: number; text: string }
  | { kind: "approve"; iteration: number }
  | { kind: "release"; task: string }
  | { kind: "prove"; task: string | null };

/** The page keeps the token in local storage under this key. Unlike a cookie, that is not shared with other ports. */
export const TOKEN_KEY = "ralph-token";
