// These functions build the trees that the guard tries a check on.
import type { Change } from "../../system/git/git.ts";
import type { GateContext } from "../gate.ts";

/** Makes a tree like `base`, with some paths as `other` has them. */
export async function treeWith(
  { snapshots }: GateContext,
  base: string,
  other: string,
  paths: string[],
): Promise<string> {
  const changes = (await snapshots.git.diff(base, other)).filter(({ path }) => paths.includes(path));
  return snapshots.patchTree(base, changes);
}

/** Makes a tree like `base`, with other text in some files. They are executable, since a check may start them. */
export async function treeWithTexts(
  { snapshots }: GateContext,
  base: string,
  files: { path: string; text: string }[],
): Promise<string> {
  const changes: Change[] = [];
  for (const { path, text } of files) {
    const id = await snapshots.git.run(["hash-object", "-w", "--stdin"], { input: text });
    changes.push({ path, from: null, to: { mode: "100755", id } });
  }
  return snapshots.patchTree(base, changes);
}
