import { UsageError } from "../../core/errors.ts";
import { required } from "../../core/state.ts";
import type { Git } from "../../system/git/git.ts";
import { findRemote } from "../../system/git/remotes.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { TrackerDefinition } from "../../tasks/trackers/definition.ts";
import type { Forge } from "../forge.ts";
import type { IssueApi } from "./issue-api.ts";
import { type IssueFilters, options } from "./options.ts";

/** A forge is a tracker that also hosts the repository. `--pr` needs its token, and it reads every commit message. */
export interface ForgeDefinition extends TrackerDefinition<typeof options> {
  /** Returns the `OWNER/NAME` at a remote's address, or null if that is no repository of this forge's. */
  repoAt(address: string, env: NodeJS.ProcessEnv): string | null;
  /** Finds the token, and sends no request yet. */
  connect(git: Git, repo: string, retry: RetryPolicy): Promise<Connection>;
}

interface Connection {
  forge: Forge;
  issues(filters: IssueFilters): IssueApi;
}

export function isForge(definition: object): definition is ForgeDefinition {
  return "repoAt" in definition;
}

/** Completes a forge's definition with the tracker that all forges share. */
export function defineForge(
  own: Omit<ForgeDefinition, "options" | "resolve" | "open" | "openCreator">,
): ForgeDefinition {
  const issuesOf = async (filters: IssueFilters, git: Git, retry: RetryPolicy): Promise<IssueApi> =>
    (await own.connect(git, required(filters.repo, "repository"), retry)).issues(filters);
  return {
    ...own,
    options,
    resolve: async (filters, git) => ({ ...filters, repo: filters.repo ?? (await remotesRepo(own, git)) }),
    open: async (filters, git, retry) =>
      (await import("./tracker.ts")).forgeTracker(await issuesOf(filters, git, retry), filters, git),
    openCreator: async (filters, ...rest) =>
      (await import("./creator.ts")).forgeCreator(await issuesOf(filters, ...rest), filters),
  };
}

export async function remotesRepo(
  { title, repoAt }: Pick<ForgeDefinition, "title" | "repoAt">,
  git: Git,
): Promise<string> {
  const remote = await findRemote(git);
  const repo = remote && repoAt(remote.address, git.env);
  if (repo) return repo;
  throw new UsageError(`No git remote here names a ${title} repository.`, "Name it with --repo OWNER/NAME.");
}
