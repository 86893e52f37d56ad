import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { ignoringErrors } from "../ignore-errors.ts";
import { MARKS_VARIABLE } from "./marks.ts";

export interface LiveProcess {
  pid: number;
  parent: number;
  group: number;
  /** Together with the pid, this identifies one process, because a reused pid has another start time. */
  started: string;
  marks(): string[];
}

const MARKS_IN_ENVIRONMENT = new RegExp(`(?:^|[\\0 ])${MARKS_VARIABLE}=([\\d,]+)`, "g");

export function findProcess(pid: number): LiveProcess | undefined {
  return process.platform === "linux" ? fromProc(pid) : listWithPs().find((entry) => entry.pid === pid);
}

const starts = { byPid: new Map<string, number>(), listedAt: Number.NEGATIVE_INFINITY };
/** Start times are cached for this long, which is too short for a dead process's pid to be used again. */
const STARTS_HOLD_MS = 1000;

/** Returns when a process began, even a zombie, in clock ticks since boot. Returns 0 where that is not known. */
export function startOf(pid: number): number {
  return Number(statFields(pid)[19] ?? 0);
}

/** Lists every process but the zombies. It may leave out those that began before `start`, a result of `startOf`. */
export function listProcesses(start = 0): LiveProcess[] {
  if (process.platform !== "linux") return listWithPs();
  const known = performance.now() - starts.listedAt < STARTS_HOLD_MS ? starts.byPid : undefined;
  starts.listedAt = performance.now();
  starts.byPid = new Map();
  return readdirSync("/proc").flatMap((name) => {
    if (!/^\d+$/.test(name)) return [];
    const earlier = known?.get(name);
    const entry = earlier !== undefined && earlier < start ? undefined : fromProc(Number(name));
    const began = entry ? Number(entry.started) : earlier;
    if (began !== undefined) starts.byPid.set(name, began);
    return entry && Number(entry.started) >= start ? entry : [];
  });
}

/** The name, in parentheses, may hold anything. The fields after it are numbered from 3 in proc(5). */
function statFields(pid: number): string[] {
  const stat = readProc(pid, "stat");
  return stat.slice(stat.lastIndexOf(")") + 2).split(" ");
}

function fromProc(pid: number): LiveProcess | undefined {
  const fields = statFields(pid);
  const started = fields[19];
  if (started === undefined || fields[0] === "Z" || fields[0] === "X") return undefined;
  const marks = (): string[] => [
    ...marksIn(readProc(pid, "environ")),
    ...(/^Max file locks +(\d+)/m.exec(readProc(pid, "limits"))?.slice(1) ?? []),
  ];
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started, marks };
}

/** Returns an empty text if the process has just exited, or is another user's. */
function readProc(pid: number, file: string): string {
  return ignoringErrors(() => readFileSync(`/proc/${pid}/${file}`, "latin1")) ?? "";
}

/** Lists the processes on a system that has no /proc. Linux's `ps` spells the environment option differently. */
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
  return [...environment.matchAll(MARKS_IN_ENVIRONMENT)].flatMap(([, marks = ""]) => marks.split(","));
}

/**
 * Says whether this process may use the terminal. After `&`, or under `timeout`, the system stops it as soon as it reads
 * the terminal or changes its mode.
 */
export function isInForeground(): boolean {
  const [ownGroup, terminalsGroup] = processGroups();
  return ownGroup === terminalsGroup || Number(terminalsGroup) <= 0;
}

function processGroups(): (string | undefined)[] {
  if (process.platform !== "linux") {
    const columns = ["-o", "pgid=", "-o", "tpgid=", "-p", String(process.pid)];
    return execFileSync("/bin/ps", columns, { encoding: "latin1" }).trim().split(/\s+/);
  }
  const fields = statFields(process.pid);
  return [fields[2], fields[5]];
}
