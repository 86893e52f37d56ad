import { cpSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { RALPH } from "../support/sandpit.js";
import { expect, test } from "../support/test.js";

test("a run saves its bytecode beside the program, uses it next time, and replaces one that V8 refuses", ({
  project,
}) => {
  const p = project({ "PROMPT.md": "Go.\n" }).agent("sleep 0.5; echo $CALL > call; promise");
  const dist = join(p.base, "dist");
  cpSync(dirname(RALPH), dist, { recursive: true, filter: (path) => !path.endsWith(".cache") });
  writeFileSync(join(p.base, "package.json"), '{ "type": "module" }');
  const run = () => {
    p.sh(`node '${dist}/ralph.js' run --agent-cmd agent --proof off --check true`);
    const caches = readdirSync(dist).filter((name) => name.endsWith(".cache"));
    expect(caches).toHaveLength(1);
    const path = join(dist, caches[0]);
    return { path, savedAt: statSync(path).mtimeMs, size: statSync(path).size };
  };

  const first = run();
  expect(run()).toEqual(first);
  writeFileSync(first.path, "No bytecode.");
  expect(run().size).toBeGreaterThan(100_000);
  expect(p.read("call")).toBe("3\n");
});
