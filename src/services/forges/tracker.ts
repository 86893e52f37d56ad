import { count, some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { type Issue, MOST_ISSUES, named, type Tracker, tooManyIssues } from "../../tasks/trackers/tracker.ts";
import { unlessMissing } from "./api.ts";
import { blockerFinder } from "./blockers.ts";
import { ApiIssue, labelsOf, priorityOf, STAGE_LABELS, stageOf, toIssueRef } from "./issue.ts";
import { type IssueApi, requireIssues } from "./issue-api.ts";
import type { IssueFilters } from "./options.ts";
import { trustIn } from "./trust.ts";

export function forgeTracker(issueApi: IssueApi, filters: IssueFilters, git: Git): Tracker {
  const { api } = issueApi;
  const trust = trustIn(issueApi, filters.labels, git);

  return {
    async verify() {
      await requireIssues(api);
      const labels = filters.labels.length > 0 ? await issueApi.labelNames() : [];
      for (const label of filters.labels) named(labels, (name) => [name], label, "label");
    },

    async list() {
      const listed = await openIssues(issueApi);
      const blockersOf = blockerFinder(issueApi, listed);
      const issues: Issue[] = [];
      const untrusted: string[] = [];
      for (const each of listed) {
        const ref = toIssueRef(each);
        const body = filters.fromAnyone ? (each.body ?? "") : await trust.bodyOf(each);
        if (body === null) untrusted.push(ref.id);
        else issues.push({ ...ref, title: each.title, body, stage: stageOf(each), blockers: await blockersOf(each) });
      }
      const notice = `Passed over ${count(untrusted.length, "issue")} that nobody with write access wrote, or labelled after the last edit: ${some(untrusted)}.`;
      return { issues, notices: untrusted.length > 0 ? [notice] : [] };
    },

    async stageOf({ key }) {
      const found = await api.get(`issues/${key}`, ApiIssue).catch(unlessMissing);
      // A forge also says "not found" to a token that has lost its access, and in that case this call throws.
      if (!found) await api.repository();
      return found && stageOf(found);
    },

    async move({ key }, to) {
      const now = await api.get(`issues/${key}`, ApiIssue);
      trust.keepApproval(now);
      const wanted = now.state === "open" && (to === "started" || to === "review") ? STAGE_LABELS[to] : null;
      if (to === "closed" && now.state === "open")
        await api.send("PATCH", `issues/${key}`, { body: { state: "closed", state_reason: "completed" } });
      if (wanted && !labelsOf(now).includes(wanted)) await issueApi.addLabel(key, wanted);
      for (const label of Object.values(STAGE_LABELS)) {
        if (label !== wanted && labelsOf(now).includes(label))
          await issueApi.removeLabel(key, label).catch(unlessMissing);
      }
    },

    async reopen({ key }) {
      const { state, state_reason: reason } = await api.get(`issues/${key}`, ApiIssue);
      if (state === "open") return true;
      if (reason === "not_planned" || reason === "duplicate") return false;
      await api.send("PATCH", `issues/${key}`, { body: { state: "open" } });
      return true;
    },

    comment: ({ key }, text, stamp) => api.comment(key, text, stamp),
  };
}

/** The list may include pull requests, and may repeat an issue if the list changes between two pages. */
async function openIssues(issueApi: IssueApi): Promise<ApiIssue[]> {
  const found = new Map<number, ApiIssue>();
  for await (const page of issueApi.openIssues()) {
    for (const issue of page) if (!issue.pull_request) found.set(issue.number, issue);
    if (found.size > MOST_ISSUES) throw tooManyIssues("--label, --milestone or --assignee");
  }
  return [...found.values()].sort((a, b) => priorityOf(a) - priorityOf(b) || a.number - b.number);
}
