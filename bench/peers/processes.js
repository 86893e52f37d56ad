import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process that has ended, or is another user's. */
function about(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch (error) {
    if (["ENOENT", "ESRCH", "EACCES"].includes(error.code)) return "";
    throw error;
  }
}

/** The living processes that inherited this home folder, whoever their parent is now. */
export const processesWithHome = (home) =>
  readdirSync("/proc")
    .map(Number)
    .filter((pid) => pid && about(pid, "environ").split("\0").includes(`HOME=${home}`));

export const peakBytes = (pid) => 1024 * Number(about(pid, "status").match(/VmHWM:\s*(\d+)/)?.[1] ?? 0);

export function kill(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}
