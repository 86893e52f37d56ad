import { CommanderError } from "commander";
import { EXIT_USAGE, exitWith } from "./exit.ts";
import { program } from "./program.ts";
import { refuseMissingCommand } from "./slips.ts";

export function anyCommand(): Promise<void> {
  return exitWith(async () => {
    let exitCode = 0;
    try {
      const ralph = program((code) => {
        exitCode = code;
      });
      refuseMissingCommand(ralph, process.argv.slice(2));
      await ralph.parseAsync();
      return exitCode;
    } catch (error) {
      if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
      throw error;
    }
  });
}
