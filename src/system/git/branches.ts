import { join } from "node:path";
import { filesBelow, pathOf, readIfAble, statFile } from "../files/inspect.ts";
import type { Git } from "./git.ts";
import { type GitFolders, gitFolders } from "./repository.ts";

const KINDS = ["refs/heads", "refs/remotes", "refs/tags"];
/** Git reads more loose refs than this sooner than Node does. */
const MOST_LOOSE_REFS = 200;
/** Some file systems keep times so coarse that a file younger than this could change and keep its time. */
const COARSE_TIME_MS = 2000;

const listings = new WeakMap<Git, { signature: string; listing: string }>();

export interface Position {
  /** The branch is null when HEAD is detached. */
  branch: string | null;
  /** The commit is null on a branch that has none yet. */
  head: string | null;
}

/** Maps the full names of refs to the ids that they point to. */
export type Tips = Record<string, string>;

/** The `tips` cover the branches, the remote branches and the tags. */
export interface Branches extends Position {
  tips: Tips;
}

export async function readBranches(git: Git): Promise<Branches> {
  const [listing, head] = await Promise.all([listRefs(git), git.head()]);
  // A branch with no commit yet is in no listing.
  const current =
    head === null ? await git.ask(["symbolic-ref", "--quiet", "HEAD"]) : /^\*\w+ ([^ ]+)/m.exec(listing)?.[1];
  // The listing may be older than the current branch's last commit.
  const tips = Array.from(listing.matchAll(/^.(\w+) ([^ ]+) (.*)$/gm), ([, id = "", ref = "", target]) => [
    ref,
    head !== null && (ref === current || target === current) ? head : id,
  ]);
  return { branch: current?.slice("refs/heads/".length) ?? null, head, tips: Object.fromEntries(tips) };
}

async function listRefs(git: Git): Promise<string> {
  const folders = await gitFolders(git);
  const [signature, last] = [refsSignature(folders), listings.get(git)];
  if (last?.signature === signature) return last.listing;
  const listing = await git.run(["for-each-ref", "--format=%(HEAD)%(objectname) %(refname) %(symref)", ...KINDS]);
  if (signature !== null && signature === refsSignature(folders)) listings.set(git, { signature, listing });
  return listing;
}

/**
 * Returns a text that changes with HEAD and with every listed ref, except when the current branch gets another commit.
 * Returns null where the files cannot show that, or would take too long to read.
 */
function refsSignature({ own, common }: GitFolders): string | null {
  const packed = statFile(join(common, "packed-refs"));
  if (packed && (!packed.isFile() || Date.now() - packed.ctimeMs < COARSE_TIME_MS)) return null;
  if (!statFile(join(own, "HEAD"))?.isFile() || statFile(join(common, "reftable"))) return null;
  const loose = KINDS.flatMap((kind) => filesBelow(join(common, kind)));
  if (loose.length > MOST_LOOSE_REFS || !loose.every((entry) => entry.isFile())) return null;
  const head = readIfAble(join(own, "HEAD")).toString();
  const current = join(common, head.slice("ref: ".length, -1));
  const contents = loose.map(pathOf).map((file) => {
    const text = readIfAble(file).toString();
    return [file, file === current && /^\w+\n$/.test(text) ? "current" : text];
  });
  // A name that is not UTF-8 cannot be opened.
  return contents.some(([, text]) => text === "") ? null : JSON.stringify([head, packed?.ctimeMs, contents]);
}

/** Puts HEAD, and the branch that it is to be on, at a commit. No file changes, and neither does the index. */
export async function moveHead(git: Git, { branch, head }: Position): Promise<void> {
  const ref = branch === null ? "HEAD" : `refs/heads/${branch}`;
  const reason = ["-m", "ralph: return to the run's branch"];
  if (head !== null) await git.run(["update-ref", ...reason, "--no-deref", ref, head]);
  if (branch !== null) await git.run(["symbolic-ref", ...reason, "HEAD", ref]);
}

/** Finds the newest of the commit's first parents that a `known` commit has. Resolves to null if they share none. */
export async function lastKnownCommit(git: Git, commit: string | null, known: string[]): Promise<string | null> {
  if (commit === null) return null;
  const input = [commit, ...known.map((id) => `^${id}`), ""].join("\n");
  const listing = await git.run(["rev-list", "--ignore-missing", "--first-parent", "--parents", "--stdin"], { input });
  return listing === "" ? commit : (listing.split("\n").at(-1)?.split(" ")[1] ?? null);
}
