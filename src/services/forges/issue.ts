import * as z from "zod";
import type { IssueRef, Stage } from "../../tasks/trackers/tracker.ts";

/** Ralph shows the stage of an issue with these labels. */
export const STAGE_LABELS = { started: "ralph:in-progress", review: "ralph:in-review" };

const URGENCY = [/^(?:critical|urgent|highest|blocker)$/, /^high$/, /^(?:medium|normal)$/, /^low$/, /^lowest$/];
const NO_PRIORITY = 10;

/** A deleted account is null. */
export const Account = z.nullish(z.object({ login: z.string() }));

export const ApiIssue = z.object({
  number: z.number(),
  node_id: z.optional(z.string()),
  title: z.string(),
  body: z.nullish(z.string()),
  state: z.string(),
  state_reason: z.nullish(z.string()),
  user: Account,
  labels: z.array(z.union([z.string(), z.object({ name: z.string() })])),
  milestone: z.optional(z.unknown()),
  assignees: z.nullish(z.array(z.unknown())),
  html_url: z.string(),
  repository_url: z.optional(z.string()),
  updated_at: z.string(),
  pull_request: z.optional(z.unknown()),
  sub_issues_summary: z.nullish(z.object({ total: z.number(), completed: z.number() })),
  issue_dependencies_summary: z.nullish(z.object({ total_blocked_by: z.number() })),
});
export type ApiIssue = z.infer<typeof ApiIssue>;

/** Returns the labels in lower case, since Ralph, like GitHub, ignores their case. */
export function labelsOf({ labels }: Pick<ApiIssue, "labels">): string[] {
  return labels.map((label) => (typeof label === "string" ? label : label.name).toLowerCase());
}

export function stageOf(issue: ApiIssue): Stage {
  if (issue.state === "closed") return "closed";
  return (["review", "started"] as const).find((stage) => labelsOf(issue).includes(STAGE_LABELS[stage])) ?? "open";
}

/** Reads a priority from labels such as `P1`, `priority: high`, `high-priority` and `urgent`. 0 is the most urgent. */
export function priorityOf(issue: Pick<ApiIssue, "labels">): number {
  const ranks = labelsOf(issue).map((label) => {
    const words: string[] = label.replace(/\bp(?=\d\b)/, "p ").match(/[a-z\d]+/g) ?? [];
    const rest = words.filter((word) => !/^(?:p|prio|priority)$/.test(word));
    const namesPriority = rest.length < words.length;
    if (!namesPriority) return words.length === 1 && URGENCY[0]?.test(words.join()) ? 0 : NO_PRIORITY;
    const rank = /^\d$/.test(rest[0] ?? "") ? Number(rest[0]) : URGENCY.findIndex((name) => name.test(rest[0] ?? ""));
    return rank < 0 ? NO_PRIORITY : rank;
  });
  return Math.min(NO_PRIORITY, ...ranks);
}

export function toIssueRef({ number, html_url: url }: ApiIssue): IssueRef {
  return { id: `#${number}`, key: `${number}`, url };
}
