import * as z from "zod";
import type { CiJob, MergeResult, PullRequest } from "../../core/forge.ts";
import { clip } from "../../core/text.ts";
import type { Forge, Head } from "../forge.ts";
import { Refusal, unlessRefused } from "../forges/api.ts";
import { ApiPull, latest, patchPullRequest, toPullRequest, toPullRequestState } from "../forges/pull-requests.ts";
import type { Gitea } from "./api.ts";
import { findThreads, replyInline } from "./threads.ts";

/** A draft is a pull request whose title starts so. */
const DRAFT_PREFIX = /^(?:WIP:|\[WIP\])\s*/i;
/** Gitea Actions ends a job's name with its event. Without that, a job has one name on a pull request and on the base. */
const ACTIONS_EVENT = / \((?:push|pull_request(?:_target)?)\)$/;
const LONGEST_TITLE = 255;
/** Each way to merge is allowed by one of the repository's settings. */
const MERGE_STYLES = {
  merge: "allow_merge_commits",
  squash: "allow_squash_merge",
  "rebase-merge": "allow_rebase_explicit",
  rebase: "allow_rebase",
  "fast-forward-only": "allow_fast_forward_only_merge",
};

const WholePull = ApiPull.extend({
  mergeable: z.boolean(),
  merge_base: z.string(),
  allow_maintainer_edit: z.boolean(),
});
const Status = z.object({
  id: z.number(),
  context: z.string(),
  status: z.string(),
  description: z.string(),
  target_url: z.string(),
});
const ActionsItem = z.object({ id: z.number(), html_url: z.string() });

export function giteaForge(gitea: Gitea): Forge {
  /** Gitea cannot list by branch, so of the closed pull requests only the most recent page is searched. */
  async function findPullRequests({ owner, branch }: Head): Promise<PullRequest[]> {
    const open = await gitea.all("pulls?state=open", ApiPull);
    const closed = await gitea.get("pulls?state=closed&sort=recentupdate&limit=50&page=1", z.array(ApiPull));
    return [...open, ...closed]
      .filter(
        ({ head }) => head.label === branch && head.repo?.full_name.toLowerCase().startsWith(`${owner.toLowerCase()}/`),
      )
      .map(fromGitea);
  }

  return {
    title: gitea.title,
    defaultBranch: async () => (await gitea.repository()).default_branch,
    findPullRequests,

    openPullRequest: (head, { isDraft, title, ...fields }) =>
      gitea.send("POST", "pulls", {
        body: { ...fields, title: titled(title, isDraft), head: `${head.owner}:${head.branch}` },
        wasApplied: async () => (await findPullRequests(head)).some(({ state }) => state === "open"),
      }),

    updatePullRequest: (pull, { isDraft = pull.isDraft, ...fields }) =>
      patchPullRequest(gitea, pull, {
        ...fields,
        ...(isDraft !== pull.isDraft && { title: titled(pull.title, isDraft) }),
      }),

    async pullRequest(number) {
      const pull = await gitea.get(`pulls/${number}`, WholePull);
      const plain = fromGitea(pull);
      // A draft is never `mergeable`, nor is a head that Gitea is still testing. One that has all of its base cannot conflict.
      const mayConflict = !pull.mergeable && pull.merge_base !== pull.base.sha;
      const hasConflict = mayConflict && plain.isDraft ? null : mayConflict;
      const own = { plain, hasConflict, maintainersMayPush: pull.allow_maintainer_edit };
      return toPullRequestState(gitea, pull, own);
    },

    async jobs(commit) {
      const statuses = latest(await gitea.all(`commits/${commit}/statuses`, Status), ({ context }) => context);
      return statuses.map(({ id, context, status, description, target_url: url }) => ({
        id: `${commit}:${id}`,
        name: context.replace(ACTIONS_EVENT, ""),
        status: status === "pending" ? "pending" : ["success", "skipped"].includes(status) ? "passed" : "failed",
        description,
        url: url || null,
      }));
    },

    jobLog: (job) => actionsLog(gitea, job),
    // Gitea's API cannot run a job again.
    rerunJob: async () => false,
    threads: (number) => findThreads(gitea, number),
    reply: (number, thread, text, stamp) =>
      thread.kind === "inline" ? replyInline(gitea, number, thread, text, stamp) : gitea.comment(number, text, stamp),
    comment: (number, text, stamp) => gitea.comment(number, text, stamp),
    merge: (number, commit) => merge(gitea, number, commit),
  };
}

/** Once a branch is deleted, only `label` still has its name. */
function fromGitea(pull: ApiPull): PullRequest {
  const head = { ...pull.head, ref: pull.head.label || pull.head.ref };
  return toPullRequest({ ...pull, head, draft: pull.draft || DRAFT_PREFIX.test(pull.title) });
}

function titled(title: string, isDraft: boolean): string {
  return clip(`${isDraft ? "WIP: " : ""}${title.replace(DRAFT_PREFIX, "")}`, LONGEST_TITLE);
}

/** Only a job of Gitea Actions has a log. Its status names it by the address of its page, and the API wants its id. */
async function actionsLog(gitea: Gitea, { id, url }: CiJob): Promise<string | null> {
  const [page, runPage] = /(\/actions\/runs\/\d+)\/jobs\/\d+$/.exec(url ?? "") ?? [];
  if (!page || !runPage) return null;
  const find = async (path: string, field: string, ending: string): Promise<number | undefined> => {
    const items = await gitea.all(path, ActionsItem, field).catch(unlessRefused(403, 404));
    return items?.find((item) => item.html_url.endsWith(ending))?.id;
  };
  const run = await find(`actions/runs?head_sha=${id.split(":")[0]}`, "workflow_runs", runPage);
  const job = run && (await find(`actions/runs/${run}/jobs`, "jobs", page));
  return job ? gitea.jobLog(job) : null;
}

/** Gitea holds an administrator to the branch's protection too, unless the request has `force_merge`. */
async function merge(gitea: Gitea, number: number, commit: string): Promise<MergeResult> {
  const repository = await gitea.repository();
  const allowed = Object.entries(MERGE_STYLES).flatMap(([style, setting]) => (repository[setting] ? [style] : []));
  const style = allowed.find((each) => each === repository.default_merge_style) ?? allowed[0];
  if (!style) return { status: "refused", reason: "The repository allows no way to merge." };
  const read = (): Promise<z.infer<typeof WholePull>> => gitea.get(`pulls/${number}`, WholePull);
  if (style === "fast-forward-only") {
    const pull = await read();
    if (!pull.merged_at && pull.merge_base !== pull.base.sha) return { status: "behind" };
  }
  try {
    await gitea.send("POST", `pulls/${number}/merge`, { body: { Do: style, head_commit_id: commit } });
    return { status: "merged" };
  } catch (error) {
    if (!(error instanceof Refusal && [405, 409].includes(error.status))) throw error;
    if ((await read()).merged_at) return { status: "merged" };
    return /is behind the base/i.test(error.message)
      ? { status: "behind" }
      : { status: "refused", reason: error.message };
  }
}
