import { UsageError } from "../../core/errors.ts";
import type { Git } from "../../system/git/git.ts";
import { findRemote } from "../../system/git/remotes.ts";
import { type Commit, listCommits } from "../../system/git/secrets/commits.ts";

/** A branch is what HEAD has added since it left its base. */
export interface Branch {
  base: Base;
  mergeBase: string;
  head: string;
  /** The oldest commit comes first. */
  commits: Commit[];
}

interface Base {
  name: string;
  commit: string;
}

/** GitHub, GitLab and Bitbucket name the branch that a pull request is for in these variables. */
const TARGET_VARIABLES = ["GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "BITBUCKET_PR_DESTINATION_BRANCH"];
const NAME_A_BASE = "Name the commit that the work began from, as in `ralph verify HEAD~3`.";

export async function findBranch(git: Git, given: string | undefined): Promise<Branch> {
  const head = await git.head();
  if (head === null) throw new UsageError("There is nothing to verify: HEAD has no commit.", "Commit the work first.");
  const base = await findBase(git, given);
  const mergeBase = await git.ask(["merge-base", base.commit, head]);
  if (mergeBase === null) throw await lacksHistory(git, `HEAD has no commit in common with ${base.name}`, NAME_A_BASE);
  if ((await git.diff(mergeBase, head)).length === 0) {
    throw new UsageError(
      `There is nothing to verify: HEAD has no committed change that ${base.name} lacks.`,
      "Commit the work first, or name an earlier base, as in `ralph verify HEAD~3`.",
    );
  }
  return { base, mergeBase, head, commits: await listCommits(git, [`${mergeBase}..${head}`]) };
}

async function findBase(git: Git, given: string | undefined): Promise<Base> {
  const remote = (await findRemote(git))?.name ?? "origin";
  const target = TARGET_VARIABLES.map((name) => git.env[name]).find(Boolean);
  for (const ref of await candidates(git, remote, given, target)) {
    const commit = await git.resolve(`${ref}^{commit}`);
    if (commit) return { name: ref.replace(/^refs\/(?:heads|remotes)\//, ""), commit };
  }
  const wanted = given ?? target;
  throw wanted === undefined
    ? await lacksHistory(git, "There is no default branch, nor one named main or master", NAME_A_BASE)
    : await lacksHistory(git, `Git knows no branch or commit "${wanted}" here`, "Check the name, or fetch it.");
}

/** A clone in CI often has a branch only as the remote's. */
async function candidates(git: Git, remote: string, given?: string, target?: string): Promise<string[]> {
  const onRemote = (name: string): string => `refs/remotes/${remote}/${name}`;
  if (given !== undefined) return [given, onRemote(given)];
  const remoteFirst = (name: string): string[] => [onRemote(name), `refs/heads/${name}`];
  if (target) return remoteFirst(target);
  const usual = await git.ask(["symbolic-ref", "--quiet", onRemote("HEAD")]);
  return [...(usual ? [usual] : []), ...["main", "master"].flatMap(remoteFirst)];
}

async function lacksHistory(git: Git, cause: string, fix: string): Promise<UsageError> {
  if ((await git.ask(["rev-parse", "--is-shallow-repository"])) !== "true") return new UsageError(`${cause}.`, fix);
  return new UsageError(
    `${cause}, and this clone is shallow.`,
    "Fetch the base and the whole history: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout.",
  );
}

/** Resolves to the text of a file in a commit, or to null if it has none. The path starts at the top of the work tree. */
export function fileAt(git: Git, commit: string, path: string): Promise<string | null> {
  return git.ask(["cat-file", "blob", `${commit}:${path}`]);
}
