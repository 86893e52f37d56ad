import { join } from "node:path";
import { oneLine, shellQuote, some } from "../../core/text.ts";
import { isAncestor } from "../../system/git/history.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { findStrayWork, mergeCommand, type Publication } from "./destination.ts";
import { hookOptions } from "./pre-push.ts";
import type { PublishedRun } from "./published-run.ts";
import { findUnpublishable } from "./unpublishable.ts";

const TIMEOUT_MS = 10 * 60_000;
export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
export const ERROR_LINE = /^\s*(?:!|fatal:|error:|remote:)/;

/** Git gives one of these two reasons when the remote's branch has commits that the pushed one lacks. */
const REMOTE_IS_AHEAD = /\[rejected\].*\((?:fetch first|non-fast-forward)\)/;

export interface PushFailure {
  /** The cause is worded as the end of a sentence. */
  cause: string;
  /** The commands that get the commit pushed. */
  next: string;
}

/** Pushes one commit to one branch, without force. Resolves to null once the remote has it. */
export type Push = (
  run: PublishedRun,
  to: Publication,
  commit: string,
  stop: AbortSignal,
) => Promise<PushFailure | null>;

/** Pushes from the user's repository, with its `pre-push` hook. */
export const push: Push = async (run, to, commit, stop) => {
  const { git } = run.snapshots;
  const target = `${shellQuote(to.remote)} ${shellQuote(to.branch)}`;
  if (!(await isAncestor(git, commit, `refs/heads/${to.branch}`))) {
    const stray = await findStrayWork(git, to.branch, commit);
    const cause = stray ? `the work is on ${stray}` : "the work is not on that branch here";
    return { cause, next: `${mergeCommand(to.branch, stray ?? commit)} && ralph resume` };
  }
  const known = [`--remotes=${to.remote}`, ...(to.pushed ? [to.pushed] : [])];
  const unpublishable = await findUnpublishable(run.snapshots, commit, known);
  if (unpublishable.length > 0) {
    return {
      cause: `it would publish ${some(unpublishable)}, which Ralph keeps out of git`,
      next: `take that out of the commits, then ralph resume; or, if it may be published, git push ${target}`,
    };
  }

  const supervisor = new Supervisor(git.env, newOwnerMark(), { cancel: stop, hurry: stop });
  const hooks = await hookOptions(run);
  const options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
  const lines: string[] = [];
  const { code, stopped } = await supervisor.start(
    {
      argv: ["git", ...hooks, "push", ...options, "--", to.remote, `${commit}:refs/heads/${to.branch}`],
      env: NO_PROMPTS,
      onLine(line) {
        if (lines.length < 3 && ERROR_LINE.test(line)) lines.push(line.replace(/\/\/[^\s/]*@/g, "//"));
      },
    },
    { cwd: git.root, log: join(run.folder, "push.log"), timeoutMs: TIMEOUT_MS },
  ).exit;
  // A person may have pushed the commit meanwhile, with others on top of it.
  if (code === 0 || (await isAncestor(git, commit, `refs/remotes/${to.remote}/${to.branch}`))) return null;
  const said = oneLine(lines.join(" "), 400).replace(/\.$/, "") || `git exited with ${code}`;
  const cause = stopped ? (stopped === "cancel" ? "the run stopped" : "it took too long") : said;
  if (REMOTE_IS_AHEAD.test(cause)) {
    const there = (await currentBranch(git)) === to.branch && git.root !== run.state.input.root;
    return {
      cause,
      next: `git ${there ? `-C ${shellQuote(git.root)} ` : ""}pull --no-rebase ${target} && ralph resume`,
    };
  }
  return { cause, next: `mend that, then ralph resume${to.pullRequest ? "" : `; or git push ${target}`}` };
};
