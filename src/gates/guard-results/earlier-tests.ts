import { posix } from "node:path";
import type { ScratchCopy } from "../../system/git/checkouts/scratch-copy.ts";
import { type Change, type Git, nulSplit } from "../../system/git/git.ts";
import type { GuardRequest } from "../guard/context.ts";
import { withoutTests } from "../guard/tests/rust.ts";

type Trees = Pick<GuardRequest, "before" | "after">;

/** Resolves to the changes that give the new code the accepted tests. A file that has only moved stays where it is. */
export async function backToEarlierTests(git: Git, { before, after }: Trees, testSide: string[]): Promise<Change[]> {
  const paths = new Set(testSide);
  const all = await git.diff(after, before);
  const back = all.filter(({ path }) => paths.has(path));
  const added = new Set(back.flatMap(({ from, to }) => (from && !to ? from.id : [])));
  const deleted = new Set(back.flatMap(({ from, to }) => (to && !from ? to.id : [])));
  const hasMoved = ({ from, to }: Change): boolean => (from ? !to && deleted.has(from.id) : added.has(to?.id ?? ""));

  const rust = all.filter(({ path, from, to }) => from && to && path.endsWith(".rs") && !paths.has(path));
  const [now, earlier] = [await textsOf(git, rust, "from"), await textsOf(git, rust, "to")];
  const inline: Change[] = [];
  for (const [at, change] of rust.entries())
    inline.push(...(await withEarlierTail(git, change, [now[at] ?? "", earlier[at] ?? ""])));
  return [...back.filter((change) => !hasMoved(change)), ...inline];
}

async function withEarlierTail(git: Git, { path, from }: Change, texts: [string, string]): Promise<Change[]> {
  const [[code, tests], [, earlier]] = [split(texts[0]), split(texts[1])];
  // Tests that were only added to need no change.
  if (!from || earlier === "" || tests.startsWith(earlier.replace(/\}\s*$/, ""))) return [];
  const id = await git.run(["hash-object", "-w", "--stdin"], { input: code + earlier });
  return [{ path, from, to: { mode: from.mode, id } }];
}

/** Splits a Rust file, which keeps its tests at the end of the code that they test. */
function split(rust: string): [code: string, tests: string] {
  const code = withoutTests(rust);
  return [code, rust.slice(code.length)];
}

export async function textsOf(git: Git, changes: Change[], side: "from" | "to"): Promise<string[]> {
  return (await git.blobs(changes.flatMap((change) => change[side]?.id ?? []))).map(String);
}

/** Pairs the old path of each moved file with its new one, so that an earlier test can still import it. */
export async function movedFiles(git: Git, { before, after }: Trees): Promise<ScratchCopy["aliases"]> {
  const args = ["diff-tree", "-r", "-z", "-M30%", "--diff-filter=R", "--name-status", before, after];
  const fields = nulSplit(await git.run(args));
  const moves = new Map(fields.flatMap((path, at) => (at % 3 === 1 ? [[path, fields[at + 1] ?? ""] as const] : [])));
  // Git misses the move of a stub that was rewritten on the way, so a file of the same name counts too.
  const changes = await git.diff(before, after);
  const added = new Map(changes.filter(({ from }) => !from).map(({ path }) => [posix.basename(path), path]));
  for (const { path } of changes.filter((change) => !change.to && !moves.has(change.path))) {
    const namesake = added.get(posix.basename(path));
    if (namesake) moves.set(path, namesake);
  }
  return [...moves];
}
