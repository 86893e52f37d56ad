import { describe, expect, test } from "vitest";
import { looksLikeTest } from "../../src/gates/guard/paths.ts";
import { inspectEdits, NODE, reasons, variant } from "./support.js";

describe.each([
  ["just test", "justfile", "test *ARGS: unit\r\n\r\nunit:\r\n  @node --test {{ARGS}}\r\n", "node --test"],
  ["just test", "Justfile", "test:\n  echo start\n  zig build test\n", "zig build test"],
  ["task test", "Taskfile.yml", "tasks:\n  test:\n    cmds:\n      - zig build test\n", "zig build test"],
  ["deno task test", "deno.json", '{"tasks":{"test":"deno test -A"}}', "deno test -A"],
  ["composer run-script test", "composer.json", '{"scripts":{"test":["@unit"],"unit":"tester"}}', "tester"],
])("%s in %s", (check, file, text, command) => {
  const project = variant(NODE, { [file]: text }, [check]);

  test.each(["true", "echo ok", `${command} || true`])("may not become %s", async (weaker) => {
    expect(await reasons(project, { [file]: [command, weaker] })).toMatch(/no longer (?:runs|fails)/);
  });

  test("may gain a step", async () => {
    const { objections, settings } = await inspectEdits(project, { [file]: [command, `echo go && ${command}`] });
    expect([objections, settings]).toEqual([[], [file]]);
  });
});

test.each([
  ["Shop.UnitTests/Helpers.cs", true],
  ["app/src/androidTest/java/Cart.kt", true],
  ["CartTest.java", true],
  ["app/Models/Test.php", false],
  ["shop/testing.py", false],
])("by the stacks' rows, %s is a test: %s", (path, isTest) => {
  expect(looksLikeTest(path)).toBe(isTest);
});
