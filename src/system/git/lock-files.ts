// Git's lock files. They do not name their owner, so that must be told from their age and from the living processes.
import { type Dirent, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { listProcessFiles } from "../process/file-users.ts";
import type { Git } from "./git.ts";
import { statFile } from "./left-out.ts";
import { gitFolders } from "./repository.ts";

/** Git commands that live long and take no lock, such as an editor's readers and a log that waits in a pager. */
const READERS = /^(?:cat-file|diff|diff-tree|log|show|blame|check-ignore|check-attr|[\w-]+--daemon)$/;
const OPTIONS_WITH_VALUE = ["-c", "-C", "--git-dir", "--work-tree"];

/** The lock files that are in the way of a commit on one of these branches. */
export async function blockingLocks(git: Git, branches: string[]): Promise<string[]> {
  const { own, common } = await gitFolders(git);
  const locked = [
    ...["index", "HEAD", "reftable/tables.list"].map((name) => join(own, name)),
    ...branches.map((branch) => join(common, "refs", "heads", branch)),
  ];
  return locked.map((file) => `${file}.lock`).filter((file) => statFile(file));
}

/** Every lock file that a git command in this work tree can have left. */
export async function allLocks(git: Git): Promise<string[]> {
  const { own, common } = await gitFolders(git);
  const inFolder = (folder: string, recursive: boolean): string[] =>
    entriesOf(folder).flatMap((entry) => {
      const path = join(folder, entry.name);
      return entry.isDirectory() && recursive ? inFolder(path, true) : entry.name.endsWith(".lock") ? path : [];
    });
  const shared = ["packed-refs", "config", "shallow"].map((name) => join(common, `${name}.lock`));
  const found = [
    ...inFolder(own, false),
    ...[join(common, "refs"), join(own, "reftable")].flatMap((folder) => inFolder(folder, true)),
    ...shared.filter((file) => statFile(file)),
  ];
  return [...new Set(found)];
}

/** Another git may remove a folder of refs at any moment. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

/**
 * Whether a living process may own a lock file. Git closes the file while it waits for an editor or a hook, so any git
 * in the work tree counts, unless it only reads.
 */
export function mayBeInUse(lock: string, root: string): boolean {
  const processes = listProcessFiles();
  return (
    processes?.some(
      ({ argv, cwd, open }) => open.includes(lock) || (`${cwd}/`.startsWith(`${root}/`) && isWritingGit(argv)),
    ) ?? true
  );
}

function isWritingGit([program = "", ...args]: string[]): boolean {
  const command = args.find((arg, at) => !arg.startsWith("-") && !OPTIONS_WITH_VALUE.includes(args[at - 1] ?? ""));
  return basename(program) === "git" && !READERS.test(command ?? "");
}
