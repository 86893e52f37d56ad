import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { clearScratch } from "./scratch.ts";
import { listProcesses, startOf } from "./table.ts";

const POLL_MS = 20;
export const TERM_GRACE_MS = 1000;
const KILL_TIMEOUT_MS = 2000;

/** Tracks the processes that carry a mark, those in their groups or the leader's, and all of their descendants. */
export class ProcessTree {
  readonly #mark: string;
  readonly #leader: number | undefined;
  /** Nothing older than the leader can be a member. */
  readonly #start: number;
  readonly #list: typeof listProcesses;
  readonly #known = new Set<string>();

  /** `mark` is a command's mark, or an owner's for all of its commands. */
  constructor(mark: string, leader?: number, list = listProcesses) {
    this.#list = list;
    this.#mark = mark;
    this.#leader = leader;
    this.#start = leader === undefined ? 0 : startOf(leader);
  }

  /** Lists the pids of the living members. A process that was seen once stays a member after its parent is gone. */
  members(): number[] {
    const table = this.#list(this.#start).filter(({ pid }) => pid !== process.pid);
    // A command starts in its own session, which no other process can join, so its groups hold no unrelated process.
    const marked = table.filter((entry) => entry.marks().some((mark) => mark.startsWith(this.#mark)));
    const groups = new Set([this.#leader, ...marked.map(({ group }) => group)]);
    const found = table.filter(({ pid, group, started }) => groups.has(group) || this.#known.has(`${pid} ${started}`));
    // Parents come first, so that each gets the signal before it sees a child die.
    const members = new Set(found.filter(({ parent }) => !found.some(({ pid }) => pid === parent)));
    for (const member of members) {
      this.#known.add(`${member.pid} ${member.started}`);
      for (const entry of table) if (entry.parent === member.pid) members.add(entry);
    }
    return [...members].map(({ pid }) => pid);
  }

  /** Sends SIGTERM, and then SIGKILL to what is left after a grace period, or as soon as `hurry` fires. */
  async end(hurry?: AbortSignal): Promise<void> {
    let killAt: number | undefined;
    const asked = new Set<number>();
    for (let left = this.members(); left.length > 0; left = this.members()) {
      killAt ??= performance.now() + TERM_GRACE_MS;
      const late = performance.now() - killAt;
      for (const pid of left) {
        if (late > 0 || hurry?.aborted) signal(pid, "SIGKILL");
        else if (!asked.has(pid)) signal(pid, "SIGTERM");
        asked.add(pid);
      }
      // What outlasts SIGKILL is stuck in the kernel or is another user's: waiting will not help.
      if (late > KILL_TIMEOUT_MS) return;
      await sleep(POLL_MS);
    }
  }
}

export function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "ESRCH" && code !== "EPERM") throw error;
  }
}

/** Ends every process that carries an owner's mark, and removes the owner's temporary files. */
export async function endProcesses(mark: string, hurry?: AbortSignal): Promise<void> {
  await new ProcessTree(mark).end(hurry);
  clearScratch(mark);
}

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
