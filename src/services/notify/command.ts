import { duration, oneLine } from "../../core/text.ts";
import type { ProgramOptions } from "../../system/process/program.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";

export interface CommandFailure {
  /** This says how the command failed, in words that follow "it", as in "it failed with exit 1". */
  how: string;
  isCancelled: boolean;
  lastLine: string;
}

/** Runs a hook or a notification's command, with the event on stdin as a line of JSON. Resolves to null on success. */
export async function runWithEvent(
  supervisor: Supervisor,
  { command, event }: { command: string; event: object },
  bounds: ProgramOptions,
): Promise<CommandFailure | null> {
  let lastLine = "";
  const onLine = (line: string): void => {
    if (line.trim()) lastLine = line;
  };
  const program = { argv: ["/bin/sh", "-c", command], stdin: `${JSON.stringify(event)}\n`, onLine };
  const { code, stopped } = await supervisor.start(program, bounds).exit;
  if (code === 0 && !stopped) return null;
  const failed = code === null ? "was killed" : `failed with exit ${code}`;
  const how =
    stopped === "timeout" ? `timed out after ${duration(bounds.timeoutMs)}` : stopped ? "was cut short" : failed;
  return { how, isCancelled: stopped === "cancel", lastLine: oneLine(lastLine, 200) };
}
