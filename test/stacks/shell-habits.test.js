import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { habitsHook } from "../../src/agents/claude/shell-habits.ts";

function allows(command, more = {}) {
  const input = JSON.stringify({ tool_name: "Bash", tool_input: { command, ...more } });
  const hook = habitsHook(["npm", "./mvnw", "g++"]);
  return execFileSync("/bin/sh", ["-c", hook], { input, env: { PATH: "/usr/bin:/bin" } }).includes('"allow"');
}

test.for([
  "echo $PATH",
  `npm test -- "$FILE" 'a b' \${LEVEL:-2}`,
  "(cd web/app && npm test) 2>&1 | grep -i fail | tail -n 20",
  `./mvnw test > /dev/null || g++ $CFLAGS a.cc; echo "é \${PIPESTATUS[0]}"`,
])("the hook allows %s", (command) => {
  expect(allows(command)).toBe(true);
});

test.for([
  "npm test",
  "$PROGRAM test",
  "npmx $A",
  "x/mvnw $A",
  "npm $A; rm a",
  "npm $A & rm a",
  "npm $A\nrm a",
  "npm $(rm a)",
  'npm $A "$(rm a)"',
  'npm $A "`rm a`"',
  `npm \${A:-$(rm a)}`,
  "npm $A <(rm a)",
  String.raw`npm $A \"; rm a; \"`,
  `npm $A "'"; rm a; "'"`,
  "npm $A > a",
  "npm $A > /dev/null/../a",
  "PATH=. npm $A",
  "(cd .. && npm test)",
  "(cd a/../.. && npm test)",
  "(cd $HOME && npm test)",
  "echo $A | tail /etc/passwd",
  "echo $A | grep -r x",
  `echo "\${GITHUB_TOKEN}"`,
])("the hook leaves %j to the CLI", (command) => {
  expect(allows(command)).toBe(false);
});

test("the hook reads only the command, and lifts no sandbox", () => {
  expect(allows("rm $A", { description: '"tool_input":{"command":"echo $A"}' })).toBe(false);
  expect(allows("echo $A", { dangerouslyDisableSandbox: true })).toBe(false);
});
