import { UsageError } from "../../core/errors.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { IssueCreator } from "../../tasks/trackers/tracker.ts";
import type { RepoApi } from "./api.ts";
import { MOST_NAMED } from "./blockers.ts";
import { ApiIssue, labelsOf, toIssueRef } from "./issue.ts";
import { findAssignee, type IssueApi, requireIssues } from "./issue-api.ts";
import type { IssueFilters } from "./options.ts";

/** A forge's search lags behind a new issue, so stamps are looked for in a list of this many of the newest issues. */
const MOST_SEARCHED = 5000;

export async function forgeCreator(issueApi: IssueApi, filters: IssueFilters): Promise<IssueCreator> {
  const { api } = issueApi;
  await requireIssues(api);
  await requirePushAccess(api, filters);
  const fields = {
    labels: await issueApi.labelsForNewIssue(),
    ...(filters.milestone && { milestone: await issueApi.findMilestone(filters.milestone) }),
    ...(filters.assignee && { assignees: [await findAssignee(api, filters.assignee)] }),
  };

  async function search(stamps: string[]): Promise<Map<string, ApiIssue>> {
    const found = new Map<string, ApiIssue>();
    let searched = 0;
    for await (const page of api.pages("issues?state=all&sort=created&direction=desc", ApiIssue)) {
      for (const issue of page.filter(({ pull_request: isPull }) => !isPull))
        for (const stamp of stamps) if (issue.body?.includes(stamp)) found.set(stamp, issue);
      searched += page.length;
      if (found.size === stamps.length || searched >= MOST_SEARCHED) break;
    }
    return found;
  }

  return {
    place: `${api.title}, ${api.repo}`,
    mostBlockers: MOST_NAMED,
    find: async (stamps) => new Map([...(await search(stamps))].map(([stamp, issue]) => [stamp, toIssueRef(issue)])),

    // The blockers are in the text, so no issue is ever there without them.
    async create({ title, body, stamp }, blockers) {
      const waits = blockers.length > 0 ? `Blocked by ${blockers.map(({ id }) => id).join(", ")}\n\n` : "";
      const wasApplied = async (): Promise<boolean> => (await search([stamp])).has(stamp);
      const call = { body: { title, body: waits + body, ...fields }, wasApplied };
      const created = await api.create("issues", call, ApiIssue);
      const issue = created ?? required((await search([stamp])).get(stamp), "issue");
      refuseDropped(api, issue, filters);
      return toIssueRef(issue);
    },
  };
}

/**
 * Without push access, a forge silently drops a new issue's labels, milestone and assignees, so no run would find it.
 */
async function requirePushAccess(api: RepoApi, { labels, milestone, assignee }: IssueFilters): Promise<void> {
  const flags = [labels.length > 0 && "--label", milestone && "--milestone", assignee && "--assignee"].filter(Boolean);
  // An app's token may be shown with no permission at all, whatever it can do.
  const { pull, push } = (flags.length > 0 && (await api.repository()).permissions) || {};
  if (push !== false || pull === false) return;
  throw new UsageError(
    `The token has no push access to ${api.repo}, so ${api.title} would drop ${flags.join(" and ")} from new issues.`,
    "Use a token with push access. Nothing was filed.",
  );
}

/** Refuses an issue that lost a field, as when the forge hides a token's permissions or a user cannot be assigned. */
function refuseDropped({ title }: RepoApi, issue: ApiIssue, { labels, milestone, assignee }: IssueFilters): void {
  const dropped = [
    ...labels.filter((label) => !labelsOf(issue).includes(label.toLowerCase())).map((label) => `the label ${label}`),
    ...(milestone && issue.milestone === null ? ["the milestone"] : []),
    ...(assignee && (issue.assignees === null || issue.assignees?.length === 0) ? ["the assignee"] : []),
  ];
  if (dropped.length === 0) return;
  throw new UsageError(
    `${title} filed #${issue.number}, and dropped ${some(dropped)}, as it does without push access.`,
    `Set that at ${issue.html_url}, and use a token with push access.`,
  );
}
