import { isatty } from "node:tty";

/**
 * Node cannot see `nohup`, because it resets the signals that it inherits. What `nohup` leaves is a process with no
 * terminal among its standard streams. A hook of Claude Code has none either, and still ends with that session.
 */
const outlivesTerminal = ![0, 1, 2].some(isatty) && process.argv[2] !== "hook";

export function ignoreHangupUnderNohup(): void {
  if (outlivesTerminal) process.on("SIGHUP", () => {});
}

/** These signals ask a command to stop. */
export const STOP_SIGNALS = (["SIGINT", "SIGTERM", "SIGHUP"] as const).filter(
  (signal) => signal !== "SIGHUP" || !outlivesTerminal,
);
