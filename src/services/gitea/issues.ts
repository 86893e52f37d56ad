import * as z from "zod";
import { unlessMissing, unlessRefused } from "../forges/api.ts";
import { Account, ApiIssue, labelsOf } from "../forges/issue.ts";
import { findAssignee, type IssueApi, pickMilestone } from "../forges/issue-api.ts";
import type { IssueFilters } from "../forges/options.ts";
import type { Gitea } from "./api.ts";

const LABEL_COLOUR = "#ededed";

const Label = z.object({ id: z.number(), name: z.string() });
const Dependency = z.object({ number: z.number(), state: z.string(), repository: z.object({ full_name: z.string() }) });
const Event = z.object({
  type: z.string(),
  /** The body is "1" for a label that was added, and empty for one that was removed. */
  body: z.string(),
  user: Account,
  created_at: z.string(),
  label: z.nullish(Label),
});

export function giteaIssues(api: Gitea, { labels, milestone, assignee }: IssueFilters): IssueApi {
  let query: URLSearchParams | undefined;

  async function allLabels(): Promise<z.infer<typeof Label>[]> {
    const organisations = await api.all(`/orgs/${api.owner}/labels`, Label).catch(unlessRefused(403, 404));
    return [...(await api.all("labels", Label)), ...(organisations ?? [])];
  }

  const findLabel = async (label: string): Promise<number | undefined> =>
    (await allLabels()).find(({ name }) => name.toLowerCase() === label.toLowerCase())?.id;

  /** Gitea ignores a label that does not exist, where GitHub creates it. */
  async function ensureLabel(name: string): Promise<number | undefined> {
    await api.postOnce("labels", { name, color: LABEL_COLOUR }, async () => (await findLabel(name)) !== undefined);
    return findLabel(name);
  }

  async function findMilestone(title: string): Promise<number> {
    const all = await api.all("milestones?state=all", z.object({ id: z.number(), title: z.string() }));
    return pickMilestone(
      all.map(({ id, title }) => ({ number: id, title })),
      title,
    );
  }

  return {
    api,
    findMilestone,
    labelNames: async () => (await allLabels()).map(({ name }) => name),

    async labelsForNewIssue() {
      const ids = [];
      for (const label of labels) ids.push(await ensureLabel(label));
      return ids;
    },

    async *openIssues() {
      query ??= new URLSearchParams({
        state: "open",
        type: "issues",
        ...(labels.length > 0 && { labels: labels.join(",") }),
        ...(assignee && { assigned_by: await findAssignee(api, assignee) }),
        ...(milestone && { milestones: `${await findMilestone(milestone)}` }),
      });
      // Gitea drops a filter whose label or milestone it does not find, and would then list every issue.
      const matches = (issue: ApiIssue): boolean =>
        labelsOf({ labels }).every((label) => labelsOf(issue).includes(label)) &&
        (!milestone ||
          `${z.object({ id: z.number() }).safeParse(issue.milestone).data?.id}` === query?.get("milestones"));
      for await (const page of api.pages(`issues?${query}`, ApiIssue)) yield page.filter(matches);
    },

    async linkedBlockers({ number }) {
      // The list is not found if the repository has dependencies turned off.
      const linked = await api.all(`issues/${number}/dependencies`, Dependency).catch(unlessMissing);
      return (linked ?? []).map(({ number, state, repository: { full_name: repo } }) => ({
        id: `${repo.toLowerCase() === api.repo.toLowerCase() ? "" : repo}#${number}`,
        isOpen: state === "open",
      }));
    },

    async changes({ number }) {
      // A request that names no page gets the whole timeline, whose pages do not say how many there are.
      return ((await api.get(`issues/${number}/timeline`, z.nullable(z.array(Event)))) ?? [])
        .filter(({ type, body, label }) => type === "change_title" || (type === "label" && body === "1" && label))
        .map(({ label, created_at: at, user }) => ({ label: label?.name ?? null, at, by: user?.login, byBot: false }));
    },

    // Gitea's API has no history of an issue's text.
    lastEdit: async () => null,

    async addLabel(key, label) {
      await api.send("POST", `issues/${key}/labels`, { body: { labels: [await ensureLabel(label)] } });
    },

    async removeLabel(key, label) {
      await api.send("DELETE", `issues/${key}/labels/${await findLabel(label)}`);
    },
  };
}
