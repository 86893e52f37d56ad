// Says why a commit lacks a file that the run wrote.
import type { LeftOutFile } from "../../../core/left-out.ts";
import { fromRaw, isUtf8Path } from "../../files/raw-paths.ts";
import type { FileAuthors } from "./file-authors.ts";
import type { Snapshots } from "./snapshots.ts";

/** The `paths` are raw. */
export async function explainLeftOut({ git, authors }: Snapshots, paths: string[]): Promise<LeftOutFile[]> {
  const known = paths.map((path) => ({ path, why: knownReason(authors, path) }));
  const rules = await git.ignoreRules(known.flatMap(({ path, why }) => (why === null ? fromRaw(path) : [])));
  return known.map(({ path, why }) => {
    const { kind, madeBy } = authors.files.get(path) ?? {};
    const otherwise = kind
      ? "kept out of git as a secret, as too large, or because git ignored it at the start"
      : "not committed as it is, as after `git rm --cached`, a refusing hook, assume-unchanged, skip-worktree or core.fileMode=false";
    const rule = rules.get(fromRaw(path));
    const isIgnored = rule && !rule.pattern.startsWith("!");
    const reason = why ?? (isIgnored ? `ignored by \`${rule.pattern}\` in ${rule.source}` : otherwise);
    return {
      path: fromRaw(path) + (kind === "folder" || kind === "repository" ? "/" : ""),
      why: why === null && madeBy === "user" ? `a change to the user's own file, ${reason}` : reason,
    };
  });
}

/** Returns null where git's ignore rules may have the reason. */
function knownReason(authors: FileAuthors, path: string): string | null {
  const { kind, by } = authors.files.get(path) ?? {};
  const above = authors.repositoryAbove(path);
  if (by === "checks") return "earlier output of the checks, which they no longer write";
  if (above && authors.isSubmodule(above))
    return `in the submodule ${fromRaw(above)}, of which a commit holds only a commit id`;
  if (above) return `not committed in the repository ${fromRaw(above)}`;
  if (kind === "repository") return "a git repository of its own, whose files git does not commit while it has a .git";
  if (!isUtf8Path(path)) return "its name is not UTF-8";
  if (authors.isUnwatched(path)) return "marked assume-unchanged or skip-worktree";
  if (kind === "gone") return "removed, though it is the user's and is not in git";
  return kind === "folder" ? "an empty folder, which git cannot hold" : null;
}
