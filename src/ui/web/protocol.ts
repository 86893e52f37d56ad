import type { Diff, Report, RunStatus } from "../report/model.ts";

/** An address is the names of a project's folder and of the run's own. */
export interface RunAddress {
  project: string;
  run: string;
}

export interface ListedRun extends RunAddress {
  root: string;
  /** The start is null if the run's journal cannot be read. */
  startedAt: number | null;
  status: RunStatus;
  facts: string;
  needs: number;
}

/** Each field of a feed is sent whole, as an event of its name: at once, and then whenever it changes. */
export interface ListFeed {
  runs: ListedRun[];
}

export interface RunFeed {
  /** The problem says why the run cannot be read, and is null if it can. */
  problem: string | null;
  report: Report;
  changes: Diff | null;
  offered: ("pause" | "resume" | "cancel" | "tell")[];
  /** The activity has the last lines of each agent at work. */
  activity: { iteration: number; lines: string[] }[];
}

export type Action = { kind: "resume" } | { kind: "cancel" } | UserReply;

/** A reply names the iteration or the task that the user saw, so that it cannot apply to something newer. */
export type UserReply =
  | { kind: "pause" | "keep-going" }
  | { kind: "tell"; text: string }
  | { kind: "answer" | "reject"; iteration: number; text: string }
  | { kind: "approve"; iteration: number }
  | { kind: "release" | "prove"; task: string };

/** The page keeps the token in local storage under this key. Unlike a cookie, that is not shared with other ports. */
export const TOKEN_KEY = "ralph-token";
