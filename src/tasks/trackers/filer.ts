import type { Issue } from "./tracker.ts";

/** A stamp is letters and digits in plain sight, since Linear rewrites Markdown and has no hidden comments. */
export const STAMP_PREFIX = "ralphtask";

export interface NewIssue {
  title: string;
  /** It holds the stamp. */
  body: string;
  stamp: string;
}

export type Filed = Pick<Issue, "id" | "key" | "url">;

/** Makes issues that a run with the same filters takes. A call that fails throws a `UsageError`. */
export interface Filer {
  /** Where the issues go, for people. */
  place: string;
  /** How many of one issue's blockers a run reads. */
  mostBlockers: number;
  /** The issues that hold these stamps, closed ones too. */
  find(stamps: string[]): Promise<Map<string, Filed>>;
  /** An answer that is lost does not make it file twice. */
  create(issue: NewIssue, blockers: Filed[]): Promise<Filed>;
  /** For a tracker where blockers are a second step. Safe to repeat. */
  link?(issue: Filed, blockers: Filed[]): Promise<void>;
}
