import { appendFileSync } from "node:fs";
import { MachineError, UsageError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/events.ts";
import { inert } from "../../core/text.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";

export const EXIT_USAGE = 64;
export const EXIT_BUG = 70;
export const EXIT_TERMINATED = 143;

let errorLog: string | undefined;

/** Nobody reads the stderr of a detached run, so an error that ends it is kept in a file. */
export function copyErrorsTo(file: string): void {
  errorLog = file;
}

/** Runs a command, reports any error, and sets the process's exit code. */
export async function exitWith(command: () => Promise<number>): Promise<void> {
  // A closed pipe or terminal must not crash a run half-way through a step.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // After a crash, the watchdog ends whatever was running.
  process.on("uncaughtException", (error) => process.exit(report(error)));
  process.exitCode = await command().catch(report);
}

function report(error: unknown): number {
  const say = (text: string): void => {
    process.stderr.write(`${inert(text)}\n`);
    ignoringErrors(() => errorLog && appendFileSync(errorLog, `${inert(text)}\n`));
  };
  if (error instanceof UsageError) {
    say(`error: ${error.message}\n${error.fix}`);
    return EXIT_USAGE;
  }
  const cause = MachineError.describe(error);
  if (cause !== null) {
    say(`error: ${cause}`);
    return EXIT_CODES.blocked;
  }
  say(
    `This is a bug in Ralph. Please report it. A run that was going can be resumed.\n${(error as Error)?.stack ?? error}`,
  );
  return EXIT_BUG;
}
