// With `--from-pr`, a run takes up a pull request that exists. Its author may be a stranger, so nothing on its branch
// may choose a setting.

import { devNull } from "node:os";
import { join, relative } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { PullRequestState } from "../../core/forge.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { oneLine, shellQuote } from "../../core/text.ts";
import { findRepo, openForge } from "../../services/forges.ts";
import { type Destination, findUpstream, localBranchOf, requireRemote } from "../../services/publish/destination.ts";
import { fetchRef } from "../../services/publish/pull-remote.ts";
import { callRemote } from "../../services/publish/push.ts";
import type { Git } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/history.ts";
import { currentBranch, parseRemote } from "../../system/git/remotes.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { Choices } from "../settings/choices.ts";
import { CONFIG_FILE, parseConfig } from "../settings/config-file.ts";
import { FILTER_NAMES } from "../settings/tracker.ts";

export interface TakenPull extends NonNullable<Input["pullRequest"]> {
  destination: Destination;
  /** These choices are from the settings file at the tip of the base. */
  file: Choices;
}

/** These settings describe other work, or cannot go with `--from-pr`. In the settings file they are for other runs. */
const FOR_OTHER_RUNS = ["tasks", "prompt-file", "goal", "completion-promise", "every", "parallel", "pr-per-task"];
const FORKS_BRANCH = "ralph/pr-";
const FETCHED = "refs/ralph-from-pr";

/** Finds the pull request and fetches it. It changes no file and no branch. */
export async function findPull(
  git: Git,
  { number, cwd, flags, promptText }: { number: number; cwd: string; flags: Choices; promptText: string | null },
  retry: RetryPolicy,
): Promise<TakenPull> {
  const misplaced = promptText === null ? FOR_OTHER_RUNS.find((name) => name in flags) : null;
  if (misplaced !== undefined) {
    const what = misplaced ? `--${misplaced}` : "A prompt";
    throw new UsageError(`${what} cannot go with --from-pr: the pull request is the work.`, "Leave it out.");
  }
  const remote = await requireRemote(git, "--from-pr");
  const { repo, owner } = await findRepo(git, flags.repo);
  const forge = await openForge(git, repo, retry);
  await forge.defaultBranch();
  const pull = await forge.pullRequest(number);
  if (pull.state !== "open")
    throw new UsageError(`Pull request #${number} is ${pull.state}.`, "Name one that is open.");
  if (pull.fork && !pull.fork.cloneUrl)
    throw new UsageError(
      `The fork of pull request #${number} is deleted, so nothing can be pushed to it.`,
      "Name another.",
    );

  const upstream = await findUpstream(git, remote.name, { repo, owner });
  const call = { log: devNull, stop: retry.cutoff };
  const fetch = async (ref: string): Promise<string> => {
    const commit = await fetchRef(git, { remote: upstream ?? remote.name, ref, into: FETCHED }, call);
    await git.run(["update-ref", "-d", FETCHED]);
    if (commit) return commit;
    throw new UsageError(`The remote ${remote.name} has no ${ref}.`, `Check that it is the repository ${repo}.`);
  };
  const base = await fetch(`refs/heads/${pull.base}`);
  const head = await fetch(pull.fork ? `refs/pull/${number}/head` : `refs/heads/${pull.head.branch}`);
  const text = await git.ask(["cat-file", "blob", `${base}:${join(relative(git.root, cwd), CONFIG_FILE)}`]);
  const ignored = [...FOR_OTHER_RUNS, ...FILTER_NAMES, "temporal", "from-pr"];
  const file = Object.fromEntries(Object.entries(parseConfig(text ?? "")).filter(([name]) => !ignored.includes(name)));

  const pushTo = pull.fork?.cloneUrl ? forkAddress(remote.address, pull.fork.cloneUrl) : upstream;
  if (pushTo && pull.fork?.maintainersMayPush === false) {
    // Only a push can tell whether the user may write to the fork in their own right.
    const trial = ["push", "--dry-run", "--no-verify", "--", pushTo, `${head}:refs/heads/${pull.head.branch}`];
    if ((await callRemote(git, trial, call, () => {})).code !== 0)
      throw new UsageError(
        `You cannot push to the fork of pull request #${number}.`,
        "Ask its author to allow edits by maintainers.",
      );
  }
  const destination = {
    remote: remote.name,
    branch: pull.head.branch,
    // A fork's branch may well be named like one of the user's.
    ...(pull.fork && { local: `${FORKS_BRANCH}${number}` }),
    ...(pushTo && { pushTo }),
    pullRequest: { repo, owner, base: pull.base, ...(upstream && { upstream }) },
  };
  return { head, isStrangers: isStrangers(pull), destination, file };
}

/** Anyone may open a pull request for another person's fork, whose owner then decides what is on its branch. */
function isStrangers({ author, fork }: PullRequestState): boolean {
  const owner = parseRemote(fork?.cloneUrl ?? "").repo?.split("/")[0] ?? author.login;
  return !author.mayWrite || owner.toLowerCase() !== author.login.toLowerCase();
}

/** A user whose remote is reached over SSH may have no credentials for the fork's web address. */
function forkAddress(remote: string, cloneUrl: string): string {
  const [own, forks] = [parseRemote(remote).repo, parseRemote(cloneUrl).repo];
  return own && forks && !/^https?:/i.test(remote) ? remote.replace(own, forks) : cloneUrl;
}

/** `isAllowed` is false for a new run that lacks `--from-anyone`. */
export function refuseStrangersCode({ pullRequest }: Input, { sandbox, fromPr }: Settings, isAllowed = true): void {
  if (!pullRequest?.isStrangers || (sandbox && isAllowed)) return;
  throw new UsageError(
    `Pull request #${fromPr} comes from someone with no write access, and its code would run on this machine.`,
    isAllowed ? "Run it with --sandbox." : "Read it first; then add both --from-anyone and --sandbox.",
  );
}

/** A run leaves a fork's branch checked out, and the next one would take its settings, hooks and prompt from there. */
export async function refuseForksBranch(git: Git): Promise<void> {
  const branch = await currentBranch(git);
  if (!branch?.startsWith(FORKS_BRANCH)) return;
  throw new UsageError(
    `This folder is on ${branch}, whose files come from a fork and would choose the run's settings.`,
    `Switch to a branch of your own, or add --from-pr ${branch.slice(FORKS_BRANCH.length)}.`,
  );
}

/** Checks the pull request's branch out in the user's folder. Commits that only the local branch has are kept. */
export async function checkOutPull(git: Git, destination: Destination, head: string): Promise<void> {
  const branch = localBranchOf(destination);
  const local = await git.resolve(`refs/heads/${branch}`);
  const isAhead = local !== null && (await isAncestor(git, head, local));
  if (local && !isAhead && !(await isAncestor(git, local, head))) {
    throw new UsageError(
      `Your branch ${branch} and the pull request each have commits that the other lacks.`,
      `Merge the two, or rename yours with \`git branch -m ${shellQuote(branch)} NAME\`.`,
    );
  }
  // Git would otherwise let a file of the pull request's replace an ignored one of the user's, such as `.env`.
  const args = ["switch", "--quiet", "--no-track", "--no-overwrite-ignore", "-C", branch, isAhead ? local : head];
  await git.run(args).catch((error: Error) => {
    throw new UsageError(
      `The branch ${branch} cannot be checked out: ${oneLine(error.message, 400)}`,
      "Clear that, or add --worktree.",
    );
  });
}
