import * as z from "zod";
import type { ReviewThread } from "../../core/forge.ts";
import { ApiComment, ApiReview, type ApiThread, allThreads, apiIdOf, grouped } from "../forges/pull-requests.ts";
import type { GitHub } from "./api.ts";

const Id = z.nullish(z.number());
const InlineComment = ApiComment.extend({
  path: z.string(),
  /** The line is null once later commits have changed it. */
  line: z.nullish(z.number()),
  original_line: z.nullish(z.number()),
  in_reply_to_id: Id,
  pull_request_review_id: Id,
});

const THREADS = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`;
const ThreadPage = z.object({
  nodes: z.array(
    z.object({
      isResolved: z.boolean(),
      comments: z.object({ nodes: z.array(z.object({ fullDatabaseId: z.coerce.number() })) }),
    }),
  ),
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.nullable(z.string()) }),
});
const Threads = z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads: ThreadPage }) }) });

/** The comments come from the REST API, which has ETags. Only GraphQL knows which threads are resolved. */
export async function findThreads(github: GitHub, number: number): Promise<ReviewThread[]> {
  const reviews = await github.all(`pulls/${number}/reviews`, ApiReview);
  const pending = new Set<unknown>(reviews.filter(({ state }) => state === "PENDING").map(({ id }) => id));
  const comments = (await github.all(`pulls/${number}/comments`, InlineComment)).filter(
    (comment) => !pending.has(comment.pull_request_review_id),
  );
  const resolved = comments.length > 0 ? await findResolved(github, number) : [];
  const inline = grouped(comments, (comment) => comment.in_reply_to_id ?? comment.id).map((comments): ApiThread => {
    const [{ id, path, line, original_line: originalLine }] = comments;
    return { kind: "inline", path, line: line ?? originalLine ?? null, isResolved: resolved.includes(id), comments };
  });
  return allThreads(github, number, reviews, inline);
}

/** Resolves to the id of the first comment in each resolved thread. */
async function findResolved(github: GitHub, number: number): Promise<number[]> {
  const [owner, name] = github.repo.split("/");
  const ids: number[] = [];
  let after: string | null = null;
  do {
    const answer: z.infer<typeof Threads> = await github.graphql(THREADS, { owner, name, number, after }, Threads);
    const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads;
    for (const { isResolved, comments } of nodes)
      if (isResolved) ids.push(...comments.nodes.map(({ fullDatabaseId }) => fullDatabaseId));
    after = pageInfo.hasNextPage ? pageInfo.endCursor : null;
  } while (after);
  return ids;
}

export function replyInline(
  github: GitHub,
  number: number,
  thread: ReviewThread,
  text: string,
  stamp: string,
): Promise<void> {
  return github.postOnce(`pulls/${number}/comments/${apiIdOf(thread)}/replies`, { body: text }, async () =>
    github.hasStamp(await github.all(`pulls/${number}/comments`, ApiComment), stamp),
  );
}
