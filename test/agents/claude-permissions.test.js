import { expect, test } from "vitest";
import { grantedRules, permissionArguments } from "../../src/agents/claude/permissions.ts";

const ALWAYS = ["Bash(git:*)", "Bash(echo:*)"];

// test/real/permissions.test.js shows that the CLI reads such rules as meant.
test.for([
  ["./check.sh --all", ["./check.sh --all:*"]],
  ["A=1 a 'b; c' && d \"e | f\"", ["A=1 a 'b; c':*", 'd "e | f":*']],
  ["a > log 2>&1; b &> log", ["a:*", "b:*"]],
  ["sh < script", ["sh < script:*"]],
  ["a | sh || b", ["a:*", "sh", "b:*"]],
  ["a |\n  sh", ["a:*", "sh"]],
  ["a | b *", ["a:*", "b *:*"]],
  ["if ! a; then b; fi", ["a:*", "b:*"]],
  ["case a in sh) b;; *) c;; esac", ["b:*", "c:*"]],
  ["a <<END\nsh\nEND\nb", ["a <<END\nsh\nEND:*", "b:*"]],
  ["a | (sh)", ["a | \\(sh\\)", "a:*", "sh"]],
  ["a | while b; do sh; done", ["a:*", "b", "sh"]],
  ["time a > 'my log'", ["time a:*"]],
  ["a 'b; sh", ["a 'b; sh:*"]],
  ["a # not; sh", ["a # not; sh:*"]],
  ["a <<END\nsh\nEND", ["a <<END\nsh\nEND:*"]],
  ["a $(b; c) sh", ["a $\\(b; c\\) sh", "a $\\(b; c\\) sh:*"]],
  ["(cd a && b)", ["\\(cd a && b\\)", "cd a:*", "b:*"]],
])("the rules for the check %j", ([check, rules]) => {
  const granted = grantedRules({ permissions: "standard", allow: [] }, { tools: [], checks: [check] });
  expect(granted).toEqual([...ALWAYS, ...rules.map((rule) => `Bash(${rule})`)]);
});

test("a command in --allow becomes a rule, and a rule passes through", () => {
  const choices = { permissions: "standard", allow: ["docker", "R", "WebFetch", "Bash(a:*),Read", "mcp__db"] };
  const granted = grantedRules(choices, { tools: ["npm"], checks: [] });
  expect(granted).toEqual([...ALWAYS, "Bash(npm:*)", "Bash(docker:*)", "Bash(R:*)"]);
  expect(permissionArguments(choices, granted).slice(-4)).toEqual(["--allowedTools", ...choices.allow.slice(2)]);
});
