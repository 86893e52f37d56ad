import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { Git } from "../../system/git/git.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { type ApiIssue, labelsOf, STAGE_LABELS } from "./issue.ts";
import type { IssueApi } from "./issue-api.ts";

/** These labels approve nothing: they are Ralph's own, or they turn an issue down. */
const NO_APPROVAL = [...Object.values(STAGE_LABELS), "wontfix", "invalid", "duplicate", "spam", "question"];

interface Trust {
  /** Finds the text of an issue that someone with write access wrote or approved, or null if there is none. */
  bodyOf(issue: ApiIssue): Promise<string | null>;
  /** Stores the approval of the issue's present text, if it has one. Gitea cannot tell Ralph's own label from an edit. */
  keepApproval(issue: ApiIssue): void;
}

export function trustIn(issues: IssueApi, filter: string[], git: Git): Trust {
  const filterLabels = labelsOf({ labels: filter });
  const { api } = issues;
  // Decisions are kept by an issue's text and labels. A refusal is the issue's `updated_at`, and holds until that changes.
  const approvals = new Map<string, true | string>();
  const file = (): string => join(projectFolder(ralphHome(git.env), git.root), "approved-issues.json");
  const stored = (): string[] => readRecord<string[]>(file()) ?? [];

  const approvingLabels = (issue: ApiIssue): string[] =>
    labelsOf(issue).filter((label) =>
      filterLabels.length > 0 ? filterLabels.includes(label) : !NO_APPROVAL.includes(label),
    );
  const keyOf = (issue: ApiIssue): string =>
    createHash("sha256")
      .update(JSON.stringify([issue.html_url, issue.title, issue.body ?? "", approvingLabels(issue).sort()]))
      .digest("hex");

  /** An issue is approved if a writer put one of the labels on it, and only writers have changed its text since. */
  async function isApproved(issue: ApiIssue): Promise<boolean> {
    const labels = approvingLabels(issue);
    if (labels.length === 0) return false;
    if (stored().includes(keyOf(issue))) return true;
    const changes = await issues.changes(issue);
    let approvedAt = 0;
    for (const label of labels) {
      const last = changes.findLast((each) => each.label?.toLowerCase() === label);
      // A bot's label approves nothing, because a bot labels whatever matches its rules.
      if (last && !last.byBot && (await api.mayWrite(last.by))) approvedAt = Math.max(approvedAt, Date.parse(last.at));
    }
    if (approvedAt === 0) return false;

    const keepsApproval = async (at: string | null | undefined, by: string | undefined): Promise<boolean> =>
      !at || Date.parse(at) < approvedAt || api.mayWrite(by);
    const renaming = changes.findLast(({ label }) => label === null);
    if (!(await keepsApproval(renaming?.at, renaming?.by))) return false;
    if (Date.parse(issue.updated_at) <= approvedAt) return true;
    const edit = await issues.lastEdit(issue);
    return edit !== null && keepsApproval(edit.at, edit.by);
  }

  return {
    async bodyOf(issue) {
      const body = issue.body ?? "";
      if (await api.mayWrite(issue.user?.login)) return body;
      const key = keyOf(issue);
      const known = approvals.get(key);
      if (known !== true && known !== issue.updated_at)
        approvals.set(key, (await isApproved(issue)) || issue.updated_at);
      // Whoever approved the issue saw its web page, which hides HTML comments.
      return approvals.get(key) === true ? body.replace(/<!--[\s\S]*?(?:-->|$)/g, "") : null;
    },

    keepApproval(issue) {
      const key = keyOf(issue);
      if (approvals.get(key) !== true || stored().includes(key)) return;
      mkdirSync(dirname(file()), { recursive: true, mode: 0o700 });
      replaceFile(file(), JSON.stringify([...stored(), key]));
    },
  };
}
