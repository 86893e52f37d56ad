import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";

/** In `review`, the work is done and a person has the last word: a merge, or a look at a claim. */
export type Stage = "open" | "started" | "review" | "closed";

export interface Issue {
  /** People write the `id`, such as `#7` or `ENG-7`, and the API takes the `key`. */
  id: string;
  key: string;
  title: string;
  body: string;
  url: string;
  stage: Stage;
  /** The blockers are the ids of the open issues that block this one, and of its open sub-issues. */
  blockers: string[];
  /** If the tracker has several workflow states for `open`, the issue returns to this one. */
  restingState?: string;
}

export interface Listing {
  /** The list has no closed issues, and is sorted by urgency and then by age, the oldest first. */
  issues: Issue[];
  notices: string[];
}

/** Every change through a tracker's connection is safe to repeat, and a call that fails throws a `UsageError`. */
export interface Tracker {
  /** Refuses a token or a filter that cannot work. A new run and `ralph doctor` both call it. */
  verify(): Promise<void>;
  list(): Promise<Listing>;
  /** Returns null for an issue that was deleted. Unlike `list`, it never lags behind a change. */
  stageOf(issue: Issue): Promise<Stage | null>;
  /** Moves an issue to a stage, unless the issue is closed. */
  move(issue: Issue, to: Stage): Promise<void>;
  /** Returns false if the issue stays closed, because a person has decided against it. */
  reopen(issue: Issue): Promise<boolean>;
  /** Posts nothing if a comment already holds the `stamp`. */
  comment(issue: Issue, text: string, stamp: string): Promise<void>;
}

export const MOST_ISSUES = 1000;

export function tooManyIssues(flags: string): UsageError {
  return new UsageError(`More than ${MOST_ISSUES} open issues match.`, `Choose fewer with ${flags}.`);
}

/** Finds an item by name, in any letter case, or throws: a misspelt filter must not look like a finished backlog. */
export function named<T>(items: T[], namesOf: (item: T) => string[], name: string, what: string): T {
  const found = items.find((item) => namesOf(item).some((each) => each.toLowerCase() === name.toLowerCase()));
  if (found !== undefined) return found;
  const names = items.flatMap((item) => namesOf(item).slice(0, 1));
  throw new UsageError(
    `There is no ${what} "${name}".`,
    names.length > 0 ? `Name one of these: ${some(names, 10)}.` : `Leave out --${what}.`,
  );
}

/** An issue's stamp is visible letters and digits, since some trackers rewrite Markdown and have no hidden comments. */
export const STAMP_PREFIX = "ralphtask";

export interface NewIssue {
  title: string;
  /** The body contains the stamp. */
  body: string;
  stamp: string;
}

export type IssueRef = Pick<Issue, "id" | "key" | "url">;

/** Creates issues that a run with the same filters will take. A call that fails throws a `UsageError`. */
export interface IssueCreator {
  /** Tells the user where the issues go, as in `Linear, team ENG`. */
  place: string;
  /** A run reads at most this many blockers of one issue. */
  mostBlockers: number;
  find(stamps: string[]): Promise<Map<string, IssueRef>>;
  /** Creates the issue once, even if the answer to a request is lost. */
  create(issue: NewIssue, blockers: IssueRef[]): Promise<IssueRef>;
  /** Adds the blockers, on a tracker where that is a second step. It is safe to repeat. */
  link?(issue: IssueRef, blockers: IssueRef[]): Promise<void>;
}
