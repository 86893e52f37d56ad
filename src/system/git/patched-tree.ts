import { tmpdir } from "node:os";
import { join } from "node:path";
import { inTemporaryFolder } from "../process/scratch.ts";
import type { Change, Git } from "./git.ts";

/** Returns a tree with the `to` side of each change. It needs no run's folder, so a view can call it. */
export function patchedTree(git: Git, tree: string, changes: readonly Change[]): Promise<string> {
  return inTemporaryFolder(join(tmpdir(), "ralph-diff-"), async (folder) => {
    const index = join(folder, "index");
    await git.run(["read-tree", tree], { index });
    await git.setEntries(changes, index);
    return git.run(["write-tree"], { index });
  });
}
