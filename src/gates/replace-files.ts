import type { Change } from "../system/git/git.ts";
import type { Snapshots } from "../system/git/snapshots/snapshots.ts";

/** Makes a tree like `base` in which some paths have new texts, or are removed with null. `checkTree` can run it. */
export async function replaceFiles(
  snapshots: Snapshots,
  base: string,
  texts: Iterable<readonly [path: string, text: string | null]>,
): Promise<string> {
  const files = await snapshots.git.files(base);
  const changes: Change[] = [];
  for (const [path, input] of texts) {
    const id = input === null ? null : await snapshots.git.run(["hash-object", "-w", "--stdin"], { input });
    const from = files.get(path) ?? null;
    if (from || id) changes.push({ path, from, to: id === null ? null : { mode: from?.mode ?? "100644", id } });
  }
  return snapshots.patchTree(base, changes);
}
