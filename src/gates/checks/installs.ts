import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { STACKS } from "../../core/stacks/stacks.ts";
import { shellQuote } from "../../core/text.ts";
import { statFile } from "../../system/files/inspect.ts";
import type { Git } from "../../system/git/git.ts";
import { which } from "../../system/process/which.ts";
import { detect } from "../stacks/detect.ts";

/** In each group, the first lock file that exists gives the install command. Cargo and Go fetch as they build. */
const LOCK_FILES: Record<string, string>[] = [
  { ".gitmodules": "git submodule update --init --recursive --force" },
  ...STACKS.map(({ lockFiles }) => lockFiles ?? {}),
];

const MANIFESTS = [...STACKS.flatMap(({ language, manifests }) => (language ? manifests : [])), "requirements-dev.txt"];

export interface Install {
  /** The command runs in `cwd`, and is empty when there is nothing to install. */
  command: string;
  /** The fingerprint changes when the command would install something else. */
  fingerprint: string;
}

/**
 * Finds what prepares a worktree: the `chosen` command, or those for the lock files in `cwd` or else at the
 * top, and in the sub-folders that have checks.
 */
export async function findInstall(git: Git, cwd: string, chosen: string | null): Promise<Install> {
  const { root } = git;
  const checked = detect(cwd).found.filter(({ folder }) => folder.parent !== null);
  const found = LOCK_FILES.flatMap((group) => {
    const firstLockFile = (folders: string[]) =>
      folders
        .flatMap((folder) =>
          Object.entries(group).map(([name, command]) => ({ file: join(folder, name), folder, command })),
        )
        .find(({ file }) => existsSync(file));
    const inner = checked.flatMap(({ stack, folder }) => (stack?.lockFiles === group ? join(cwd, folder.path) : []));
    // The checks of a sub-folder whose tool is missing are left out, so they need nothing installed.
    const usable = inner
      .map((folder) => firstLockFile([folder]))
      .filter((each) => each && which(each.command.replace(/ .*/, ""), git.env));
    const choices = [firstLockFile([cwd, root]), ...usable];
    return [...new Map(choices.flatMap((each) => (each ? [[each.file, each]] : []))).values()];
  });
  const commands = found.map(({ folder, command }) =>
    folder === cwd ? command : `(cd ${shellQuote(relative(cwd, folder))} && ${command})`,
  );
  const command = chosen ?? commands.join(" && ");
  // Nothing says what a command of the user's reads, so it is taken to be the manifests and any file that it names.
  const named = chosen ? [...MANIFESTS, ...chosen.split(/[\s'"=;&|()<>]+/)].map((name) => resolve(cwd, name)) : [];
  const files = [
    ...found.map(({ file }) => file),
    ...named.filter((file) => file.startsWith(`${root}/`) && statFile(file)?.isFile()),
  ];
  const hash = files.reduce((each, file) => each.update(readFileSync(file)), createHash("sha256").update(command));
  if (existsSync(join(root, ".gitmodules")))
    hash.update(`${(await git.run(["ls-files", "-s"])).match(/^160000 .*/gm)}`);
  return { command, fingerprint: hash.digest("hex") };
}
