import { spawn } from "node:child_process";
import type { Socket } from "node:net";

/**
 * Ends the owner's processes if the runner dies, even by SIGKILL. A shell waits on a pipe that only the runner holds,
 * and becomes `ralph sweep` if the pipe closes unannounced. It is an orphan, since Claude Code ends a hook together with
 * all of its descendants. Returns the function that dismisses it.
 */
export function startWatchdog(ralph: string[], ownerMark: string, runFolder: string): () => void {
  const script = '{ read -r dismissed <&3 || exec "$@" 3<&-; } &';
  const watchdog = spawn("/bin/sh", ["-c", script, "ralph-watchdog", ...ralph, "sweep", ownerMark, runFolder], {
    cwd: "/",
    detached: true,
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const pipe = watchdog.stdio[3] as Socket;
  // A watchdog that someone killed needs no dismissal.
  pipe.on("error", () => {});
  pipe.unref();
  watchdog.unref();
  return () => pipe.end("dismissed\n");
}
