// Checks out one commit in a repository of its own, which borrows the objects of the real one.
import { cpSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Git, nulSplit } from "../git.ts";

/** A submodule, and the commit that a tree pins it to. */
export interface Pin {
  path: string;
  commit: string;
}

/**
 * Makes `root` a clone of `git`'s repository at a commit, so that a check can call git there and change nothing here.
 * The real repository writes the files, since it has the filters, their keys and the LFS objects.
 */
export async function cloneAt(git: Git, commit: string | null, root: string): Promise<void> {
  const folder = join(root, ".git");
  const common = await git.locate("--git-common-dir");
  mkdirSync(root, { recursive: true });
  await git.run(["-c", "protocol.file.allow=always", "clone", "--quiet", "--mirror", "--shared", git.root, folder]);
  const configure = (...args: string[]): Promise<string | null> =>
    git.ask(["config", "--file", join(folder, "config"), ...args]);
  await configure("--remove-section", "remote.origin");
  await configure("core.bare", "false");
  await configure("include.path", join(common, "config"));
  const excludes = join(common, "info", "exclude");
  if (existsSync(excludes)) cpSync(excludes, join(folder, "info", "exclude"), { dereference: true });
  if (commit === null) return;

  const inClone = { index: join(folder, "index"), env: { GIT_WORK_TREE: root } };
  await git.run(["-c", "core.sparseCheckout=false", "read-tree", commit], inClone);
  await git.run(["-c", "core.sparseCheckout=false", "checkout-index", "--all", "--index"], inClone);
  await new Git(root, git.env).run(["update-ref", "HEAD", commit]);
}

export async function pinsOf(git: Git, tree: string | null): Promise<Pin[]> {
  const listing = tree === null ? "" : await git.run(["ls-tree", "-rz", "--full-tree", tree]);
  const records = listing.matchAll(/(?<=^|\0)160000 commit (\w+)\t([^\0]+)/g);
  return Array.from(records, ([, commit = "", path = ""]) => ({ path, commit }));
}

/** Says whether a fresh clone could fetch a submodule: `.gitmodules` names it, and its remote has the commit. */
export async function canBeFetched(git: Git, tree: string, { path, commit }: Pin): Promise<boolean> {
  const named = await git.ask(["config", "-z", "--blob", `${tree}:.gitmodules`, "--get-regexp", String.raw`\.path$`]);
  if (!nulSplit(named ?? "").some((entry) => entry.endsWith(`\n${path}`))) return false;
  const submodule = new Git(join(git.root, path), git.env);
  return (await submodule.ask(["rev-list", "-1", commit, "--not", "--remotes", "--"])) === "";
}
