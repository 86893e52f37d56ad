import { UsageError } from "../../core/errors.ts";
import { type Ending, isFinished } from "../../core/events.ts";
import type { PullRequest } from "../../core/forge.ts";
import { needsProof, unproven } from "../../core/proof.ts";
import { isUnfinishedAfterRedo } from "../../core/rollback.ts";
import { runBranch } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { passesHiddenChecks } from "../../core/verified.ts";
import { isAncestor } from "../../system/git/history.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { openForge } from "../forges.ts";
import { definitionOf } from "../trackers.ts";
import { AWAITS_HIDDEN, hasPart, titleOf, withParts } from "./description.ts";
import { type Destination, earlierRuns, type PublishedRun } from "./destination.ts";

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
 * Opens the branch's pull request, or brings it up to date. The forge is asked which one that is, so no crash can lead to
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
  const forge = await openForge(snapshots.git, repo, retry);
  const list = (): Promise<PullRequest[]> => forge.findPullRequests({ owner, branch });
  const ownPullIn = async (pulls: PullRequest[]): Promise<PullRequest | undefined> => {
    const open = pulls.find((pull) => pull.state === "open");
    const closed = pulls.find((pull) => hasPart(pull, state));
    return open ?? (closed && !(await lacksCommits(run, closed, pushed)) ? closed : undefined);
  };

  const pulls = await list();
  let pull = await ownPullIn(pulls);
  if (pushed === null && pull?.state !== "open") return [NO_PULL_REQUEST];
  const shown = pushed ?? (await verifiedOnRemote(run, target));
  if (shown === null) return [`No commit was pushed to the pull request: ${pull?.url}`];

  const closed = pulls.filter((each) => each.state !== "open");
  const earlier = (await earlierRuns(run, branch, shown)).filter((other) => !closed.some((old) => hasPart(old, other)));
  const { env } = snapshots.git;
  const described = (body: string): string => withParts(body, earlier, { state, env, ending, isPushed });
  const awaitsHidden = described(pull?.body ?? "").includes(AWAITS_HIDDEN) && !passesHiddenChecks(state);
  const doubted = needsProof(state)
    ? earlier.find((other, at) => leftUnproven(other, [...earlier.slice(at + 1), state]))
    : undefined;
  const isComplete = ending.outcome === "complete" && !isUnfinishedAfterRedo(state);
  const draft = !isComplete || !isPushed || awaitsHidden || doubted !== undefined;

  const main = await forge.defaultBranch();
  if (!pull) {
    const title = titleOf([...earlier, state].find(({ tasks }) => tasks.some((task) => task.closed)) ?? state, env);
    const fields = { title, base: target.base ?? main, body: described(""), isDraft: draft };
    await forge.openPullRequest({ owner, branch }, fields);
    pull = await ownPullIn(await list());
    if (!pull) throw new UsageError(`${forge.title} does not list it yet.`, "Try again later.");
  }
  if (pull.state !== "open") return [`The run's pull request was merged or closed, and is left so: ${pull.url}`];

  await forge.updatePullRequest(pull, { body: described(pull.body), isDraft: draft });
  const { tracker } = state.input;
  const offMain = tracker !== null && definitionOf(tracker).title === forge.title && pull.base !== main;
  return [
    `${draft ? "Draft pull" : "Pull"} request: ${pull.url}`,
    ...(awaitsHidden && isFinished(ending.outcome) ? ["An earlier run's hidden checks have yet to pass on it."] : []),
    ...(doubted
      ? [`It also holds unproven work of the run ${doubted.runId}: see \`ralph status ${doubted.runId}\`.`]
      : []),
    ...(offMain ? [`It goes into ${pull.base}, and ${forge.title} closes issues only on a merge into ${main}.`] : []),
  ];
}

/** Returns whether a run left a claim unproven that none of the `later` runs has closed again. */
function leftUnproven(state: State, later: State[]): boolean {
  const redone = new Set(later.flatMap(({ tasks }) => tasks.flatMap(({ closed }) => closed?.task ?? [])));
  return unproven(state).some(({ task }) => !task || !redone.has(task.id));
}

/** A pull request that was merged or closed takes no more commits, so those that came after it need a new one. */
async function lacksCommits(
  { snapshots }: PublishedRun,
  { head }: PullRequest,
  pushed: string | null,
): Promise<boolean> {
  return (
    head.commit !== null && pushed !== null && head.commit !== pushed && isAncestor(snapshots.git, head.commit, pushed)
  );
}

/** A run that pushed nothing still updates the description, if its hidden checks passed on the remote's commit. */
async function verifiedOnRemote(
  { state, snapshots }: PublishedRun,
  { remote, branch }: PullRequestTarget,
): Promise<string | null> {
  const tip = await snapshots.git.resolve(`refs/remotes/${remote}/${branch}`);
  return passesHiddenChecks(state) && tip === state.accepted?.files.head ? tip : null;
}
