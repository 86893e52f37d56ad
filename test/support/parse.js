import { execFileSync } from "node:child_process";
import { invocationOf, program } from "../../src/app/cli/program.ts";
import { parseChoices } from "../../src/engine/settings/choices.ts";

/** The words of one simple command, as a shell parts them. */
export function wordsOf(command) {
  const printed = execFileSync("/bin/sh", ["-fc", `printf '%s\\0' ${command}`], { env: {}, encoding: "utf8" });
  return printed.split("\0").slice(0, -1);
}

/** Each `ralph …` in a line of shell, up to whatever ends a simple command. */
export function ralphCommandsIn(line) {
  return line.match(/(?<=^|[(|&;] *|\w=\S* +)ralph(?= |$)(?:"[^"]*"|'[^']*'|[^"'|&;()<>#])*/g) ?? [];
}

/** Reads the arguments with the real definitions, and throws what they throw. It runs no command. */
export function parse(args) {
  const ralph = program(() => {});
  const silent = { writeOut() {}, writeErr() {} };
  ralph.configureOutput(silent);
  for (const command of ralph.commands) {
    command.configureOutput(silent).action(() => void parseChoices(invocationOf(command).flags, (key) => `--${key}`));
  }
  try {
    ralph.parse(args, { from: "user" });
  } catch (error) {
    // Help and the version end in an exit.
    if (error.exitCode !== 0) throw error;
  }
}
