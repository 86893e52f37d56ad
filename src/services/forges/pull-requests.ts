import * as z from "zod";
import type { Author, PullRequest, PullRequestState, ReviewComment, ReviewThread } from "../../core/forge.ts";
import { isBot, type RepoApi, User } from "./api.ts";

const HeadRepo = z.nullish(z.object({ full_name: z.string(), clone_url: z.string() }));

export const ApiPull = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged_at: z.nullish(z.string()),
  title: z.string(),
  draft: z.optional(z.boolean()),
  body: z.nullish(z.string()),
  user: User,
  base: z.object({ ref: z.string(), sha: z.optional(z.string()), repo: HeadRepo }),
  head: z.object({
    ref: z.string(),
    label: z.nullish(z.string()),
    sha: z.hex().min(1).nullable().catch(null),
    repo: HeadRepo,
  }),
});
export type ApiPull = z.infer<typeof ApiPull>;

export const ApiComment = z.object({
  id: z.number(),
  user: User,
  body: z.nullish(z.string()),
  html_url: z.string(),
  created_at: z.string(),
});
type ApiComment = z.infer<typeof ApiComment>;

export const ApiReview = ApiComment.omit({ created_at: true }).extend({
  state: z.string(),
  submitted_at: z.nullish(z.string()),
  commit_id: z.nullish(z.string()),
  /** GitHub has the state `DISMISSED` instead. */
  dismissed: z.optional(z.boolean()),
});
type ApiReview = z.infer<typeof ApiReview>;

/** A review in any other state leaves its author's earlier word in force. */
const VERDICTS: Record<string, PullRequestState["approval"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
  REQUEST_CHANGES: "changes-requested",
  DISMISSED: "none",
};

export function toPullRequest(pull: ApiPull): PullRequest {
  return {
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? "",
    state: pull.state === "open" ? "open" : pull.merged_at ? "merged" : "closed",
    isDraft: pull.draft ?? false,
    base: pull.base.ref,
    head: { branch: pull.head.ref, commit: pull.head.sha },
  };
}

/** Adds who wrote and approved a pull request to what only the forge's own code can read from it. */
export async function toPullRequestState(
  api: RepoApi,
  pull: ApiPull,
  own: { plain: PullRequest; hasConflict: boolean | null; maintainersMayPush: boolean },
): Promise<PullRequestState> {
  const { plain, hasConflict, maintainersMayPush } = own;
  const { repo, sha } = pull.head;
  const isOwn = repo && repo.full_name === pull.base.repo?.full_name;
  return {
    ...plain,
    head: { branch: plain.head.branch, commit: sha ?? "" },
    author: await toAuthor(api, pull.user),
    fork: isOwn ? null : { cloneUrl: repo?.clone_url ?? null, maintainersMayPush },
    hasConflict,
    ...(await findApproval(api, pull.number)),
  };
}

async function findApproval(
  api: RepoApi,
  number: number,
): Promise<Pick<PullRequestState, "approval" | "approvedCommits">> {
  const lastWords = new Map<
    string | undefined,
    { word: PullRequestState["approval"]; commit: string | null | undefined }
  >();
  for (const { state, dismissed, user, commit_id: commit } of await api.all(`pulls/${number}/reviews`, ApiReview)) {
    const verdict = VERDICTS[state];
    if (verdict && (await api.mayWrite(user?.login)))
      lastWords.set(user?.login, { word: dismissed ? "none" : verdict, commit });
  }
  const words = [...lastWords.values()];
  return {
    approval:
      (["changes-requested", "approved"] as const).find((each) => words.some(({ word }) => word === each)) ?? "none",
    approvedCommits: words.flatMap(({ word, commit }) => (word === "approved" && commit) || []),
  };
}

async function toAuthor(api: RepoApi, user: User): Promise<Author> {
  return { login: user?.login ?? "", mayWrite: await api.mayWrite(user?.login), isBot: isBot(user) };
}

/** A thread as the API has it. Its id comes from its first comment. */
export type ApiThread = Omit<ReviewThread, "id" | "comments"> & { comments: ApiComment[] };

/** Joins the `inline` threads with the reviews' own texts and the comments on the whole pull request. */
export async function allThreads(
  api: RepoApi,
  number: number,
  reviews: ApiReview[],
  inline: ApiThread[],
): Promise<ReviewThread[]> {
  const whole = { path: null, line: null };
  const written = reviews.filter(({ state, body }) => state !== "PENDING" && body?.trim());
  const found: ApiThread[] = [
    ...inline,
    ...written.map((review): ApiThread => {
      const isResolved = review.dismissed === true || ["APPROVED", "DISMISSED"].includes(review.state);
      return { ...whole, kind: "review", isResolved, comments: [{ ...review, created_at: review.submitted_at ?? "" }] };
    }),
    ...(await api.all(`issues/${number}/comments`, ApiComment)).map(
      (comment): ApiThread => ({ ...whole, kind: "comment", isResolved: false, comments: [comment] }),
    ),
  ];
  const threads: ReviewThread[] = [];
  for (const thread of found) {
    const comments: ReviewComment[] = [];
    for (const { id, user, body, html_url: url, created_at: at } of thread.comments) {
      const author = await toAuthor(api, user);
      comments.push({ id: `${thread.kind}:${id}`, author, body: body ?? "", url, createdAt: Date.parse(at) || 0 });
    }
    threads.push({ ...thread, id: comments[0]?.id ?? "", comments });
  }
  const startOf = ({ comments }: ReviewThread): number => comments[0]?.createdAt ?? 0;
  return threads.sort((a, b) => startOf(a) - startOf(b));
}

/** Returns the API's own id from the id of a thread or a job, which is `KIND:ID`. */
export function apiIdOf({ id }: { id: string }): number {
  return Number(id.split(":")[1]);
}

/** Groups items by a key, in their order. */
export function grouped<T>(items: T[], keyOf: (item: T) => string | number): [T, ...T[]][] {
  const groups = new Map<string | number, [T, ...T[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

/** Keeps the item with the highest id for each key. */
export function latest<T extends { id: number }>(items: T[], keyOf: (item: T) => string): T[] {
  return [...new Map(items.toSorted((a, b) => a.id - b.id).map((item) => [keyOf(item), item])).values()];
}

/** Sends the fields that differ from what the pull request has. */
export async function patchPullRequest(
  api: RepoApi,
  pull: PullRequest,
  fields: { [Name in "title" | "body" | "base"]?: string | undefined },
): Promise<void> {
  const changed = (["title", "body", "base"] as const).filter((name) => (fields[name] ?? pull[name]) !== pull[name]);
  const body = Object.fromEntries(changed.map((name) => [name, fields[name]]));
  if (changed.length > 0) await api.send("PATCH", `pulls/${pull.number}`, { body });
}
