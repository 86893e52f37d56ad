import { randomInt } from "node:crypto";

/**
 * A mark is a number that every descendant of a command inherits, whatever session it moves to and whoever adopts it.
 * It travels in the environment and, on Linux, as the soft limit on file locks: the kernel has not enforced that limit
 * since 2.4, and it survives `env -i` and servers that overwrite their environment with a title.
 */
export const MARKS_VARIABLE = "RALPH_PROCESS_MARKS";

/** The start of every mark that one runner gives out. */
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

/** Arguments for `/bin/sh`. The limit is `-w` in dash and `-x` in bash. */
export function markCommand(argv: string[], mark: string): string[] {
  return ["-c", `{ ulimit -S -w ${mark} || ulimit -S -x ${mark}; } 2>/dev/null; exec "$@"`, "sh", ...argv];
}

export function isOwnerMark(text: string): boolean {
  return /^[1-9]\d{11}$/.test(text);
}
