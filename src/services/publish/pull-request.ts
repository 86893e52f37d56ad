import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import { needsProof, unproven } from "../../core/proof.ts";
import { runBranch } from "../../core/run-branch.ts";
import { passesHiddenChecks, type State } from "../../core/state.ts";
import { clip } from "../../core/text.ts";
import { isAncestor } from "../../system/git/history.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { GitHub, GitHubError, LONGEST } from "../github/api.ts";
import { AWAITS_HIDDEN, hasPart, titleOf, withParts } from "./description.ts";
import { type Destination, earlierRuns, type PublishedRun } from "./destination.ts";

const Pull = z.object({
  number: z.number(),
  node_id: z.string(),
  html_url: z.string(),
  state: z.string(),
  title: z.string(),
  draft: z.optional(z.boolean()),
  body: z.nullish(z.string()),
  base: z.object({ ref: z.string() }),
  head: z.object({ sha: z.hex() }).nullable().catch(null),
});
type Pull = z.infer<typeof Pull>;

/** This prefix marks a draft in a repository whose GitHub plan has no draft pull requests. */
const DRAFT_PREFIX = "Draft: ";
const NO_PULL_REQUEST = "No commit was pushed, so there is no pull request.";

interface PullRequestTarget extends NonNullable<Destination["pullRequest"]> {
  remote: string;
  branch: string;
  ending: Ending;
  /** `pushed` is the last commit that this run pushed, and `isPushed` says whether that is all of its work. */
  pushed: string | null;
  isPushed: boolean;
}

/**
 * Opens the branch's pull request, or brings it up to date. GitHub is asked which one that is, so no crash can lead to
 * a second. Resolves to what the ending should say.
 */
export async function sendPullRequest(
  run: PublishedRun,
  target: PullRequestTarget,
  retry: RetryPolicy,
): Promise<string[]> {
  const { state, snapshots } = run;
  const { repo, owner, branch, ending, pushed, isPushed } = target;
  if (pushed === null && branch === runBranch(state.runId)) return [NO_PULL_REQUEST];
  const github = await GitHub.connect(snapshots.git, repo, retry);
  const head = `${owner}:${branch}`;
  const list = (): Promise<Pull[]> => github.all(`pulls?${new URLSearchParams({ state: "all", head })}`, Pull);
  const ownPullIn = async (pulls: Pull[]): Promise<Pull | undefined> => {
    const open = pulls.find((pull) => pull.state === "open");
    const closed = pulls.find((pull) => hasPart(pull, state));
    return open ?? (closed && !(await lacksCommits(run, closed, pushed)) ? closed : undefined);
  };
  const find = async (): Promise<Pull | undefined> => ownPullIn(await list());

  const pulls = await list();
  let pull = await ownPullIn(pulls);
  if (pushed === null && pull?.state !== "open") return [NO_PULL_REQUEST];
  const shown = pushed ?? (await verifiedOnRemote(run, target));
  if (shown === null) return [`No commit was pushed to the pull request: ${pull?.html_url}`];

  const closed = pulls.filter((each) => each.state !== "open");
  const earlier = (await earlierRuns(run, branch, shown)).filter((other) => !closed.some((old) => hasPart(old, other)));
  const { env } = snapshots.git;
  const described = (body: string): string => withParts(body, earlier, { state, env, ending, isPushed });
  const awaitsHidden = described(pull?.body ?? "").includes(AWAITS_HIDDEN) && !passesHiddenChecks(state);
  const doubted = needsProof(state)
    ? earlier.find((other, at) => leftUnproven(other, [...earlier.slice(at + 1), state]))
    : undefined;
  const draft = ending.outcome !== "complete" || !isPushed || awaitsHidden || doubted !== undefined;

  const { default_branch: main } = await github.repository();
  if (!pull) {
    const title = titleOf([...earlier, state].find(({ tasks }) => tasks.some((task) => task.closed)) ?? state, env);
    const fields = { title, head, base: target.base ?? main, body: described(""), draft };
    const create = (body: object): Promise<void> =>
      github.send("POST", "pulls", { body, wasApplied: async () => (await find()) !== undefined });
    await create(fields).catch((error: unknown) => {
      if (!lacksDrafts(error)) throw error;
      return create({ ...fields, draft: false, title: DRAFT_PREFIX + fields.title });
    });
    pull = await find();
    if (!pull) throw new UsageError("GitHub does not list it yet.", "Try again later.");
  }
  if (pull.state !== "open") return [`The run's pull request was merged or closed, and is left so: ${pull.html_url}`];

  const body = described(pull.body ?? "");
  if (body !== pull.body) await github.send("PATCH", `pulls/${pull.number}`, { body: { body } });
  await setDraft(github, pull, draft);
  const offMain = state.input.tracker?.name === "github" && pull.base.ref !== main;
  return [
    `${draft ? "Draft pull" : "Pull"} request: ${pull.html_url}`,
    ...(awaitsHidden && isFinished(ending.outcome) ? ["An earlier run's hidden checks have yet to pass on it."] : []),
    ...(doubted
      ? [`It also holds unproven work of the run ${doubted.runId}: see \`ralph status ${doubted.runId}\`.`]
      : []),
    ...(offMain ? [`It goes into ${pull.base.ref}, and GitHub closes issues only on a merge into ${main}.`] : []),
  ];
}

/** Returns whether a run left a claim unproven that none of the `later` runs has closed again. */
function leftUnproven(state: State, later: State[]): boolean {
  const redone = new Set(later.flatMap(({ tasks }) => tasks.flatMap(({ closed }) => closed?.task ?? [])));
  return unproven(state).some(({ task }) => !task || !redone.has(task.id));
}

/** A pull request that was merged or closed takes no more commits, so those that came after it need a new one. */
async function lacksCommits({ snapshots }: PublishedRun, { head }: Pull, pushed: string | null): Promise<boolean> {
  return head !== null && pushed !== null && head.sha !== pushed && isAncestor(snapshots.git, head.sha, pushed);
}

/** A run that pushed nothing still updates the description, if its hidden checks passed on the remote's commit. */
async function verifiedOnRemote(
  { state, snapshots }: PublishedRun,
  { remote, branch }: PullRequestTarget,
): Promise<string | null> {
  const tip = await snapshots.git.resolve(`refs/remotes/${remote}/${branch}`);
  return passesHiddenChecks(state) && tip === state.accepted?.files.head ? tip : null;
}

/** Only GitHub's GraphQL API can change whether a pull request is a draft. */
async function setDraft(github: GitHub, pull: Pull, draft: boolean): Promise<void> {
  const named = pull.title.startsWith(DRAFT_PREFIX);
  if (named && !draft)
    await github.send("PATCH", `pulls/${pull.number}`, { body: { title: pull.title.slice(DRAFT_PREFIX.length) } });
  if (draft === (pull.draft ?? false) || (named && draft)) return;
  const change = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const mutation = `mutation($id: ID!) { ${change}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await github.graphql(mutation, { id: pull.node_id }, z.unknown()).catch((error: unknown) => {
    if (!lacksDrafts(error)) throw error;
    return github.send("PATCH", `pulls/${pull.number}`, {
      body: { title: clip(DRAFT_PREFIX + pull.title, LONGEST.title) },
    });
  });
}

function lacksDrafts(error: unknown): boolean {
  return error instanceof GitHubError && /draft pull requests are not supported/i.test(error.message);
}
