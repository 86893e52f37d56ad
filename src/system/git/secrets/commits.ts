// Finds what must stay out of git in commits that exist already, and makes copies of them without it.

import { commitTree, type NewCommit } from "../commit.ts";
import { AGENT_REFLOG_ACTION, commitsBetween, readReflog } from "../commit-attribution.ts";
import { type Change, type Git, nulSplit, reversed } from "../git.ts";
import type { Snapshots } from "../snapshots/snapshots.ts";
import type { Violation } from "./commit-rules.ts";

export interface Commit extends Required<NewCommit> {
  id: string;
}

export interface RewriteRequest {
  /** Parents come before their children. */
  commits: Commit[];
  /** A value that this commit has already does not count as a secret. */
  base: string | null;
  check(changes: readonly Change[]): Promise<Violation[]>;
  /** Returns the message that a commit should have, given its own without any secrets. */
  reword(message: string): string;
}

export interface Rewritten {
  /** Maps each commit to its copy. If nothing is left of it, that is its parent's copy, or null if it has no parent. */
  copies: Map<string, string | null>;
  removed: Map<string, Violation[]>;
  hasBlankedMessage: boolean;
}

const IDENTITY = ["AUTHOR", "COMMITTER"].flatMap((role) => ["NAME", "EMAIL", "DATE"].map((it) => `GIT_${role}_${it}`));
const FORMAT = ["%H", "%P", "%an", "%ae", "%ad", "%cn", "%ce", "%cd", "%B"].join("%n");

/** Lists the commits that `git log` finds for these revisions, oldest first. */
export async function listCommits(git: Git, revisions: string[]): Promise<Commit[]> {
  const options = ["-z", "--reverse", "--topo-order", "--no-show-signature", "--date=raw", "--encoding=UTF-8"];
  const log = await git.run(["log", ...options, `--format=${FORMAT}`, ...revisions, "--"]);
  return nulSplit(log).map((record) => {
    const [id = "", parents = "", ...rest] = record.split("\n");
    const identity = Object.fromEntries(IDENTITY.map((name, at) => [name, rest[at]]));
    return {
      id,
      parents: parents.split(" ").filter(Boolean),
      identity,
      message: rest.slice(IDENTITY.length).join("\n"),
    };
  });
}

/** Lists what a commit has that none of its parents has, as changes to the first parent. */
export async function ownChanges(git: Git, commit: string, parents: string[]): Promise<Change[]> {
  const [first = null, ...others] = parents;
  const toOthers = await Promise.all(others.map(async (parent) => new Set(await git.changedPaths(parent, commit))));
  return (await git.diff(first, commit)).filter(({ path }) => toOthers.every((paths) => paths.has(path)));
}

/** Copies the commits that need it, and those after them. It moves no ref. */
export async function rewriteCommits(
  snapshots: Snapshots,
  { commits, base, check, reword }: RewriteRequest,
): Promise<Rewritten> {
  const { git, rules } = snapshots;
  const result: Rewritten = { copies: new Map(), removed: new Map(), hasBlankedMessage: false };
  const copyOf = (id: string): string[] => [result.copies.has(id) ? (result.copies.get(id) ?? []) : id].flat();
  for (const commit of commits) {
    const parents = [...new Set(commit.parents.flatMap(copyOf))];
    // Against the parents' copies, a file that was taken out of one commit shows up again in each that follows.
    const changes = await ownChanges(git, commit.id, parents);
    const violations = await check(changes);
    const redacted = await rules.scanner.redact(commit.message, base);
    const message = reword(redacted);
    if (violations.length === 0 && message === commit.message && String(parents) === String(commit.parents)) continue;

    const paths = new Set(violations.map(({ path }) => path));
    const [parent = null] = parents;
    // A name that is not UTF-8 cannot be given back to git, so all that the commit changed goes with that file.
    const tree = [...paths].some((path) => path.includes("\ufffd"))
      ? await git.treeOf(parent)
      : await snapshots.patchTree(commit.id, changes.filter(({ path }) => paths.has(path)).map(reversed));
    const isEmpty = parents.length < 2 && tree === (await git.treeOf(parent));
    result.copies.set(commit.id, isEmpty ? parent : await commitTree(git, tree, { ...commit, parents, message }));
    result.removed.set(commit.id, violations);
    result.hasBlankedMessage ||= redacted !== commit.message;
  }
  return result;
}

interface Turn {
  base: string | null;
  head: string | null;
  /** The turn began on this branch. */
  branch: string | null;
  startedAt: number;
  /** This has the same meaning as in `commitsBetween`. */
  isAttributable: boolean;
}

/**
 * Returns the ids of the commits that the agent wrote in its turn, on any branch. Ralph may rewrite only those.
 * `commitsBetween` would not do: it follows only first parents, and gives the agent the commits that it pulled.
 */
export async function agentsCommits(git: Git, commits: Commit[], turn: Turn): Promise<Set<string>> {
  // The newest entry comes first, so the oldest entry for each commit is the one that stays in the map.
  const entries =
    turn.isAttributable && new Map((await readReflog(git, "HEAD")).map(({ id, message }) => [id, message]));
  const isWritten = ({ id, message, identity }: Commit): boolean =>
    entries
      ? showsWriting(entries.get(id) ?? "", message)
      : Number.parseInt(identity.GIT_COMMITTER_DATE ?? "", 10) >= Math.floor(turn.startedAt / 1000);
  const written = commits.filter(isWritten).map(({ id }) => id);
  return new Set(written.length === commits.length ? written : [...written, ...(await onNoOtherBranch(git, turn))]);
}

/** Git's reflog has the subject of a commit that it has just made, and other words when it only moves HEAD. */
function showsWriting(entry: string, message: string): boolean {
  const subject = (message.split("\n")[0] ?? "").trim().replace(/\s+/g, " ");
  return entry.startsWith(AGENT_REFLOG_ACTION) && (entry.endsWith(`: ${subject}`) || entry.includes(": Merge made by"));
}

/** Finds the agent's commits that left no such reflog entry, as `git commit-tree` does. */
async function onNoOtherBranch(git: Git, { base, head, branch, isAttributable }: Turn): Promise<string[]> {
  if (head === null) return [];
  const others = [...(branch ? [`--exclude=${branch}`] : []), "--branches", "--remotes", "--tags"];
  const onlyHere = new Set((await git.run(["rev-list", head, "--not", ...others, "--"])).split("\n"));
  const made = await commitsBetween(git, base, head, isAttributable);
  return made.flatMap(({ id, maker }) => (maker === "agent" && onlyHere.has(id) ? id : []));
}
