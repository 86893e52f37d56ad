// What passes between the dashboard's server and its page.
import type { Diff, Report, Standing } from "../report/model.ts";

/** A run, by the names of its project's folder and its own. */
export interface Address {
  project: string;
  run: string;
}

export interface Listed extends Address {
  root: string;
  /** Null when its journal cannot be read. */
  startedAt: number | null;
  standing: Standing;
  facts: string;
  needs: number;
}

/** Each field of a feed is sent whole, as an event of its name: at once, and then whenever it changes. */
export interface ListFeed {
  runs: Listed[];
}

export interface RunFeed {
  /** Why the run cannot be read, if it cannot. */
  problem: string | null;
  report: Report;
  changes: Diff | null;
  offered: ("pause" | "resume" | "cancel" | "tell")[];
  /** The last lines of each agent at work. */
  doing: { iteration: number; lines: string[] }[];
}

/** A reply names what the page showed, so that it cannot land on something newer. */
export type Action =
  | { kind: "pause" | "resume" | "cancel" }
  | { kind: "tell"; text: string }
  | { kind: "answer" | "reject"; iteration: number; text: string }
  | { kind: "approve"; iteration: number }
  | { kind: "release"; task: string };

/** Where the page keeps the token. Unlike a cookie, this storage is not shared with other ports. */
export const TOKEN_KEY = "ralph-token";
