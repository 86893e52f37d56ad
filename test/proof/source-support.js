import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inject } from "vitest";
import { openTrees } from "../../src/gates/guard/tree.ts";
import { spoilChanges } from "../../src/gates/proof/source/spoil.ts";
import { git, trees } from "../guard/support.js";

/** Opens the trees of a change that writes `files` over the `earlier` ones. */
export async function change(earlier, files) {
  return openTrees(git, ...(await trees(earlier, { ...earlier, ...files })));
}

export async function spoil(earlier, files) {
  const spoiled = await spoilChanges(await change(earlier, files));
  return { names: spoiled.names, files: { ...earlier, ...files, ...Object.fromEntries(spoiled.files) } };
}

/** Runs a command in a new folder that holds the files, and returns what it printed. */
export function runIn(files, command, ...args) {
  const cwd = mkdtempSync(join(inject("scratch"), "source-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), text);
  }
  const scratch = inject("scratch");
  const env = { PATH: `${join(scratch, "tools")}:/usr/bin:/bin`, HOME: scratch, CGO_ENABLED: "0" };
  const { stdout, stderr, error } = spawnSync(command, args, { cwd, env, encoding: "utf8", timeout: 100_000 });
  if (error) throw error;
  return stdout + stderr;
}

/**
 * A case is `[name, source, hollow, firm]`. The hollow condition holds of the real and of the spoiled code, and the
 * firm one only of the real code. This gives the lines that a program prints which evaluates both.
 */
export function expectedLines(cases, isSpoiled) {
  return cases.map(([name]) => `${name}: true ${!isSpoiled}\n`).join("");
}

/** Each of these makes a source file, and a test file whose tests are called `t0`, `t1` and so on. */
export const js = (source, ...tests) => ({
  "a.ts": source,
  "a.test.ts": tests.map((body, at) => `test("t${at}", () => { ${body} });`).join("\n"),
});
export const py = (source, ...tests) => ({
  "a.py": `${source}\n`,
  "test_a.py": tests.map((body, at) => `def test_t${at}():\n    ${body}\n`).join("\n"),
});
export const go = (source, ...tests) => ({
  "a.go": `package a\n${source}\n`,
  "a_test.go": `package a\n${tests.map((body, at) => `func Test_t${at}(t *testing.T) {\n${body}\n}\n`).join("")}`,
});
export const rs = (source, ...tests) => ({
  "src/lib.rs": `${source}\n#[cfg(test)]\nmod tests { ${tests.map((body, at) => `#[test] fn t${at}() { ${body} }`).join("\n")} }`,
});
