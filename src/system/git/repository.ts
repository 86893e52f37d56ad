import { join } from "node:path";
import { MachineError, UsageError } from "../../core/errors.ts";
import { entriesOf } from "../files/inspect.ts";
import { which } from "../process/which.ts";
import { Git } from "./git.ts";

export const RALPH_IDENTITY = {
  GIT_AUTHOR_NAME: "Ralph",
  GIT_AUTHOR_EMAIL: "ralph@localhost",
  GIT_COMMITTER_NAME: "Ralph",
  GIT_COMMITTER_EMAIL: "ralph@localhost",
};

/** Each use needs at least this minor version of git 2. The README states the versions too. */
const OLDEST = {
  /** Ralph needs `git init --initial-branch`. */
  Ralph: 28,
  /** Workers need `git fetch --no-write-fetch-head` and negative refspecs. */
  Temporal: 29,
  /** These use `git merge-tree --write-tree`. */
  "--until": 38,
  "--parallel": 38,
  "Merging a person's commits": 38,
  "Taking one task out": 38,
};

export async function refuseOldGit(git: Git, use: keyof typeof OLDEST): Promise<void> {
  const version = (await git.constant(["version"])) ?? "";
  const [major = Infinity, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= OLDEST[use])) return;
  throw new UsageError(`${use} needs git 2.${OLDEST[use]} or later, and this is ${version}.`, "Upgrade git.");
}

export function requireGit(env: NodeJS.ProcessEnv): void {
  if (!which("git", env)) throw new UsageError("git is not on PATH.", "Install git: Ralph keeps its work there.");
}

/** Finds the top of the work tree that holds `cwd`. */
export async function findRoot(cwd: string, env: NodeJS.ProcessEnv): Promise<string> {
  const root = await findRootIfAny(cwd, env);
  if (root !== null) return root;
  throw new UsageError(`${cwd} is not in a git repository.`, "Start one here with `ralph init`, or with `git init`.");
}

export async function findRootIfAny(cwd: string, env: NodeJS.ProcessEnv): Promise<string | null> {
  requireGit(env);
  try {
    return await new Git(cwd, env).run(["rev-parse", "--show-toplevel"], { env: { LC_ALL: "C" } });
  } catch (error) {
    if (!(error instanceof MachineError)) throw error;
    if (error.message.includes("not a git repository")) return null;
    throw new UsageError(error.message, "Mend that, and try again.");
  }
}

/** A work tree's own git folder differs from the one that it shares with others only in a linked worktree. */
export interface GitFolders {
  own: string;
  common: string;
}

export async function gitFolders(git: Git): Promise<GitFolders> {
  const [own, common] = await Promise.all([git.locate("--absolute-git-dir"), git.locate("--git-common-dir")]);
  return { own, common };
}

/** `git commit` starts these programs, beyond those that the plumbing starts. */
export interface CommitPrograms {
  hooks: boolean;
  /** This is true if any setting speaks of signing, even one that turns it off. */
  signer: boolean;
}

export async function hasHooks(git: Git): Promise<boolean> {
  return (await commitPrograms(git)).hooks;
}

/** The answer is not cached, since installing a project's dependencies may install its hooks. */
export async function commitPrograms(git: Git): Promise<CommitPrograms> {
  const [configured, common] = await Promise.all([
    git.ask(["config", "--name-only", "--get-regexp", String.raw`^(core\.hookspath$|hook\.|commit\.gpgsign$)`]),
    git.locate("--git-common-dir"),
  ]);
  const names = configured?.split("\n") ?? [];
  // One of those settings is Ralph's own, which keeps hooks out of its plumbing.
  const areConfigured = names.filter((name) => name !== "commit.gpgsign").length !== 1;
  return {
    hooks: areConfigured || entriesOf(join(common, "hooks")).some(({ name }) => !name.endsWith(".sample")),
    signer: names.includes("commit.gpgsign"),
  };
}

export async function hasIdentity(git: Git): Promise<boolean> {
  const answers = await Promise.all(["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].map((name) => git.ask(["var", name])));
  return !answers.includes(null);
}
