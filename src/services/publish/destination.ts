import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Fact } from "../../core/events.ts";
import { RUN_BRANCH } from "../../core/run-branch.ts";
import type { Settings } from "../../core/settings.ts";
import type { Recorder, State } from "../../core/state.ts";
import { shellQuote } from "../../core/text.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { readRecord } from "../../system/files/record.ts";
import type { Git } from "../../system/git/git.ts";
import { findInHistory } from "../../system/git/history.ts";
import { currentBranch, findRemote, parseRemote, type Remote } from "../../system/git/remotes.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { listRuns, projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import type { Sandbox } from "../../system/process/program.ts";
import { findRepo } from "../forges.ts";

/** A run's commits go to its destination. That is fixed at the start, so an agent's change of branch cannot alter it. */
export interface Destination {
  remote: string;
  branch: string;
  /** The branch has this name here, if it has another on the remote. */
  local?: string;
  /** The branch is in the repository at this address, such as a fork, and not in the remote's. */
  pushTo?: string;
  pullRequest: {
    repo: string;
    /** This account owns the repository that is pushed to, which may be a fork. */
    owner: string;
    /** Null stands for the repository's default branch. */
    base: string | null;
    /** If the remote is a fork, the base is fetched from this remote or address. */
    upstream?: string;
  } | null;
}

export interface Publication extends Destination {
  /** `tip` is the last accepted commit, and `pushed` is the last that the remote took. */
  tip: string | null;
  pushed: string | null;
  /** This is true if a check failed on the tip. */
  isRed: boolean;
}

/** Returns the record of a run that has yet to push anything, and the notice that tells the user where it will push. */
export function newPublication(to: Destination): { publication: Publication; notice: Fact } {
  return {
    publication: { ...to, tip: null, pushed: null, isRed: false },
    notice: { type: "notice", text: `Accepted commits are pushed to ${to.branch} on ${to.remote}.` },
  };
}

/** Returns the key of git's configuration that holds the base of a branch's pull request. gh reads it too. */
export function baseKey(branch: string): string {
  return `branch.${branch}.gh-merge-base`;
}

export function publicationFile(runFolder: string): string {
  return join(runFolder, "publication.json");
}

/** Returns the current branch and its remote, or refuses if it cannot be pushed. `--pr` later leaves that branch. */
export async function findDestination(git: Git, settings: Settings, namedRepo?: string | null): Promise<Destination> {
  const flag = settings.pullRequest ? "--pr" : "--push";
  const branch = await currentBranch(git);
  if (branch === null)
    throw new UsageError(`${flag} needs a branch, and HEAD is detached.`, "Make one with `git switch -c NAME`.");
  const remote = await requireRemote(git, flag);
  if (!settings.pullRequest) return { remote: remote.name, branch, pullRequest: null };

  if ((await git.head()) === null)
    throw new UsageError("--pr needs a commit to branch from, and there is none.", "Commit and push something first.");
  const { repo, owner } = await findRepo(git, namedRepo);
  const from = branch.startsWith(RUN_BRANCH) ? await git.ask(["config", "--get", baseKey(branch)]) : branch;
  const isShared = from !== null && (await git.resolve(`refs/remotes/${remote.name}/${from}`)) !== null;
  const upstream = await findUpstream(git, remote.name, { repo, owner });
  const base = isShared && !upstream ? from : null;
  return { remote: remote.name, branch, pullRequest: { repo, owner, base, ...(upstream && { upstream }) } };
}

export async function requireRemote(git: Git, flag: string): Promise<Remote> {
  const remote = await findRemote(git);
  if (remote) return remote;
  throw new UsageError(
    `${flag} needs a remote, and this branch has none.`,
    "Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.",
  );
}

