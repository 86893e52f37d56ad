import { posix } from "node:path";
import type { Input, Settings } from "../../core/settings.ts";
import { some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/git/globs.ts";
import { secretsAmong, untrackedPaths } from "../../system/git/secret-files.ts";
import type { Findings } from "./findings.ts";

/** A check that passes in the user's folder may fail in a worktree, for want of a file. */
export async function examineWorktree(findings: Findings, git: Git, input: Input, settings: Settings): Promise<void> {
  if (!settings.worktree && settings.lanes === 1) return;
  const text = "Doctor runs the checks in your folder. The run's worktree will lack uncommitted and ignored files.";
  findings.add("checks", "note", text);
  const isCopied = pathMatcher(settings.copy, input);
  const left = secretsAmong(await untrackedPaths(git), git.root).filter(
    (path) => posix.basename(path).includes(".env") && !isCopied(path),
  );
  if (left.length === 0) return;
  const fix = "Name each that the checks or the agent need, as in --copy .env.";
  findings.add("checks", "advice", `A worktree will not have ${some(left)}, which git does not track.`, fix);
}
