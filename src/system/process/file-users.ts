// Finds the living processes that may be using a file.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { ignoringErrors } from "../ignore-errors.ts";

export interface ProcessFiles {
  pid: number;
  argv: string[];
  cwd: string | undefined;
  open: string[];
}

/** Lists the processes that this user may inspect. Returns null where the system cannot tell. */
export function listProcessFiles(): ProcessFiles[] | null {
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

/** This serves systems that have no /proc. */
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
