import { UsageError } from "../core/errors.ts";
import type { Git } from "../system/git/git.ts";
import { findRemote } from "../system/git/remotes.ts";
import { type RetryPolicy, retryUntil } from "../system/http/http.ts";
import type { Forge } from "./forge.ts";
import { type ForgeDefinition, isForge, remotesRepo } from "./forges/definition.ts";
import { github } from "./github/definition.ts";
import { TRACKERS } from "./trackers.ts";

/** Finds the forge that hosts the remote, and the remote's repository there. A remote that no other claims is GitHub's. */
async function findForge(git: Git): Promise<{ definition: ForgeDefinition; repo: string | null }> {
  const address = (await findRemote(git))?.address ?? "";
  const others = [...TRACKERS.values()].flatMap((each) => (each !== github && isForge(each) ? [each] : []));
  const definition = others.find(({ repoAt }) => repoAt(address, git.env)) ?? github;
  return { definition, repo: definition.repoAt(address, git.env) };
}

/** Connects to the forge that hosts the remote. It finds the token, and sends no request yet. */
export async function openForge(git: Git, repo: string, retry: RetryPolicy): Promise<Forge> {
  return (await (await findForge(git)).definition.connect(git, repo, retry)).forge;
}

/** Refuses if the remote's forge has no token here. It calls no service. */
export async function requireForgeLogin(git: Git): Promise<void> {
  await openForge(git, "", retryUntil());
}

/** Finds the repository that takes the pull requests, and the account that owns the one which is pushed to. */
export async function findRepo(git: Git, named?: string | null): Promise<{ repo: string; owner: string }> {
  const { definition, repo: pushedTo } = await findForge(git);
  const repo = named ?? (await remotesRepo(definition, git));
  const [owner = ""] = (pushedTo ?? repo).split("/");
  return { repo, owner };
}

/** A pull request names its issues by number, so on another forge it would close the wrong ones. */
export async function refuseOtherForgesIssues(git: Git, source: string | undefined): Promise<void> {
  const tracker = TRACKERS.get(source ?? "");
  const { definition } = await findForge(git);
  if (!tracker || !isForge(tracker) || tracker === definition) return;
  throw new UsageError(
    `The issues are on ${tracker.title}, and the remote is taken to be on ${definition.title}, so a pull request cannot close them.`,
    "Use --push instead of --pr, or a remote on the server that has the issues.",
  );
}
