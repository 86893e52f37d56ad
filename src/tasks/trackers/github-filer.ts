import type { TrackerChoice } from "../../core/settings.ts";
import { required } from "../../core/state.ts";
import { GitHub } from "../../remote/github.ts";
import type { Patience } from "../../remote/http.ts";
import type { Git } from "../../workspace/git.ts";
import type { Filed, Filer } from "./filer.ts";
import { findAssignee, findMilestone, requireIssues } from "./github.ts";
import { MOST_NAMED } from "./github-blockers.ts";
import { GitHubIssue } from "./github-issue.ts";

/** GitHub's search lags behind a new issue, so stamps are looked for in the list: among this many of the newest. */
const MOST_SEARCHED = 5000;

export async function githubFiler(choice: TrackerChoice, git: Git, patience: Patience): Promise<Filer> {
  const github = await GitHub.connect(git, required(choice.repo, "repository"), patience);
  await requireIssues(github);
  const filters = {
    labels: choice.labels,
    ...(choice.milestone && { milestone: await findMilestone(github, choice.milestone) }),
    ...(choice.assignee && { assignees: [await findAssignee(github, choice.assignee)] }),
  };

  async function find(stamps: string[]): Promise<Map<string, Filed>> {
    const found = new Map<string, Filed>();
    let searched = 0;
    for await (const page of github.pages("issues?state=all&sort=created&direction=desc", GitHubIssue)) {
      for (const issue of page.filter(({ pull_request: isPull }) => !isPull))
        for (const stamp of stamps) if (issue.body?.includes(stamp)) found.set(stamp, filed(issue));
      searched += page.length;
      if (found.size === stamps.length || searched >= MOST_SEARCHED) break;
    }
    return found;
  }

  return {
    place: `GitHub, ${github.repo}`,
    mostBlockers: MOST_NAMED,
    find,

    // The blockers are in the text, so no issue is ever there without them.
    async create({ title, body, stamp }, blockers) {
      const waits = blockers.length > 0 ? `Blocked by ${blockers.map(({ id }) => id).join(", ")}\n\n` : "";
      let earlier: Filed | undefined;
      const arrived = async (): Promise<boolean> => {
        earlier = (await find([stamp])).get(stamp);
        return earlier !== undefined;
      };
      const made = await github.create(
        "issues",
        { body: { title, body: waits + body, ...filters }, arrived },
        GitHubIssue,
      );
      return made ? filed(made) : required(earlier, "issue");
    },
  };
}

function filed({ number, html_url: url }: GitHubIssue): Filed {
  return { id: `#${number}`, key: `${number}`, url };
}
