import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { type GitHub, GitHubError, unlessMissing } from "./api.ts";
import { Account, type GitHubIssue, labelsOf, STAGE_LABELS } from "./issue.ts";

/** These labels approve nothing: they are Ralph's own, or they turn an issue down. */
const NO_APPROVAL = [...Object.values(STAGE_LABELS), "wontfix", "invalid", "duplicate", "spam", "question"];
const MAY_WRITE = ["admin", "maintain", "write", "push"];

const Event = z.object({
  event: z.string(),
  actor: Account,
  created_at: z.string(),
  label: z.nullish(z.object({ name: z.string() })),
});
const LAST_EDIT = "query($id: ID!) { node(id: $id) { ... on Issue { lastEditedAt editor { login } } } }";
const LastEdit = z.object({ node: z.object({ lastEditedAt: z.nullable(z.string()), editor: Account }) });

/**
 * Returns a function that finds the text of an issue that someone with write access wrote or approved, or null if there
 * is none. `author_association` cannot tell, since a member or a collaborator may have only read access.
 */
export function trustedBodyFinder(github: GitHub, filter: string[]): (issue: GitHubIssue) => Promise<string | null> {
  const filterLabels = labelsOf({ labels: filter });
  const writers = new Map<string, boolean>();
  // Decisions are kept by an issue's text and labels. A refusal is the issue's `updated_at`, and holds until that changes.
  const approvals = new Map<string, true | string>();

  /** An issue is approved if a writer put one of the labels on it, and only writers have changed its text since. */
  async function isApproved(issue: GitHubIssue, labels: string[]): Promise<boolean> {
    const events = await github.all(`issues/${issue.number}/events`, Event);
    let approvedAt = 0;
    for (const label of labels) {
      const last = events.findLast((each) => each.event === "labeled" && each.label?.name.toLowerCase() === label);
      // A bot's label approves nothing, because a bot labels whatever matches its rules.
      if (last && !last.actor?.login.endsWith("[bot]") && (await mayWrite(last.actor?.login)))
        approvedAt = Math.max(approvedAt, Date.parse(last.created_at));
    }
    if (approvedAt === 0) return false;

    const keepsApproval = async (at: string | null | undefined, by: string | undefined): Promise<boolean> =>
      !at || Date.parse(at) < approvedAt || mayWrite(by);
    const renaming = events.findLast(({ event }) => event === "renamed");
    if (!(await keepsApproval(renaming?.created_at, renaming?.actor?.login))) return false;
    if (Date.parse(issue.updated_at) <= approvedAt) return true;
    // Only GraphQL tells an edit of the body from any other update.
    const edit = await github.graphql(LAST_EDIT, { id: issue.node_id }, LastEdit).catch(unlessMissing);
    return edit !== null && keepsApproval(edit.node.lastEditedAt, edit.node.editor?.login);
  }

  async function mayWrite(login: string | undefined): Promise<boolean> {
    if (!login) return false;
    const may = writers.get(login) ?? MAY_WRITE.includes(await permissionOf(login));
    writers.set(login, may);
    return may;
  }

  async function permissionOf(login: string): Promise<string> {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    try {
      return (await github.get(path, z.object({ permission: z.string() }))).permission;
    } catch (error) {
      if (!(error instanceof GitHubError) || error.status !== 403) return unlessMissing(error) ?? "none";
      throw new UsageError(
        `Ralph cannot tell who may write to ${github.repo}. ${error.message}`,
        "Use the token of someone with write access, or take every issue with --from-anyone.",
      );
    }
  }

  return async (issue) => {
    const body = issue.body ?? "";
    if (await mayWrite(issue.user?.login)) return body;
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
