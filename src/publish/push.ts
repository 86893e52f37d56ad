import { join } from "node:path";
import { oneLine, some } from "../core/text.ts";
import { newOwnerMark } from "../process/marks.ts";
import { Supervisor } from "../process/supervisor.ts";
import { currentBranch } from "../remote/remotes.ts";
import { type Git, nulSplit } from "../workspace/git.ts";
import { isAncestor } from "../workspace/history.ts";
import { neverKept } from "../workspace/never-kept.ts";
import { findStrayWork, type Publication } from "./destination.ts";
import type { PublishedRun } from "./published-run.ts";

const TIMEOUT_MS = 10 * 60_000;
export const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
export const TELLING_LINE = /^\s*(?:!|fatal:|error:|remote:)/;

/** Pushes one commit to one branch, without force. Resolves to the cause of a failure, or to null. */
export async function push(
  run: PublishedRun,
  to: Publication,
  commit: string,
  stop: AbortSignal,
): Promise<string | null> {
  const { git } = run.snapshots;
  if (!(await isAncestor(git, commit, `refs/heads/${to.branch}`)) && !(await fastForward(git, to, commit))) {
    const stray = await findStrayWork(git, to.branch, commit);
    return stray ? `the work is on ${stray.branch}. ${stray.fix}` : "the work is not on that branch here";
  }
  const unkept = await unkeptFiles(run, to, commit);
  if (unkept.length > 0)
    return `it would publish ${some(unkept)}, which Ralph keeps out of git. Look, and push it yourself`;

  // A push needs the user's keys and network, so it runs outside any sandbox. A hook that the agent could edit must not.
  const supervisor = new Supervisor(git.env, newOwnerMark(), { cancel: stop, hurry: stop });
  const hooks = run.state.settings.sandbox ? ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"] : [];
  const options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
  const lines: string[] = [];
  const { code, stopped } = await supervisor.start(
    {
      argv: ["git", ...hooks, "push", ...options, "--", to.remote, `${commit}:refs/heads/${to.branch}`],
      env: NO_PROMPTS,
      onLine(line) {
        if (lines.length < 3 && TELLING_LINE.test(line)) lines.push(line.replace(/\/\/[^\s/]*@/g, "//"));
      },
    },
    { cwd: git.root, log: join(run.folder, "push.log"), timeoutMs: TIMEOUT_MS },
  ).exit;
  if (code === 0) return null;
  if (stopped) return stopped === "cancel" ? "the run stopped" : "it took too long";
  return oneLine(lines.join(" "), 400).replace(/\.$/, "") || `git exited with ${code}`;
}

/** Has a pull request's branch, which is Ralph's own, follow an agent that went on to another. */
async function fastForward(git: Git, { branch, pullRequest }: Publication, commit: string): Promise<boolean> {
  if (!pullRequest || (await currentBranch(git)) === branch) return false;
  if (!(await isAncestor(git, `refs/heads/${branch}`, commit))) return false;
  await git.run(["update-ref", "-m", "ralph: fast-forward", `refs/heads/${branch}`, commit]);
  return true;
}

/** Secrets and dependencies that any commit which the remote lacks has added, even if a later one removed them. */
async function unkeptFiles(
  { snapshots: { git }, folder }: PublishedRun,
  to: Publication,
  commit: string,
): Promise<string[]> {
  const known = [`--remotes=${to.remote}`, ...(to.pushed ? [to.pushed] : [])];
  const log = ["log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames", "--diff-filter=A"];
  const added = nulSplit(await git.run([...log, commit, "--not", ...known, "--"]));
  return neverKept(git, added, folder);
}
