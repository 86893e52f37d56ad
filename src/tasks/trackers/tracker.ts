import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";

/** In `review`, the work is done and a person has the last word: a merge, or a look at a claim. */
export type Stage = "open" | "started" | "review" | "closed";

export interface Issue {
  /** As people write it: `#7` or `ENG-7`. */
  id: string;
  /** As the API takes it. */
  key: string;
  title: string;
  body: string;
  url: string;
  stage: Stage;
  /** The ids of its open blockers and sub-issues. */
  blockers: string[];
  /** The workflow state to return it to, where a tracker has several for `open`. */
  restingState?: string;
}

export interface Listing {
  /** Those that are not closed, the most urgent first and then the oldest. */
  issues: Issue[];
  notices: string[];
}

/** Every change is safe to repeat. A call that fails throws a `UsageError`. */
export interface Tracker {
  /** Refuses a token or a filter that cannot work. */
  verify(): Promise<void>;
  list(): Promise<Listing>;
  /** Null for an issue that was deleted. A list can lag behind a change, and this does not. */
  stageOf(issue: Issue): Promise<Stage | null>;
  /** An issue that is closed stays as it was closed. */
  move(issue: Issue, to: Stage): Promise<void>;
  /** False for an issue that stays closed, because a person has decided against it. */
  reopen(issue: Issue): Promise<boolean>;
  /** Posts nothing if a comment already holds the `stamp`. */
  comment(issue: Issue, text: string, stamp: string): Promise<void>;
}

export const MOST_ISSUES = 1000;

export function tooManyIssues(flags: string): UsageError {
  return new UsageError(`More than ${MOST_ISSUES} open issues match.`, `Choose fewer with ${flags}.`);
}

/** The item with this name, in any letter case. A misspelt filter must not look like a finished backlog. */
export function named<T>(items: T[], namesOf: (item: T) => string[], name: string, what: string): T {
  const found = items.find((item) => namesOf(item).some((each) => each.toLowerCase() === name.toLowerCase()));
  if (found !== undefined) return found;
  const names = items.flatMap((item) => namesOf(item).slice(0, 1));
  throw new UsageError(
    `There is no ${what} "${name}".`,
    names.length > 0 ? `Name one of these: ${some(names, 10)}.` : `Leave out --${what}.`,
  );
}
