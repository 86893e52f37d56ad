import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Input } from "../../core/settings.ts";
import { filesBelow, pathOf, statFile } from "../files/inspect.ts";
import { type Git, nulSplit } from "../git/git.ts";
import type { GitFolders } from "../git/repository.ts";

/** These settings make another program run commands as soon as it opens the project, or they set up the next run. */
const SETTINGS = [".claude", ".mcp.json", ".vscode", ".idea", "ralph.config.toml"];

/** Lists the paths that say what git, and other programs outside the sandbox, will run. Not all of them exist. */
export async function controlPaths(git: Git, { own, common }: GitFolders, { root, cwd }: Input): Promise<string[]> {
  const worktrees = join(common, "worktrees");
  // An `include` can bring in a configuration file from the work tree.
  const origins = nulSplit(await git.run(["config", "--list", "--show-origin", "--name-only", "-z"]));
  return [
    ...origins.flatMap((field) => (field.startsWith("file:") ? resolve(git.root, field.slice("file:".length)) : [])),
    ...["config", "config.worktree", "hooks", "modules", "ralph"].map((name) => join(common, name)),
    ...["config.worktree", "commondir", "gitdir", "modules", "ralph"].map((name) => join(own, name)),
    ...(dirname(own) === worktrees ? readdirSync(worktrees).map((name) => join(worktrees, name)) : [worktrees]),
    join(root, ".git"),
    ...[root, cwd].flatMap((folder) => SETTINGS.map((name) => join(folder, name))),
  ].filter((path) => path !== own);
}

/** Creates empty hooks and configuration, since git would obey new ones, and only what exists can be read-only. */
export async function createControlPaths(git: Git, { own, common }: GitFolders): Promise<void> {
  if (!statFile(join(common, "hooks"))) mkdirSync(join(common, "hooks"));
  if ((await git.ask(["config", "--bool", "extensions.worktreeConfig"])) === "true") {
    for (const folder of [own, common]) writeFileSync(join(folder, "config.worktree"), "", { flag: "a" });
  }
}

/** Finds links in the git folder and on the way to the task file, where Ralph writes from outside the sandbox. */
export function findLinks({ root, cwd, tasksFile }: Input, { common }: GitFolders, readOnly: string[]): string[] {
  const onTheWay = (path: string): string[] => (path.startsWith(`${root}/`) ? [...onTheWay(dirname(path)), path] : []);
  const named = [join(root, ".git"), ...onTheWay(resolve(cwd, tasksFile ?? "."))];
  const inGitFolder = filesBelow(common, readOnly).filter((entry) => entry.isSymbolicLink());
  // What lies beyond the first link is not the project's.
  return [named.find((path) => statFile(path)?.isSymbolicLink()) ?? [], inGitFolder.map(pathOf)].flat();
}

export function refuseLinks([link]: string[]): void {
  if (!link) return;
  throw new UsageError(
    `${link} is a symbolic link, which could lead Ralph's own writes out of the sandbox.`,
    "Put the real file or folder in its place.",
  );
}
