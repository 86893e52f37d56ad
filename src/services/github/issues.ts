import * as z from "zod";
import { unlessMissing } from "../forges/api.ts";
import { Account, ApiIssue } from "../forges/issue.ts";
import { findAssignee, type IssueApi, pickMilestone } from "../forges/issue-api.ts";
import type { IssueFilters } from "../forges/options.ts";
import type { GitHub } from "./api.ts";

const Event = z.object({
  event: z.string(),
  actor: Account,
  created_at: z.string(),
  label: z.nullish(z.object({ name: z.string() })),
});
const LAST_EDIT = "query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt editor { login } } } }";
const LastEdit = z.object({ node: z.object({ lastEditedAt: z.nullable(z.string()), editor: Account }) });

export function githubIssues(api: GitHub, { labels, milestone, assignee }: IssueFilters): IssueApi {
  let query: URLSearchParams | undefined;

  const findMilestone = async (title: string): Promise<number> =>
    pickMilestone(await api.all("milestones?state=all", z.object({ number: z.number(), title: z.string() })), title);

  return {
    api,
    findMilestone,
    labelNames: async () => (await api.all("labels", z.object({ name: z.string() }))).map(({ name }) => name),
    labelsForNewIssue: async () => labels,

    async *openIssues() {
      query ??= new URLSearchParams({
        state: "open",
        sort: "created",
        direction: "asc",
        ...(labels.length > 0 && { labels: labels.join(",") }),
        ...(assignee && { assignee: await findAssignee(api, assignee) }),
        ...(milestone && { milestone: `${await findMilestone(milestone)}` }),
      });
      yield* api.pages(`issues?${query}`, ApiIssue);
    },

    async linkedBlockers(issue) {
      const { number, sub_issues_summary: subs, issue_dependencies_summary: dependencies } = issue;
      const linked = [
        ...(dependencies?.total_blocked_by ? await api.all(`issues/${number}/dependencies/blocked_by`, ApiIssue) : []),
        ...(subs && subs.completed < subs.total ? await api.all(`issues/${number}/sub_issues`, ApiIssue) : []),
      ];
      return linked.map(({ repository_url: url = "", number, state }) => ({
        id: `${url === (issue.repository_url ?? "") ? "" : url.split("/").slice(-2).join("/")}#${number}`,
        isOpen: state === "open",
      }));
    },

    async changes({ number }) {
      return (await api.all(`issues/${number}/events`, Event))
        .filter(({ event }) => event === "labeled" || event === "renamed")
        .map(({ label, created_at: at, actor }) => ({
          label: label?.name ?? null,
          at,
          by: actor?.login,
          byBot: actor?.login.endsWith("[bot]") ?? false,
        }));
    },

    // Only GraphQL tells an edit of the body from any other update.
    async lastEdit(issue) {
      const edit = await api.graphql(LAST_EDIT, { id: issue.node_id }, LastEdit).catch(unlessMissing);
      return edit && { at: edit.node.lastEditedAt, by: edit.node.editor?.login };
    },

    addLabel: (key, label) => api.send("POST", `issues/${key}/labels`, { body: { labels: [label] } }),
    removeLabel: (key, label) => api.send("DELETE", `issues/${key}/labels/${encodeURIComponent(label)}`),
  };
}
