import type { CheckResult } from "../../core/checks.ts";
import { MachineError } from "../../core/errors.ts";
import type { Snapshot } from "../../core/events.ts";
import { statSignature } from "../files/inspect.ts";
import type { Program } from "../process/program.ts";
import { type Git, PATHSPECS_ON_STDIN, pathspecs, reversed } from "./git.ts";
import { commitPrograms } from "./repository.ts";

export interface CommitRequest {
  paths: string[];
  /** These removals are staged already. Git can commit them only while nothing of the user's is staged too. */
  untracked: string[];
  /** Each message after the first is tried only if a hook has refused the one before. */
  messages: [string, ...string[]];
  now: Snapshot;
  /** `run` confines the commit. That matters even without hooks, since git writes through links in its folder. */
  isConfined: boolean;
  /** Runs `git commit` as a check is run, since its hooks can do anything. */
  run(program: Pick<Program, "argv" | "stdin">): Promise<CheckResult>;
}

export interface CommitResult {
  /** If no `git commit` succeeded, this is the result of the first. */
  failure?: CheckResult;
  /** Git had hooks to run, which may have changed files. */
  hasHooks: boolean;
  /** A hook refused the first message with this output. If the commit was made all the same, it has the message `passed`. */
  complaint?: string;
  passed?: string;
}

export interface NewCommit {
  parents: string[];
  message: string;
  /** These variables name the author and the committer, if they are not the user. */
  identity?: NodeJS.ProcessEnv;
}

/** Git exits 1 when a hook refuses, and 128 when it fails itself. */
const GIT_FATAL = 128;

/**
 * Commits these paths and no others, leaving the rest of the index as it is. Resolves to null when the paths hold
 * nothing new.
 */
export async function commitPaths(
  git: Git,
  { paths, untracked, messages, now, isConfined, run }: CommitRequest,
): Promise<CommitResult | null> {
  // A file can enter a snapshot first and `.gitignore` later.
  const edits = now.index ? await git.diff(now.index, now.tree) : [];
  const tracked = new Set(edits.flatMap(({ path, from }) => (from ? path : [])));
  const ignored = new Set(await git.ignored(paths.filter((path) => !tracked.has(path))));
  const wanted = new Set(paths.filter((path) => !ignored.has(path)));
  const [{ hooks: hasHooks, signer }] = await Promise.all([commitPrograms(git), git.add([...wanted])]);
  const staged = (await git.staged(now.head)).map(({ path }) => path);
  const ours = staged.filter((path) => wanted.has(path));
  const removed = new Set(untracked);
  const partial = staged.some((path) => !wanted.has(path) && !removed.has(path));
  if ((partial ? ours : staged).length === 0) return null;

  const only = partial ? ["--only", ...PATHSPECS_ON_STDIN] : [];
  // Git's housekeeping would go on in the background, and be ended half-way with the command's other processes.
  const args = ["-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", ...only];
  const draft = await git.locate("--git-path", "COMMIT_EDITMSG");
  const stdin = partial ? pathspecs(ours) : "";
  try {
    if (!hasHooks && !signer && !isConfined) {
      // Such a commit starts nothing that needs supervising.
      if ((await git.ask([...args, "-m", messages[0]], { input: stdin })) !== null) return { hasHooks };
      // HEAD may have moved to a person's commit, with this work or without. The commit below reports any other cause.
      const left = await git.staged(await git.head());
      if (!left.some(({ path }) => wanted.has(path) || (!partial && removed.has(path)))) return { hasHooks };
    }
    let refusal: CheckResult | undefined;
    for (const message of messages) {
      const before = statSignature(draft);
      const result = await run({ argv: ["git", ...args, "-m", message], stdin });
      if (result.exitCode === GIT_FATAL) throw new MachineError(`git commit failed: ${result.excerpt}`);
      if (result.passed) return { hasHooks, ...(refusal && { complaint: refusal.excerpt, passed: message }) };
      // Git writes the message to this file only once the pre-commit hook has passed.
      if (result.timedOut || statSignature(draft) === before) return { hasHooks, failure: result };
      refusal ??= result;
    }
    return refusal ? { hasHooks, failure: refusal, complaint: refusal.excerpt } : null;
  } finally {
    // Only HEAD tells whether there is a commit: a stop or a timeout can come after it was made. And in a partial
    // commit, what a hook stages reaches the commit but not the index.
    const head = await git.head();
    const target = head === now.head ? (now.index ?? head) : head;
    const [is, shouldBe] = await Promise.all([git.indexTree(), git.treeOf(target)]);
    if (is !== shouldBe) await resetIndex(git, target, (path) => wanted.has(path));
  }
}

/** Gives the chosen paths of the user's index what a tree has for them. */
export async function resetIndex(git: Git, tree: string | null, chosen: (path: string) => boolean): Promise<void> {
  const changes = await git.staged(tree);
  await git.setEntries(changes.filter(({ path }) => chosen(path)).map(reversed));
}

export async function signsCommits(git: Git): Promise<boolean> {
  return (await git.constant(["config", "--bool", "commit.gpgSign"])) === "true";
}

/** Makes a commit as `git commit` would, signed if the user's are, but runs no hook and moves no branch. */
export async function commitTree(git: Git, tree: string, { parents, message, identity }: NewCommit): Promise<string> {
  const options = [...((await signsCommits(git)) ? ["-S"] : []), ...parents.flatMap((id) => ["-p", id])];
  return git.run(["commit-tree", ...options, tree], { input: message, env: identity });
}
