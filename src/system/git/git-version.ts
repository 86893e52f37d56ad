import { UsageError } from "../../core/errors.ts";
import type { Git } from "./git.ts";

/** Each use needs at least this minor version of git 2. The README states the versions too. */
const OLDEST = {
  /** Ralph needs `git init --initial-branch`. */
  Ralph: 28,
  /** Workers need `git fetch --no-write-fetch-head` and negative refspecs. */
  Temporal: 29,
  /** Both of these use `git merge-tree --write-tree`. */
  "--parallel": 38,
  "Merging a person's commits": 38,
};

export async function refuseOldGit(git: Git, use: keyof typeof OLDEST): Promise<void> {
  const version = (await git.constant(["version"])) ?? "";
  const [major = Infinity, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= OLDEST[use])) return;
  throw new UsageError(`${use} needs git 2.${OLDEST[use]} or later, and this is ${version}.`, "Upgrade git.");
}
