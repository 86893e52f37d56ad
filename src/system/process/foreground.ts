import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";

/** False after `&`, or under `timeout`. The system stops such a process as soon as it reads the terminal or changes its mode. */
export function isInForeground(): boolean {
  const [own, terminals] = processGroups();
  return own === terminals || Number(terminals) <= 0;
}

/** That of this process, and the one that has its terminal. */
function processGroups(): (string | undefined)[] {
  if (process.platform !== "linux") {
    const columns = ["-o", "pgid=", "-o", "tpgid=", "-p", String(process.pid)];
    return execFileSync("/bin/ps", columns, { encoding: "latin1" }).trim().split(/\s+/);
  }
  const stat = readFileSync("/proc/self/stat", "latin1");
  // The fields after the name are numbered from 3 in proc(5).
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return [fields[2], fields[5]];
}
