import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { MARKS_VARIABLE } from "./marks.ts";

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** With the pid, this names one process for good: a reused pid has another start. */
  started: string;
  marks(): string[];
}

const MARKS_IN_ENVIRONMENT = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\d,]+)`);

/** Every process but the zombies, which are dead already. */
export function listProcesses(): LiveProcess[] {
  if (process.platform !== "linux") return listWithPs();
  return readdirSync("/proc").flatMap((name) => (/^\d+$/.test(name) ? (fromProc(Number(name)) ?? []) : []));
}

export function findProcess(pid: number): LiveProcess | undefined {
  return process.platform === "linux" ? fromProc(pid) : listWithPs().find((entry) => entry.pid === pid);
}

const elders = { pids: new Set<string>(), listedAt: Number.NEGATIVE_INFINITY };
/** Too short for an elder to die and the pids to come round to its number. */
const ELDERS_HOLD_MS = 5000;

/** At least the processes that began after this one, and so all that it can have started. It reads far less. */
export function listYoungerProcesses(): LiveProcess[] {
  if (process.platform !== "linux") return listWithPs();
  const known = Date.now() - elders.listedAt < ELDERS_HOLD_MS ? elders.pids : new Set<string>();
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  const ownStart = Number(fromProc(process.pid)?.started);
  const unknown = pids.flatMap((name) => (known.has(name) ? [] : (fromProc(Number(name)) ?? [])));
  const older = unknown.filter(({ started }) => Number(started) < ownStart);
  elders.pids = new Set([...pids.filter((name) => known.has(name)), ...older.map(({ pid }) => `${pid}`)]);
  elders.listedAt = Date.now();
  return unknown.filter((entry) => !older.includes(entry));
}

function fromProc(pid: number): LiveProcess | undefined {
  const stat = readProc(pid, "stat");
  // The name, in parentheses, may hold anything. The fields after it are numbered from 3 in proc(5).
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const started = fields[19];
  if (started === undefined || fields[0] === "Z" || fields[0] === "X") return undefined;
  const marks = (): string[] => [
    ...marksIn(readProc(pid, "environ")),
    ...(/^Max file locks +(\d+)/m.exec(readProc(pid, "limits"))?.slice(1) ?? []),
  ];
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started, marks };
}

/** Empty when the process has just gone, or is another user's. */
function readProc(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

/** For systems with no /proc. Linux's `ps` spells the environment option differently. */
export function listWithPs(): LiveProcess[] {
  const options = process.platform === "linux" ? "axeww" : "-axEww";
  const columns = ["pid", "ppid", "pgid", "state", "lstart", "command"].flatMap((name) => ["-o", `${name}=`]);
  const table = execFileSync("/bin/ps", [options, ...columns], {
    encoding: "latin1",
    env: { LC_ALL: "C", TZ: "UTC" },
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ]\S* +((?:\S+ +){4}\d{4})(.*)$/gm)].map((row) => ({
    pid: Number(row[1]),
    parent: Number(row[2]),
    group: Number(row[3]),
    started: row[4] ?? "",
    marks: () => marksIn(row[5] ?? ""),
  }));
}

function marksIn(environment: string): string[] {
  return MARKS_IN_ENVIRONMENT.exec(environment)?.[1]?.split(",") ?? [];
}
