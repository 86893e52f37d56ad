import { type ApiIssue, labelsOf, STAGE_LABELS } from "./issue.ts";
import type { IssueApi } from "./issue-api.ts";

/** These labels approve nothing: they are Ralph's own, or they turn an issue down. */
const NO_APPROVAL = [...Object.values(STAGE_LABELS), "wontfix", "invalid", "duplicate", "spam", "question"];

/**
 * Returns a function that finds the text of an issue that someone with write access wrote or approved, or null if there
 * is none.
 */
export function trustedBodyFinder(issues: IssueApi, filter: string[]): (issue: ApiIssue) => Promise<string | null> {
  const filterLabels = labelsOf({ labels: filter });
  const { api } = issues;
  // Decisions are kept by an issue's text and labels. A refusal is the issue's `updated_at`, and holds until that changes.
  const approvals = new Map<string, true | string>();

  /** An issue is approved if a writer put one of the labels on it, and only writers have changed its text since. */
  async function isApproved(issue: ApiIssue, labels: string[]): Promise<boolean> {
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

  return async (issue) => {
    const body = issue.body ?? "";
    if (await api.mayWrite(issue.user?.login)) return body;
    const labels = labelsOf(issue).filter((label) =>
      filterLabels.length > 0 ? filterLabels.includes(label) : !NO_APPROVAL.includes(label),
    );
    const key = JSON.stringify([issue.number, issue.title, body, labels]);
    const known = approvals.get(key);
    if (known !== true && known !== issue.updated_at)
      approvals.set(key, (labels.length > 0 && (await isApproved(issue, labels))) || issue.updated_at);
    // Whoever approved the issue saw its web page, which hides HTML comments.
    return approvals.get(key) === true ? body.replace(/<!--[\s\S]*?(?:-->|$)/g, "") : null;
  };
}
