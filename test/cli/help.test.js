import { COMMANDS } from "../../src/app/cli/commands.ts";
import { program } from "../../src/app/cli/program.ts";
import { parse, ralphCommandsIn, wordsOf } from "../support/parse.js";
import { expect, test } from "../support/test.js";

const ralph = program(() => {});
const NAMES = ralph
  .createHelp()
  .visibleCommands(ralph)
  .map((command) => command.name())
  .filter((name) => name !== "help");

test("there are examples for each command that the help lists, and for no other", () => {
  const withExamples = Object.values(COMMANDS).flatMap((specs) => specs.filter(({ examples }) => examples));
  expect(withExamples.map(({ usage }) => usage.split(" ")[0])).toEqual(NAMES);
});

test.for(["ralph", ...NAMES])("the help of %s ends in examples of it that parse", async (name, { project }) => {
  const help = await project({}, { git: false }).ralph(...(name === "ralph" ? [] : [name]), "--help");
  expect(help).toExit(0);
  const lines = help.stdout.split("\nExamples:\n")[1].trimEnd().split("\n");
  for (const line of lines) {
    const [command] = ralphCommandsIn(line.trim());
    const args = wordsOf(command).slice(1);
    if (name !== "ralph") expect(args[0]).toBe(name);
    expect(() => parse(args), line).not.toThrow();
    expect(line.length, line).toBeLessThanOrEqual(80);
  }
});

test.for([
  ["ralph rn", /unknown command/],
  ["ralph status --folow", /unknown option/],
  ["ralph pause now", /too many arguments/],
  ["ralph run --max-time soon", /--max-time cannot be/],
])("an example such as `%s` would not parse", ([command, cause]) => {
  expect(() => parse(wordsOf(command).slice(1))).toThrow(cause);
});
