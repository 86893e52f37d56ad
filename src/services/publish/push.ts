import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { oneLine, shellQuote, some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { isAncestor } from "../../system/git/history.ts";
import { currentBranch } from "../../system/git/remotes.ts";
import { describeViolation } from "../../system/git/secrets/commit-rules.ts";
import { listCommits, ownChanges } from "../../system/git/secrets/commits.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import type { Exit } from "../../system/process/program.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { isProgram } from "../../system/process/which.ts";
import { ownTokens } from "../tokens.ts";
import { findStrayWork, localBranchOf, mergeCommand, type Publication, type PublishedRun } from "./destination.ts";

const TIMEOUT_MS = 10 * 60_000;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
const hooksFrom = (folder: string): string[] => ["-c", `core.hooksPath=${folder}`, "-c", "core.fsmonitor=false"];
export const NO_HOOKS = hooksFrom("/dev/null");
export const ERROR_LINE = /^\s*(?:!|fatal:|error:|remote:)/;

/** Git gives one of these two reasons when the remote's branch has commits that the pushed one lacks. */
const REMOTE_IS_AHEAD = /\[rejected\].*\((?:fetch first|non-fast-forward)\)/;

export interface PushFailure {
  /** The cause is worded as the end of a sentence. */
  cause: string;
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
  const local = localBranchOf(to);
  if (!(await isAncestor(git, commit, `refs/heads/${local}`))) {
    const stray = await findStrayWork(git, local, commit);
    const cause = stray ? `the work is on ${stray}` : "the work is not on that branch here";
    return { cause, next: `${mergeCommand(local, stray ?? commit)} && ralph resume` };
  }
  const known = [`--remotes=${to.remote}`, ...(to.pushed ? [to.pushed] : [])];
  const unpublishable = await findUnpublishable(run.snapshots, commit, known);
  if (unpublishable.length > 0) {
    return {
      cause: `it would publish ${some(unpublishable)}, which Ralph keeps out of git`,
      next: `take that out of the commits, then ralph resume; or, if it may be published, git push ${target}`,
    };
  }

  const options = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
  const where = [to.pushTo ?? to.remote, `${commit}:refs/heads/${to.branch}`];
  const args = [...(await hookOptions(run)), "push", ...options, "--", ...where];
  const lines: string[] = [];
  const { code, stopped } = await callRemote(git, args, { log: join(run.folder, "push.log"), stop }, (line) => {
    if (lines.length < 3 && ERROR_LINE.test(line)) lines.push(line);
  });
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

/** Runs a git command that calls a remote, with a time limit and no prompts. `onLine` sees no address's credentials. */
export function callRemote(
  git: Git,
  args: string[],
  { log, stop }: { log: string; stop: AbortSignal },
  onLine: (line: string) => void,
): Promise<Exit> {
  const supervisor = new Supervisor(git.env, newOwnerMark(), { cancel: stop, hurry: stop });
  return supervisor.start(
    { argv: ["git", ...args], env: NO_PROMPTS, onLine: (line) => onLine(line.replace(/\/\/[^\s/]*@/g, "//")) },
    { cwd: git.root, log, timeoutMs: TIMEOUT_MS },
  ).exit;
}

/**
 * Resolves to git options with which the `pre-push` hook runs confined or, under `--sandbox`, not at all. A push needs
 * the user's keys and runs outside any sandbox, but a hook that the agent could edit must not.
 */
async function hookOptions({ state, sandbox, folder, snapshots: { git } }: PublishedRun): Promise<string[]> {
  if (state.settings.sandbox) return NO_HOOKS;
  if (!sandbox?.canLift?.()) return [];

  const hook = join(await hooksFolder(git), "pre-push");
  const confined = isProgram(hook) && sandbox.confine({ argv: [hook], onLine() {} }, git.root);
  if (!confined) return NO_HOOKS;
  // The hook often runs the tests, so it does without the tokens that the push has for a credential helper.
  const unset = ownTokens(state.input, state.settings, git.env).flatMap((name) => ["-u", name]);
  const inside = `${["/usr/bin/env", ...unset, ...confined.argv].map(shellQuote).join(" ")} "$@"`;
  // Git LFS uploads from this hook, and needs the keys for that. So its step is skipped inside, and taken outside.
  const lines = /\bgit[ -]lfs\b/.test(readFileSync(hook, "latin1"))
    ? [
        "refs=$(cat)",
        `printf '%s\\n' "$refs" | GIT_LFS_SKIP_PUSH=1 ${inside} || exit`,
        `printf '%s\\n' "$refs" | git lfs pre-push "$@"`,
      ]
    : [`exec ${inside}`];
  const own = join(folder, "push-hooks");
  mkdirSync(own, { recursive: true });
  writeFileSync(join(own, "pre-push"), ["#!/bin/sh", ...lines, ""].join("\n"), { mode: 0o700 });
  return hooksFrom(own);
}

async function hooksFolder(git: Git): Promise<string> {
  // The last value is the one with which Ralph's own git turns hooks off.
  const chosen = (await git.run(["config", "--type=path", "--get-all", "core.hooksPath"])).split("\n").at(-2);
  return resolve(git.root, chosen ?? join(await git.run(["rev-parse", "--git-common-dir"]), "hooks"));
}

/**
 * Describes the secrets and dependencies in the commits that a remote lacks, even if a later commit removed
 * them. Ralph has cleaned the agent's own, so these are in commits that it may not rewrite.
 */
export async function findUnpublishable(
  { git, rules }: PublishedRun["snapshots"],
  commit: string,
  known: string[],
): Promise<string[]> {
  const found = new Set<string>();
  for (const { id, parents, message } of await listCommits(git, [commit, "--not", ...known])) {
    const [base = null] = parents;
    for (const violation of await rules.checkChanges(await ownChanges(git, id, parents), base)) {
      // To commit an ignored or a large file is a person's own choice, and the remote says if it is too large.
      if (violation.cause !== "ignored" && violation.cause !== "size") found.add(describeViolation(violation));
    }
    if ((await rules.scanner.redact(message, base)) !== message)
      found.add(`a secret in the message of ${id.slice(0, 7)}`);
  }
  return [...found];
}
