import { type GitHub, Refusal } from "../../remote/github.ts";
import { GitHubIssue } from "./github-issue.ts";

const FENCED = /^ {0,3}(`{3,}|~{3,})[\s\S]*?(?:^ {0,3}\1|(?![\s\S]))/gm;
const BLOCKER_LINE = /^[ \t*_+-]*(?:blocked[ -]by|depends[ -]on)\b(.*)/gim;
const REPO = String.raw`[\w-]+/\w[\w.-]*`;
const REFERENCE = new RegExp(
  String.raw`(?:[\s:*_,&]|and\b)*(?:(${REPO})?#|https://[^\s/]+/(${REPO})/(?:issues|pull)/)(\d+)`,
  "gy",
);
const MOST_NAMED = 50;

/** The issues that lines such as `Blocked by #3, #4 and other/repo#5` name, by the ids that they have in `repo`. */
export function namedBlockers(body: string, repo: string): string[] {
  const references = [...body.replace(FENCED, "").matchAll(BLOCKER_LINE)].flatMap(([, list = ""]) => [
    ...list.matchAll(REFERENCE),
  ]);
  return references.slice(0, MOST_NAMED).map(([, short, long, number]) => {
    const other = short ?? long ?? repo;
    return `${other.toLowerCase() === repo.toLowerCase() ? "" : other}#${number}`;
  });
}

/** Gives what an issue still waits for: its dependencies, its sub-issues, and the issues that its text names. */
export function blockerFinder(github: GitHub, listed: GitHubIssue[]): (issue: GitHubIssue) => Promise<string[]> {
  const openness = new Map(listed.map(({ number }) => [`#${number}`, true]));

  async function isOpen(id: string): Promise<boolean> {
    const [repo, number] = id.split("#");
    try {
      return (await github.get(`/repos/${repo || github.repo}/issues/${number}`, GitHubIssue)).state === "open";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // One that the token may not see could well be open. Only one that was deleted is known not to be.
      return error.status !== 410;
    }
  }

  return async (issue) => {
    const { number, sub_issues_summary: subs, issue_dependencies_summary: dependencies } = issue;
    const linked = [
      ...(dependencies?.total_blocked_by
        ? await github.all(`issues/${number}/dependencies/blocked_by`, GitHubIssue)
        : []),
      ...(subs && subs.completed < subs.total ? await github.all(`issues/${number}/sub_issues`, GitHubIssue) : []),
    ];
    const idOf = ({ repository_url: url = "", number }: GitHubIssue): string =>
      `${url === (issue.repository_url ?? "") ? "" : url.split("/").slice(-2).join("/")}#${number}`;
    const open = new Set(linked.filter(({ state }) => state === "open").map(idOf));
    for (const id of namedBlockers(issue.body ?? "", github.repo)) {
      if (!openness.has(id)) openness.set(id, await isOpen(id));
      if (openness.get(id) && id !== `#${number}`) open.add(id);
    }
    return [...open];
  };
}
