import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { required, type State } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import type { Forge } from "../forge.ts";
import { type Destination, localBranchOf, type Publication, type PublishedRun } from "./destination.ts";
import { sendPullRequest } from "./pull-request.ts";
import { callRemote, ERROR_LINE, NO_HOOKS, type Push } from "./push.ts";

interface Dependencies {
  forge: Forge;
  retry: RetryPolicy;
  push: Push;
  onPushed(commit: string): void;
}

/** Fetches `ref` from a remote into the local ref `into`. Resolves to its commit, or to null if the remote has no such ref. */
export async function fetchRef(
  git: Git,
  { remote, ref, into }: { remote: string; ref: string; into: string },
  call: { log: string; stop: AbortSignal },
): Promise<string | null> {
  const options = ["--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc"];
  const lines: string[] = [];
  // A fetch runs outside any sandbox, and the agent or a pull request's author may have written the project's hooks.
  const { code } = await callRemote(
    git,
    [...NO_HOOKS, "fetch", ...options, "--", remote, `+${ref}:${into}`],
    call,
    (line) => {
      if (lines.length < 3 && ERROR_LINE.test(line)) lines.push(line);
    },
  );
  if (code === 0) return git.resolve(into);
  // With this option, git exits 2 for a ref that is missing, in whatever language it prints.
  if ((await callRemote(git, ["ls-remote", "--exit-code", "--", remote, ref], call, () => {})).code === 2) return null;
  throw new UsageError(
    `Git could not fetch ${ref}: ${oneLine(lines.join(" "), 300) || `it exited with ${code}`}`,
    "Check the remote.",
  );
}

/** This is a run's access to the forge and to the git remote, for the pull requests that it follows. */
export class PullRemote {
  readonly forge: Forge;
  /** This branch has the work, unless each task has its own. */
  readonly localBranch: string;
  readonly #run: PublishedRun;
  readonly #to: Publication;
  readonly #target: NonNullable<Destination["pullRequest"]>;
  readonly #uses: Dependencies;

  constructor(run: PublishedRun, to: Publication, uses: Dependencies) {
    this.forge = uses.forge;
    this.localBranch = localBranchOf(to);
    this.#run = run;
    this.#to = to;
    this.#target = required(to.pullRequest, "pull request");
    this.#uses = uses;
  }

  async baseBranch(): Promise<string> {
    return this.#target.base ?? this.forge.defaultBranch();
  }

  async fetchBase(branch: string): Promise<string> {
    const tip = await this.#fetch(this.#target.upstream ?? this.#to.remote, branch, "base");
    if (tip) return tip;
    throw new UsageError(`The remote has no branch ${branch}.`, "Push it, or give the pull request another base.");
  }

  /** Resolves to the tip that the remote has for a local branch, or to null if it has none. */
  fetchHead(branch: string): Promise<string | null> {
    return this.#fetch(this.#to.pushTo ?? this.#to.remote, this.#nameOnRemote(branch), "head");
  }

  /** `pushed` is the commit that the remote has now. */
  async push(local: string, commit: string, pushed: string | null): Promise<void> {
    const to = { ...this.#to, local, branch: this.#nameOnRemote(local), pushed };
    const failure = await this.#uses.push(this.#run, to, commit, this.#uses.retry.cutoff);
    if (failure)
      throw new UsageError(`Not yet pushed to ${to.branch}: ${failure.cause}.`, `To go on: ${failure.next}.`);
    this.#uses.onPushed(commit);
  }

  /** Opens or updates the pull request of a pushed branch, which `state` describes. Resolves to null if none is open. */
  async describe(
    state: State,
    { branch, head, base, ending }: { branch: string; head: string; base: string | undefined; ending: Ending },
  ): Promise<{ number: number; url: string } | null> {
    const { folder, snapshots, record } = this.#run;
    const target = { ...this.#target, ...(base && { base }), remote: this.#to.remote, branch, ending };
    await sendPullRequest(
      { state, folder, snapshots, record },
      { ...target, pushed: head, isPushed: true },
      this.#uses.retry,
    );
    const pulls = await this.forge.findPullRequests({ owner: target.owner, branch });
    const pull = pulls.find((each) => each.state === "open") ?? pulls.find((each) => each.head.commit === head);
    return pull ? { number: pull.number, url: pull.url } : null;
  }

  #nameOnRemote(branch: string): string {
    return branch === this.localBranch ? this.#to.branch : branch;
  }

  #fetch(remote: string, branch: string, role: "base" | "head"): Promise<string | null> {
    const { state, snapshots, folder } = this.#run;
    const request = { remote, ref: `refs/heads/${branch}`, into: refs.fetched(state.runId, role) };
    return fetchRef(snapshots.git, request, { log: join(folder, "fetch.log"), stop: this.#uses.retry.cutoff });
  }
}
