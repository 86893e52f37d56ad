#!/usr/bin/env node
import { CommanderError } from "commander";
import { MachineError, UsageError } from "../core/errors.ts";
import { EXIT_CODES } from "../core/events.ts";
import { inert } from "../core/text.ts";
import { program } from "./program.ts";

const EXIT_USAGE = 64;
const EXIT_BUG = 70;

function report(error: unknown): number {
  const say = (text: string): void => void process.stderr.write(`${inert(text)}\n`);
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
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

// A closed pipe or terminal must not crash a run half-way through a step.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
// The watchdog then ends whatever was running.
process.on("uncaughtException", (error) => process.exit(report(error)));

try {
  await program((code) => {
    process.exitCode = code;
  }).parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
