// Finds git's lock files. They do not name their owner, so only their age and the living processes can tell.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf, filesBelow, pathOf, statFile } from "../files/inspect.ts";
import { isWithin } from "../files/paths.ts";
import { ignoringErrors } from "../ignore-errors.ts";
import type { Git } from "./git.ts";
import { gitFolders } from "./repository.ts";

/** These git commands live long and take no lock. They include an editor's readers, and a log that waits in a pager. */
const READERS = /^(?:cat-file|diff|diff-tree|log|show|blame|check-ignore|check-attr|[\w-]+--daemon)$/;
const OPTIONS_WITH_VALUE = ["-c", "-C", "--git-dir", "--work-tree"];

/** Lists the lock files that are in the way of a commit on one of these branches. */
export async function blockingLocks(git: Git, branches: string[]): Promise<string[]> {
  const { own, common } = await gitFolders(git);
  const locked = [
    ...["index", "HEAD", "reftable/tables.list"].map((name) => join(own, name)),
    ...branches.map((branch) => join(common, "refs", "heads", branch)),
  ];
  return locked.map((file) => `${file}.lock`).filter((file) => statFile(file));
}

/** Lists every lock file that a git command in this work tree can have left. */
export async function allLocks(git: Git): Promise<string[]> {
  const { own, common } = await gitFolders(git);
  const entries = [...entriesOf(own), ...filesBelow(join(common, "refs")), ...filesBelow(join(own, "reftable"))];
  const shared = ["packed-refs", "config", "shallow"].map((name) => join(common, `${name}.lock`));
  const found = entries.filter(({ name }) => name.endsWith(".lock")).map(pathOf);
  return [...new Set([...found, ...shared.filter((file) => statFile(file))])];
}

/**
 * Says whether a living process may own a lock file. Git closes the file while it waits for an editor or a hook, so any
 * git in the work tree counts, unless it only reads.
 */
export function mayBeInUse(lock: string, root: string): boolean {
  const isUsing = ({ argv, cwd = "", open }: ProcessFiles): boolean =>
    open.includes(lock) || (isWithin(cwd, [root]) && isWritingGit(argv));
  return listProcessFiles()?.some(isUsing) ?? true;
}

function isWritingGit([program = "", ...args]: string[]): boolean {
  const command = args.find((arg, at) => !arg.startsWith("-") && !OPTIONS_WITH_VALUE.includes(args[at - 1] ?? ""));
  return basename(program) === "git" && !READERS.test(command ?? "");
}

interface ProcessFiles {
  pid: number;
  argv: string[];
  cwd: string | undefined;
  open: string[];
}

/** Lists the processes that this user may inspect. Returns null where the system cannot tell. */
function listProcessFiles(): ProcessFiles[] | null {
  if (process.platform !== "linux") return listWithLsof();
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  // A read fails for a process that has just exited, or that is another user's.
  return pids.map((pid) => ({
    pid: Number(pid),
    argv: ignoringErrors(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")) ?? [],
    cwd: ignoringErrors(() => readlinkSync(`/proc/${pid}/cwd`)),
    open: (ignoringErrors(() => readdirSync(`/proc/${pid}/fd`)) ?? []).flatMap(
      (fd) => ignoringErrors(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? [],
    ),
  }));
}

/** Lists the processes' files on a system that has no /proc. */
export function listWithLsof(): ProcessFiles[] | null {
  const output = (program: string, ...args: string[]): string =>
    spawnSync(program, args, {
      encoding: "utf8",
      env: { PATH: "/usr/sbin:/usr/bin:/bin", LC_ALL: "en_US.UTF-8" },
      maxBuffer: Number.POSITIVE_INFINITY,
    }).stdout ?? "";
  // Each line is a field: `p` begins a process, `f` begins one of its files, and `n` is that file's name.
  const records = output("lsof", "-nPw", "-u", String(process.getuid?.()), "-Fpfn").split(/^p/m).slice(1);
  const rows = output("ps", "axww", "-o", "pid=", "-o", "command=").matchAll(/^ *(\d+) (.*)$/gm);
  const commands = new Map(Array.from(rows, ([, pid, command = ""]) => [Number(pid), command.split(" ")]));
  if (records.length === 0) return null;
  return records.map((record) => {
    const pid = Number.parseInt(record, 10);
    const open = Array.from(record.matchAll(/^f\d+\nn(.*)$/gm), ([, name = ""]) => name);
    return { pid, argv: commands.get(pid) ?? [], cwd: /^fcwd\nn(.*)$/m.exec(record)?.[1], open };
  });
}
