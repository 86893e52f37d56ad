import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Git, nulJoin, nulSplit } from "./git.ts";
import { NEVER_KEPT } from "./left-out.ts";

/** Those of the paths that are secrets, dependencies or ignored, whether or not git tracks them. */
export async function neverKept(git: Git, paths: string[], scratch: string): Promise<string[]> {
  if (paths.length === 0) return [];
  const rules = join(scratch, "never-pushed");
  writeFileSync(rules, NEVER_KEPT);
  const matches = await git.ask(["-c", `core.excludesFile=${rules}`, "check-ignore", "--no-index", "-z", "--stdin"], {
    input: nulJoin([...new Set(paths)].map((path) => `./${path}`)),
  });
  return nulSplit(matches ?? "").map((path) => path.slice("./".length));
}
