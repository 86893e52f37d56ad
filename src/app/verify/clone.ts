// The gates undo and commit files as they do in any run, so they get a clone, and the user's repository is only read.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isWithin } from "../../system/files/paths.ts";
import { fromRaw } from "../../system/files/raw-paths.ts";
import { inCleanCheckout, pinsOf } from "../../system/git/checkouts/clean-checkout.ts";
import { commitTree } from "../../system/git/commit.ts";
import { AGENT_REFLOG_ACTION } from "../../system/git/commit-attribution.ts";
import { Git } from "../../system/git/git.ts";
import { RALPH_IDENTITY } from "../../system/git/repository.ts";
import { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import type { Branch } from "./branch.ts";

export interface Clone {
  root: string;
  cwd: string;
  /** In this environment, the paths of the project lead to the clone. */
  env: NodeJS.ProcessEnv;
  /** Makes the paths of the project in a command lead to the clone. */
  relocate(command: string): string;
  /** Gives the clone the branch's files, in one new commit. The secret scan would take older commits for a person's. */
  applyBranch(): Promise<void>;
}

const NO_HOOKS_OR_SIGNING = "[core]\nhooksPath = /dev/null\n[commit]\ngpgSign = false\n";
const SUBJECT = "Apply the branch";
const CLONE_BRANCH = "refs/heads/ralph-verify";

/** Runs `work` in a clone at the merge base. The clone has the user's dependencies and ignored files too. */
export async function inClone<T>(
  git: Git,
  { branch, cwd, temporary }: { branch: Branch; cwd: string; temporary: string },
  work: (clone: Clone) => Promise<T>,
): Promise<T> {
  const { head, mergeBase } = branch;
  const commits = { commit: head, origin: head };
  const request = { ...commits, usersPaths: [], earlierCopy: () => null, repositories: [], env: git.env, temporary };
  return inCleanCheckout(await findIgnoredFiles(git, head, temporary), request, async ({ relocation, env }) => {
    const root = relocation.to;
    const clone = new Git(root, git.env);
    const inside = join(root, relative(git.root, cwd));
    const moveTo = async (commit: string, files = commit): Promise<void> => {
      await writeFiles(git, root, files);
      await clone.run(["update-ref", "--create-reflog", "-m", `${AGENT_REFLOG_ACTION}: ${SUBJECT}`, "HEAD", commit]);
      mkdirSync(inside, { recursive: true });
    };
    appendFileSync(join(root, ".git", "config"), NO_HOOKS_OR_SIGNING);
    await clone.run(["symbolic-ref", "HEAD", `${CLONE_BRANCH}-${head}`]);
    await moveTo(mergeBase);
    return work({
      root,
      cwd: inside,
      env: { ...git.env, ...env },
      relocate: (command) => relocation.text(command),
      async applyBranch() {
        const commit = { parents: [mergeBase], message: SUBJECT, identity: RALPH_IDENTITY };
        await moveTo(await commitTree(clone, await git.treeOf(head), commit), head);
      },
    });
  });
}

/** Returns snapshots that know only of dependencies and ignored files, so that the checkout gets no uncommitted work. */
async function findIgnoredFiles(git: Git, head: string, temporary: string): Promise<Snapshots> {
  const snapshots = new Snapshots(git, join(temporary, "project"), { tasks: [], tunable: [], home: null }, null);
  const { authors, index } = snapshots;
  await git.run(["-c", "core.sparseCheckout=false", "read-tree", head], { index });
  await authors.scan("user");
  const ignored = await git.lsFiles(["--others", "--ignored", "--exclude-standard", "--directory"], index);
  for (const [path, { kind }] of authors.files)
    if (kind !== "dependency" && !isWithin(fromRaw(path), ignored)) authors.files.delete(path);
  return snapshots;
}

/** The user's repository writes the files, since it has the filters and the LFS objects. Submodules follow their pins. */
async function writeFiles(git: Git, root: string, commit: string): Promise<void> {
  const inClone = { index: join(root, ".git", "index"), env: { GIT_WORK_TREE: root } };
  await git.run(["-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", commit], inClone);
  for (const pin of await pinsOf(git, commit)) {
    const [source, place] = [new Git(join(git.root, pin.path), git.env), join(root, pin.path)];
    if (!existsSync(join(place, ".git")) || !(await source.resolve(`${pin.commit}^{commit}`))) continue;
    await writeFiles(source, place, pin.commit);
    await new Git(place, git.env).run(["update-ref", "--no-deref", "HEAD", pin.commit]);
  }
}
