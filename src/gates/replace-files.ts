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
    changes.push({ path, from: null, to: id === null ? null : { mode: files.get(path)?.mode ?? "100644", id } });
  }
  return snapshots.patchTree(base, changes);
}
