import * as z from "zod";
import type { ReviewThread } from "../../core/forge.ts";
import { ApiComment, ApiReview, type ApiThread, allThreads, apiIdOf, grouped } from "../forges/pull-requests.ts";
import type { Gitea } from "./api.ts";

const Review = ApiReview.extend({ comments_count: z.number() });
type Review = z.infer<typeof Review>;

const InlineComment = ApiComment.extend({
  path: z.string(),
  /** One of the two is 0. `position` is a line of the new file, and `original_position` is one of the old file. */
  position: z.number(),
  original_position: z.number(),
  pull_request_review_id: z.number(),
  resolver: z.unknown(),
});
type InlineComment = z.infer<typeof InlineComment>;

async function readReviews(gitea: Gitea, number: number): Promise<{ reviews: Review[]; comments: InlineComment[] }> {
  const reviews = await gitea.all(`pulls/${number}/reviews`, Review);
  const comments: InlineComment[] = [];
  for (const { id, state, comments_count: count } of reviews) {
    if (count > 0 && state !== "PENDING")
      comments.push(...(await gitea.get(`pulls/${number}/reviews/${id}/comments`, z.array(InlineComment))));
  }
  return { reviews, comments: comments.sort((a, b) => a.id - b.id) };
}

/** Gitea has no threads of its own, and shows the comments on one line together. */
export async function findThreads(gitea: Gitea, number: number): Promise<ReviewThread[]> {
  const { reviews, comments } = await readReviews(gitea, number);
  const lines = grouped(comments, (comment) => `${comment.position} ${comment.original_position} ${comment.path}`);
  const inline = lines.map((comments): ApiThread => {
    const [{ path, position, original_position: oldPosition }] = comments;
    // A later review of the same line is new feedback, even if an earlier one was resolved.
    const lastReview = comments.at(-1)?.pull_request_review_id;
    const isResolved = comments.some((each) => each.pull_request_review_id === lastReview && each.resolver);
    return { kind: "inline", path, line: position || oldPosition || null, isResolved, comments };
  });
  return allThreads(gitea, number, reviews, inline);
}

/** Gitea's API has no reply, so this is a review with one comment on the same line. */
export async function replyInline(
  gitea: Gitea,
  number: number,
  thread: ReviewThread,
  text: string,
  stamp: string,
): Promise<void> {
  const wasApplied = async (): Promise<boolean> =>
    gitea.hasStamp(
      [...(await readReviews(gitea, number)).comments, ...(await gitea.all(`issues/${number}/comments`, ApiComment))],
      stamp,
    );
  if (await wasApplied()) return;
  const { reviews, comments } = await readReviews(gitea, number);
  const first = comments.find(({ id }) => id === apiIdOf(thread));
  // A new review would also submit the one that the user is still writing under the same login.
  if (!first || reviews.some(({ state }) => state === "PENDING")) return gitea.comment(number, text, stamp);
  const reply = { path: first.path, new_position: first.position, old_position: first.original_position, body: text };
  await gitea.send("POST", `pulls/${number}/reviews`, { body: { event: "COMMENT", comments: [reply] }, wasApplied });
}
