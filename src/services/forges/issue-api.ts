import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { named } from "../../tasks/trackers/tracker.ts";
import type { RepoApi } from "./api.ts";
import type { ApiIssue } from "./issue.ts";

/** A change is a label that was put on an issue, or else a new title. */
interface IssueChange {
  label: string | null;
  at: string;
  by: string | undefined;
  byBot: boolean;
}

/** These are the requests about issues that differ from one forge to another. */
export interface IssueApi {
  api: RepoApi;
  labelNames(): Promise<string[]>;
  /** Lists the open issues that match the filters. Pull requests may be among them. */
  openIssues(): AsyncIterable<ApiIssue[]>;
  /** Finds the issues, open or closed, that the forge itself knows as this one's blockers or sub-issues. */
  linkedBlockers(issue: ApiIssue): Promise<{ id: string; isOpen: boolean }[]>;
  /** The oldest change is first. */
  changes(issue: ApiIssue): Promise<IssueChange[]>;
  /** Finds the last edit of the body. `at` is null if there was none, and the whole is null if the forge cannot tell. */
  lastEdit(issue: ApiIssue): Promise<{ at: string | null; by: string | undefined } | null>;
  addLabel(key: string, label: string): Promise<void>;
  removeLabel(key: string, label: string): Promise<void>;
  /** Resolves to the filters' labels in the form that a new issue takes. */
  labelsForNewIssue(): Promise<unknown[]>;
  /** Resolves to the number by which requests name a milestone. */
  findMilestone(title: string): Promise<number>;
}

export async function requireIssues(api: RepoApi): Promise<void> {
  if ((await api.repository()).has_issues) return;
  throw new UsageError(`${api.repo} has its issues turned off.`, "Name another repository with --repo.");
}

export async function findAssignee(api: RepoApi, assignee: string): Promise<string> {
  if (assignee !== "@me") return assignee.replace(/^@/, "");
  return (await api.get("/user", z.object({ login: z.string() }))).login;
}

export function pickMilestone(all: { number: number; title: string }[], milestone: string): number {
  const found =
    all.find(({ title }) => title === milestone) ??
    named(all, ({ title, number }) => [title, `${number}`], milestone, "milestone");
  return found.number;
}
