import * as z from "zod";
import type { MergeResult } from "../../core/forge.ts";
import { Refusal, unlessRefused } from "../forges/api.ts";
import type { GitHub } from "./api.ts";

/** GitHub lets an administrator's token merge in any state, so Ralph itself merges only in these. */
const UNBLOCKED = ["clean", "has_hooks", "unstable"];
/** GraphQL refuses with status 200. */
const REFUSALS = [200, 405, 409, 422];

const Pull = z.object({
  node_id: z.string(),
  merged: z.boolean(),
  mergeable_state: z.string(),
  head: z.object({ sha: z.string() }),
  base: z.object({ ref: z.string() }),
});
const Rule = z.object({
  type: z.string(),
  parameters: z.optional(z.object({ allowed_merge_methods: z.optional(z.array(z.string())) })),
});

const WAYS = `query WaysToMerge($id: ID!) { node(id: $id) { ... on PullRequest {
  isMergeQueueEnabled isInMergeQueue
  baseRef { refUpdateRule { requiresLinearHistory } }
  repository { merge: mergeCommitAllowed squash: squashMergeAllowed rebase: rebaseMergeAllowed }
} } }`;
const Ways = z.object({
  isMergeQueueEnabled: z.boolean(),
  isInMergeQueue: z.boolean(),
  baseRef: z.nullable(z.object({ refUpdateRule: z.nullable(z.object({ requiresLinearHistory: z.boolean() })) })),
  repository: z.object({ merge: z.boolean(), squash: z.boolean(), rebase: z.boolean() }),
});
const ENQUEUE = `mutation Enqueue($id: ID!, $commit: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $commit }) { clientMutationId }
}`;

export async function merge(github: GitHub, number: number, commit: string): Promise<MergeResult> {
  const read = (): Promise<z.infer<typeof Pull>> => github.get(`pulls/${number}`, Pull);
  const { node_id: id, merged, mergeable_state: state, head, base } = await read();
  if (merged) return { status: "merged" };
  if (head.sha !== commit) return { status: "refused", reason: "The pull request has other commits by now." };
  const { node: ways } = await github.graphql(WAYS, { id }, z.object({ node: Ways }));
  try {
    if (ways.isMergeQueueEnabled) {
      if (!ways.isInMergeQueue) await github.graphql(ENQUEUE, { id, commit }, z.unknown());
      return { status: "queued" };
    }
    if (state === "behind") return { status: "behind" };
    if (!UNBLOCKED.includes(state))
      return { status: "refused", reason: `GitHub gives the pull request's state as "${state}".` };
    const method = await allowedMethod(github, ways, base.ref);
    if (!method) return { status: "refused", reason: "The repository allows no way to merge into this branch." };
    await github.send("PUT", `pulls/${number}/merge`, { body: { sha: commit, merge_method: method } });
    return { status: "merged" };
  } catch (error) {
    if (!(error instanceof Refusal && REFUSALS.includes(error.status))) throw error;
    // A try whose answer was lost may have merged it.
    return (await read()).merged ? { status: "merged" } : { status: "refused", reason: error.message };
  }
}

/** A merge commit is the first choice, since it keeps the verified commits, on which other branches may be stacked. */
async function allowedMethod(github: GitHub, ways: z.infer<typeof Ways>, base: string): Promise<string | undefined> {
  // GitHub refuses this request if the repository's plan has no rulesets.
  const rules =
    (await github.all(`rules/branches/${encodeURIComponent(base)}`, Rule).catch(unlessRefused(403, 404))) ?? [];
  const isLinear =
    ways.baseRef?.refUpdateRule?.requiresLinearHistory || rules.some(({ type }) => type === "required_linear_history");
  return (["merge", "squash", "rebase"] as const).find(
    (method) =>
      ways.repository[method] &&
      !(isLinear && method === "merge") &&
      rules.every(({ parameters }) => parameters?.allowed_merge_methods?.includes(method) ?? true),
  );
}
