import { relative, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { allAgents } from "../../core/roster.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Input, Settings } from "../../core/settings.ts";
import type { Git } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/git/globs.ts";
import { untrackedPaths } from "../../system/git/secret-files.ts";

/** What a plain command runs: the script that it gives to an interpreter, or else a program that it names by a path. */
const SCRIPT = /^\s*(?:(?:sh|bash|zsh|node|python3?|ruby|perl) +([\w./-]+)|([\w.-]*\/[\w./-]+))(?:\s|$)/;

/** Refuses a command whose script is only in the user's folder. One that git ignores may be made by a set-up or a build. */
export async function refuseLackingScripts(input: Input, settings: Settings, git: Git): Promise<void> {
  if (!hasWorktree({ input, settings })) return;
  const commands = [
    ...(settings.checks ?? []),
    ...settings.hiddenChecks,
    ...[...settings.measures, ...allAgents(settings)].map(({ command }) => command),
    ...Object.values(settings.hooks),
    settings.setup,
  ];
  const scripts = commands.flatMap(
    (command) =>
      SCRIPT.exec(command ?? "")
        ?.slice(1)
        .find(Boolean) ?? [],
  );
  const isCopied = pathMatcher(settings.copy, input);
  for (const script of scripts.filter((each) => !each.startsWith("/"))) {
    const path = relative(input.root, resolve(input.cwd, script));
    if (path.startsWith("../")) {
      throw new UsageError(
        `${script} is outside the repository, and a worktree is in another folder.`,
        `Name it as ${resolve(input.cwd, script)}.`,
      );
    }
    if (!isCopied(path) && (await untrackedPaths(git)).includes(path) && (await git.ignored([path])).length === 0) {
      throw new UsageError(
        `Git does not track ${script}, so a worktree would not have it.`,
        `Commit it, name it by its full path, or add --copy ${relative(input.cwd, resolve(input.cwd, script))}.`,
      );
    }
  }
}
