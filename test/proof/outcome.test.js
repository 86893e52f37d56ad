import { expect, test } from "vitest";
import { outcomeOf } from "../../src/gates/checks/outcome.ts";

const RED = { passed: false, timedOut: false, excerpt: "", tests: { passed: [], failed: [] } };
const counts = (passed, failed, skipped = 0) => ({ counts: { passed, failed, skipped } });

test.for([
  ["test -f done.txt", {}, "failed"],
  ["test -f done.txt", { passed: true }, "passed"],
  ["sleep 9", { timedOut: true }, "timed-out"],
  ["pytset", { excerpt: "/bin/sh: 1: pytset: not found" }, "cannot-run"],
  ["pytset", { excerpt: "/bin/sh: pytset: command not found" }, "cannot-run"],
  ["./build.sh", { excerpt: "/bin/sh: 1: ./build.sh: not found" }, "failed"],
  ["echo (", { excerpt: "/bin/sh: 1: Syntax error: end of file unexpected" }, "cannot-run"],
  ["node --tset", { excerpt: "/usr/bin/node: bad option: --tset" }, "cannot-run"],
  ["grep --quite a b", { excerpt: "grep: unrecognized option '--quite'" }, "cannot-run"],
  ["pytest --covr", { excerpt: "pytest: error: unrecognized arguments: --covr" }, "cannot-run"],
  ["python3 -m pytest", { excerpt: "/usr/bin/python3: No module named pytest" }, "cannot-run"],
  ["npx vitest --rnu", { excerpt: "CACError: Unknown option `--rnu`" }, "cannot-run"],
  ["go test -rnu A", { excerpt: "flag provided but not defined: -rnu" }, "cannot-run"],
  ["cargo test --al", { excerpt: "error: unexpected argument '--al' found" }, "cannot-run"],
  ["node cli.js --json", { excerpt: "error: unknown option '--json'" }, "failed"],
  ["npm test", { excerpt: "Error: unknown option --json", ...counts(1, 1) }, "failed"],
  ["node --test", { passed: true, ...counts(0, 0) }, "no-tests"],
  ["node --test --test-name-pattern x", { passed: true, ...counts(0, 0, 4) }, "no-tests"],
  ["node --test a.test.js", { excerpt: "Could not find '/p/a.test.js'" }, "no-tests"],
  ["pytest", counts(0, 0), "no-tests"],
  ["pytest", { ...counts(0, 0), tests: { passed: [], failed: [], unloaded: ["test_a.py"] } }, "failed"],
])("`%s` with %j: %s", ([command, result, kind]) => {
  expect(outcomeOf({ ...RED, command, ...result }).kind).toBe(kind);
});
