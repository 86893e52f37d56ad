import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Ends the owner's processes if the runner dies, even by SIGKILL. A shell waits on a pipe that only the runner holds,
 * and becomes `ralph sweep` if the pipe closes unannounced. Returns the function that dismisses it.
 */
export function startWatchdog(ralph: string[], ownerMark: string, runFolder: string): () => void {
  const script = 'read -r dismissed || exec "$@"';
  const watchdog = spawn("/bin/sh", ["-c", script, "ralph-watchdog", ...ralph, "sweep", ownerMark, runFolder], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // A watchdog that someone killed needs no dismissal.
  watchdog.stdin.on("error", () => {});
  (watchdog.stdin as Socket).unref();
  watchdog.unref();
  return () => watchdog.stdin.end("dismissed\n");
}
