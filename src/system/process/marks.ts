import { randomInt } from "node:crypto";

/**
 * A mark is a number that every descendant of a command inherits, whatever session it moves to and whoever adopts it.
 * It travels in the environment and, on Linux, as the soft limit on file locks: the kernel has not enforced that limit
 * since 2.4, and it survives `env -i` and servers that overwrite their environment with a title.
 */
export const MARKS_VARIABLE = "RALPH_PROCESS_MARKS";

/** Returns the prefix for every mark that one runner gives out. */
export function newOwnerMark(): string {
  return String(randomInt(1e11, 1e12));
}

export function commandMark(ownerMark: string, serial: number): string {
  return ownerMark + String(serial % 1e6).padStart(6, "0");
}

/** Earlier marks stay, so that a run inside a run is ended with it. */
export function markEnvironment(env: NodeJS.ProcessEnv, mark: string): NodeJS.ProcessEnv {
  const inherited = env[MARKS_VARIABLE];
  return { ...env, [MARKS_VARIABLE]: inherited ? `${inherited},${mark}` : mark };
}

/** Returns the arguments for `/bin/sh`, which must lead a new process group. */
export function markCommand(argv: string[], mark: string, platform = process.platform): string[] {
  // The limit is `-w` in dash and `-x` in bash.
  const byLimit = `{ ulimit -S -w ${mark} || ulimit -S -x ${mark}; } 2>/dev/null`;
  return ["-c", `${platform === "linux" ? byLimit : markBySentinel(mark)}; exec "$@"`, "sh", ...argv];
}

/**
 * macOS hides the environment of its own programs, such as `/bin/bash`, from `ps`, but never their arguments. So an idle
 * shell with the mark as an argument joins the command's process group, and marks that whole group. It is an orphan, so
 * that the command does not wait for it. If nobody ends it, it outlives the command by two minutes at most.
 */
function markBySentinel(mark: string): string {
  const idle = 'while kill -0 "$1"; do /bin/sleep 60; done; /bin/sleep 60';
  return `(cd / && exec /bin/sh -c '${idle}' ${MARKS_VARIABLE}=${mark} $$ &) </dev/null >/dev/null 2>&1`;
}

export function isOwnerMark(text: string): boolean {
  return /^[1-9]\d{11}$/.test(text);
}