/** If the remote is a fork that `owner` has of `repo`, resolves to the remote that has `repo` itself, or to its address. */
export async function findUpstream(
  git: Git,
  fork: string,
  { repo, owner }: { repo: string; owner: string },
): Promise<string | null> {
  if (owner.toLowerCase() === repo.split("/")[0]?.toLowerCase()) return null;
  const addressOf = (name: string): Promise<string> => git.run(["remote", "get-url", "--", name]);
  for (const name of (await git.run(["remote"])).split("\n")) {
    if (parseRemote(await addressOf(name)).repo?.toLowerCase() === repo.toLowerCase()) return name;
  }
  // The address is stored, so it does without the remote's credentials.
  return (await addressOf(fork)).replace(/^(https?:\/\/)[^/]*@/, "$1").replace(/[^/:]+\/[^/]+\/?$/, `${repo}.git`);
}

export function localBranchOf({ local, branch }: Destination): string {
  return local ?? branch;
}

/** If the run's `branch` lacks a commit, resolves to another branch that has it. */
export async function findStrayWork(git: Git, branch: string, commit: string): Promise<string | null> {
  const listed = await git.ask(["for-each-ref", "--format=%(refname:lstrip=2)", `--contains=${commit}`, "refs/heads"]);
  const holders = listed?.split("\n") ?? [];
  const current = await currentBranch(git);
  const holder = holders.find((name) => name === current) ?? holders[0];
  return !holder || holders.includes(branch) ? null : holder;
}

export function mergeCommand(into: string, from: string): string {
  return `git switch ${shellQuote(into)} && git merge ${shellQuote(from)}`;
}

/** A resumed run must commit on the branch that it publishes, and find its work there. */
export async function refuseOtherBranch(git: Git, runFolder: string, settings: Settings): Promise<void> {
  const publication = readRecord<Publication>(publicationFile(runFolder));
  const branch = localBranchOf(publication ?? (await findDestination(git, settings)));
  const unpushed = publication?.tip !== publication?.pushed && publication?.tip;
  const stray = unpushed && (await findStrayWork(git, branch, unpushed));
  if (stray) {
    throw new UsageError(
      `This run pushes ${branch}, and its work is on ${stray}.`,
      `Bring it over with \`${mergeCommand(branch, stray)}\`, and then \`ralph resume\`.`,
    );
  }
  if (branch === (await currentBranch(git))) return;
  const exists = (await git.resolve(`refs/heads/${branch}`)) !== null;
  throw new UsageError(
    `This run pushes the branch ${branch}, and HEAD is not on it.`,
    `Go there with \`git switch ${exists ? "" : "-c "}${branch}\`.`,
  );
}

/** Publishing uses these parts of a run. */
export interface PublishedRun extends Recorder {
  folder: string;
  snapshots: Pick<Snapshots, "git" | "rules">;
  sandbox?: Sandbox | undefined;
}

/** Resolves to the states of the other runs whose work is on a branch up to the commit `pushed`, oldest first. */
export async function earlierRuns(run: PublishedRun, branch: string, pushed: string): Promise<State[]> {
  const found: State[] = [];
  for (const { project, runId } of otherPublications(run, branch)) {
    const other = tryLoadRun(project, runId)?.state;
    const head = other?.accepted?.files.head;
    if (other && head && (await findInHistory(run.snapshots.git, head, pushed))) found.push(other);
  }
  return found;
}

/** Resolves to true if the last run that had work for this branch failed to push it, and `head` still has that work. */
export async function leftUnpushed(run: PublishedRun, branch: string, head: string): Promise<boolean> {
  const { tip, pushed } = otherPublications(run, branch).at(-1) ?? {};
  return Boolean(tip && tip !== pushed && (await findInHistory(run.snapshots.git, tip, head)));
}

/** Returns the records of the project's other runs that had a commit to push to this branch, oldest first. */
function otherPublications(
  { state, snapshots }: PublishedRun,
  branch: string,
): (Publication & { project: string; runId: string })[] {
  const project = projectFolder(ralphHome(snapshots.git.env), state.input.root);
  const others = listRuns(project).filter((runId) => runId !== state.runId);
  return others.flatMap((runId) => {
    const publication = readRecord<Publication>(publicationFile(runFolder(project, runId)));
    return publication?.branch === branch && publication.tip ? { ...publication, project, runId } : [];
  });
}
