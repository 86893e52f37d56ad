import { UsageError } from "../../core/errors.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { Filed, Filer } from "../../tasks/trackers/filer.ts";
import { GitHub } from "./api.ts";
import { MOST_NAMED } from "./blockers.ts";
import { GitHubIssue, labelsOf } from "./issue.ts";
import { findAssignee, findMilestone, requireIssues } from "./tracker.ts";

/** GitHub's search lags behind a new issue, so stamps are looked for in the list: among this many of the newest. */
const MOST_SEARCHED = 5000;

export async function githubFiler(choice: TrackerChoice, git: Git, patience: RetryPolicy): Promise<Filer> {
  const github = await GitHub.connect(git, required(choice.repo, "repository"), patience);
  await requireIssues(github);
  await requirePushAccess(github, choice);
  const filters = {
    labels: choice.labels,
    ...(choice.milestone && { milestone: await findMilestone(github, choice.milestone) }),
    ...(choice.assignee && { assignees: [await findAssignee(github, choice.assignee)] }),
  };

  async function search(stamps: string[]): Promise<Map<string, GitHubIssue>> {
    const found = new Map<string, GitHubIssue>();
    let searched = 0;
    for await (const page of github.pages("issues?state=all&sort=created&direction=desc", GitHubIssue)) {
      for (const issue of page.filter(({ pull_request: isPull }) => !isPull))
        for (const stamp of stamps) if (issue.body?.includes(stamp)) found.set(stamp, issue);
      searched += page.length;
      if (found.size === stamps.length || searched >= MOST_SEARCHED) break;
    }
    return found;
  }

  return {
    place: `GitHub, ${github.repo}`,
    mostBlockers: MOST_NAMED,
    find: async (stamps) => new Map([...(await search(stamps))].map(([stamp, issue]) => [stamp, filed(issue)])),

    // The blockers are in the text, so no issue is ever there without them.
    async create({ title, body, stamp }, blockers) {
      const waits = blockers.length > 0 ? `Blocked by ${blockers.map(({ id }) => id).join(", ")}\n\n` : "";
      let earlier: GitHubIssue | undefined;
      const arrived = async (): Promise<boolean> => {
        earlier = (await search([stamp])).get(stamp);
        return earlier !== undefined;
      };
      const made = await github.create(
        "issues",
        { body: { title, body: waits + body, ...filters }, arrived },
        GitHubIssue,
      );
      const issue = made ?? required(earlier, "issue");
      refuseDropped(issue, choice);
      return filed(issue);
    },
  };
}

/** Without push access, GitHub drops a new issue's labels, milestone and assignees in silence. No run would then find it. */
async function requirePushAccess(github: GitHub, { labels, milestone, assignee }: TrackerChoice): Promise<void> {
  const flags = [labels.length > 0 && "--label", milestone && "--milestone", assignee && "--assignee"].filter(Boolean);
  // An app's token may be shown with no permission at all, whatever it can do.
  const { pull, push } = (flags.length > 0 && (await github.repository()).permissions) || {};
  if (push !== false || pull === false) return;
  throw new UsageError(
    `The token has no push access to ${github.repo}, so GitHub would drop ${flags.join(" and ")} from new issues.`,
    "Use a token with push access. Nothing was filed.",
  );
}

/** For a token whose permissions GitHub does not show, and for an assignee who cannot be one. */
function refuseDropped(issue: GitHubIssue, { labels, milestone, assignee }: TrackerChoice): void {
  const dropped = [
    ...labels.filter((label) => !labelsOf(issue).includes(label.toLowerCase())).map((label) => `the label ${label}`),
    ...(milestone && issue.milestone === null ? ["the milestone"] : []),
    ...(assignee && issue.assignees?.length === 0 ? ["the assignee"] : []),
  ];
  if (dropped.length === 0) return;
  throw new UsageError(
    `GitHub filed #${issue.number}, and dropped ${some(dropped)}, as it does without push access.`,
    `Set that at ${issue.html_url}, and use a token with push access.`,
  );
}

function filed({ number, html_url: url }: GitHubIssue): Filed {
  return { id: `#${number}`, key: `${number}`, url };
}
