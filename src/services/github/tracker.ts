import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { required } from "../../core/state.ts";
import { count, some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { type Issue, MOST_ISSUES, named, type Tracker, tooManyIssues } from "../../tasks/trackers/tracker.ts";
import { GitHub, unlessMissing } from "./api.ts";
import { blockerFinder } from "./blockers.ts";
import { GitHubIssue, labelsOf, priorityOf, STAGE_LABELS, stageOf, toIssueRef } from "./issue.ts";
import type { GitHubFilters } from "./options.ts";
import { trustedBodyFinder } from "./trust.ts";

export async function githubTracker(filters: GitHubFilters, git: Git, retry: RetryPolicy): Promise<Tracker> {
  const github = await GitHub.connect(git, required(filters.repo, "repository"), retry);
  const trustedBodyOf = trustedBodyFinder(github, filters.labels);
  let query: string | undefined;

  return {
    async verify() {
      await requireIssues(github);
      const labels = filters.labels.length > 0 ? await github.all("labels", z.object({ name: z.string() })) : [];
      for (const label of filters.labels) named(labels, ({ name }) => [name], label, "label");
    },

    async list() {
      query ??= await queryFor(github, filters);
      const listed = await openIssues(github, query);
      const blockersOf = blockerFinder(github, listed);
      const issues: Issue[] = [];
      const untrusted: string[] = [];
      for (const each of listed) {
        const ref = toIssueRef(each);
        const body = filters.fromAnyone ? (each.body ?? "") : await trustedBodyOf(each);
        if (body === null) untrusted.push(ref.id);
        else issues.push({ ...ref, title: each.title, body, stage: stageOf(each), blockers: await blockersOf(each) });
      }
      const notice = `Passed over ${count(untrusted.length, "issue")} that nobody with write access wrote, or labelled after the last edit: ${some(untrusted)}.`;
      return { issues, notices: untrusted.length > 0 ? [notice] : [] };
    },

    async stageOf({ key }) {
      const found = await github.get(`issues/${key}`, GitHubIssue).catch(unlessMissing);
      // GitHub also says "not found" to a token that has lost its access, and in that case this call throws.
      if (!found) await github.repository();
      return found && stageOf(found);
    },

    async move({ key }, to) {
      const now = await github.get(`issues/${key}`, GitHubIssue);
      const wanted = now.state === "open" && (to === "started" || to === "review") ? STAGE_LABELS[to] : null;
      if (to === "closed" && now.state === "open")
        await github.send("PATCH", `issues/${key}`, { body: { state: "closed", state_reason: "completed" } });
      if (wanted && !labelsOf(now).includes(wanted))
        await github.send("POST", `issues/${key}/labels`, { body: { labels: [wanted] } });
      for (const label of Object.values(STAGE_LABELS)) {
        if (label !== wanted && labelsOf(now).includes(label))
          await github.send("DELETE", `issues/${key}/labels/${encodeURIComponent(label)}`).catch(unlessMissing);
      }
    },

    async reopen({ key }) {
      const { state, state_reason: reason } = await github.get(`issues/${key}`, GitHubIssue);
      if (state === "open") return true;
      if (reason === "not_planned" || reason === "duplicate") return false;
      await github.send("PATCH", `issues/${key}`, { body: { state: "open" } });
      return true;
    },

    async comment({ key }, text, stamp) {
      const path = `issues/${key}/comments`;
      const wasApplied = async (): Promise<boolean> =>
        (await github.all(path, z.object({ body: z.nullish(z.string()) }))).some(({ body }) => body?.includes(stamp));
      if (!(await wasApplied())) await github.send("POST", path, { body: { body: text }, wasApplied });
    },
  };
}

async function queryFor(github: GitHub, { labels, milestone, assignee }: GitHubFilters): Promise<string> {
  const query = new URLSearchParams({ state: "open", sort: "created", direction: "asc" });
  if (labels.length > 0) query.set("labels", labels.join(","));
  if (assignee) query.set("assignee", await findAssignee(github, assignee));
  if (milestone) query.set("milestone", `${await findMilestone(github, milestone)}`);
  return `issues?${query}`;
}

export async function requireIssues(github: GitHub): Promise<void> {
  if ((await github.repository()).has_issues) return;
  throw new UsageError(`${github.repo} has its issues turned off.`, "Name another repository with --repo.");
}

export async function findAssignee(github: GitHub, assignee: string): Promise<string> {
  if (assignee !== "@me") return assignee.replace(/^@/, "");
  return (await github.get("/user", z.object({ login: z.string() }))).login;
}

export async function findMilestone(github: GitHub, milestone: string): Promise<number> {
  const all = await github.all("milestones?state=all", z.object({ number: z.number(), title: z.string() }));
  const found =
    all.find(({ title }) => title === milestone) ??
    named(all, ({ title, number }) => [title, `${number}`], milestone, "milestone");
  return found.number;
}

/** GitHub's list includes pull requests, and may repeat an issue if the list changes between two pages. */
async function openIssues(github: GitHub, query: string): Promise<GitHubIssue[]> {
  const found = new Map<number, GitHubIssue>();
  for await (const page of github.pages(query, GitHubIssue)) {
    for (const issue of page) if (!issue.pull_request) found.set(issue.number, issue);
    if (found.size > MOST_ISSUES) throw tooManyIssues("--label, --milestone or --assignee");
  }
  return [...found.values()].sort((a, b) => priorityOf(a) - priorityOf(b) || a.number - b.number);
}
