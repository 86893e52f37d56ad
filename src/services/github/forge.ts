import * as z from "zod";
import type { PullRequest } from "../../core/forge.ts";
import { clip } from "../../core/text.ts";
import type { Forge, Head } from "../forge.ts";
import { Refusal } from "../forges/api.ts";
import { ApiPull, patchPullRequest, toPullRequest, toPullRequestState } from "../forges/pull-requests.ts";
import { type GitHub, LONGEST } from "./api.ts";
import { findJobs, jobLog, rerunJob } from "./jobs.ts";
import { merge } from "./merge.ts";
import { findThreads, replyInline } from "./threads.ts";

/** This prefix marks a draft in a repository whose GitHub plan has no draft pull requests. */
const DRAFT_PREFIX = "Draft: ";

const WholePull = ApiPull.extend({ mergeable: z.nullable(z.boolean()), maintainer_can_modify: z.boolean() });

export function githubForge(github: GitHub): Forge {
  async function findPullRequests({ owner, branch }: Head): Promise<PullRequest[]> {
    const query = new URLSearchParams({ state: "all", head: `${owner}:${branch}` });
    return (await github.all(`pulls?${query}`, ApiPull)).map(withNamedDraft);
  }

  return {
    title: github.title,
    defaultBranch: async () => (await github.repository()).default_branch,
    findPullRequests,

    async openPullRequest(head, { isDraft, ...fields }) {
      const wasApplied = async (): Promise<boolean> =>
        (await findPullRequests(head)).some(({ state }) => state === "open");
      const create = (own: object): Promise<void> =>
        github.send("POST", "pulls", { body: { ...fields, head: `${head.owner}:${head.branch}`, ...own }, wasApplied });
      await create({ draft: isDraft }).catch((error: unknown) => {
        if (!lacksDrafts(error)) throw error;
        return create({ draft: false, title: DRAFT_PREFIX + fields.title });
      });
    },

    async updatePullRequest(pull, { isDraft = pull.isDraft, ...fields }) {
      await patchPullRequest(github, pull, fields);
      if (isDraft !== pull.isDraft) await setDraft(github, pull, isDraft);
    },

    async pullRequest(number) {
      const pull = await github.get(`pulls/${number}`, WholePull);
      return toPullRequestState(github, pull, {
        plain: withNamedDraft(pull),
        hasConflict: pull.mergeable === null ? null : !pull.mergeable,
        maintainersMayPush: pull.maintainer_can_modify,
      });
    },

    jobs: (commit) => findJobs(github, commit),
    jobLog: (job) => jobLog(github, job),
    rerunJob: (job) => rerunJob(github, job),
    threads: (number) => findThreads(github, number),
    reply: (number, thread, text, stamp) =>
      thread.kind === "inline" ? replyInline(github, number, thread, text, stamp) : github.comment(number, text, stamp),
    comment: (number, text, stamp) => github.comment(number, text, stamp),
    merge: (number, commit) => merge(github, number, commit),
  };
}

function withNamedDraft(pull: ApiPull): PullRequest {
  return toPullRequest({ ...pull, draft: pull.draft || pull.title.startsWith(DRAFT_PREFIX) });
}

/** Only GitHub's GraphQL API can change whether a pull request is a draft. */
async function setDraft(github: GitHub, pull: PullRequest, isDraft: boolean): Promise<void> {
  if (pull.title.startsWith(DRAFT_PREFIX))
    await patchPullRequest(github, pull, { title: pull.title.slice(DRAFT_PREFIX.length) });
  const now = await github.get(`pulls/${pull.number}`, z.object({ node_id: z.string(), draft: ApiPull.shape.draft }));
  if (isDraft === (now.draft ?? false)) return;
  const change = isDraft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const mutation = `mutation($id: ID!) { ${change}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await github.graphql(mutation, { id: now.node_id }, z.unknown()).catch((error: unknown) => {
    if (!lacksDrafts(error)) throw error;
    return patchPullRequest(github, pull, { title: clip(DRAFT_PREFIX + pull.title, LONGEST.title) });
  });
}

function lacksDrafts(error: unknown): boolean {
  return error instanceof Refusal && /draft pull requests are not supported/i.test(error.message);
}
