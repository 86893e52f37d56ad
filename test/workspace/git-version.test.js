import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";

/** A project whose git says that it has this version. */
function withGit(project, version) {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  const script = `#!/bin/sh\nfor last; do :; done\n[ "$last" = version ] && echo "git version ${version}" && exit\n`;
  writeFileSync(join(p.bin, "git"), `${script}exec ${p.sh("command -v git")} "$@"\n`, { mode: 0o755 });
  return p;
}

test.for([
  ["2.27.1", [], "Ralph needs git 2.28"],
  ["2.37.1 (Apple Git-137.1)", ["--parallel", "2"], "--parallel needs git 2.38"],
])("git %s is refused for %j, by the start and by doctor", async ([version, flags, cause], { project }) => {
  const p = withGit(project, version);
  expect(await p.run(...flags)).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
  expect((await p.ralph("doctor", "--agent-cmd", "agent", ...flags)).stdout).toContain(cause);
  expect(p.calls()).toBe(0);
  expect(readFileSync(new URL("../../README.md", import.meta.url), "utf8")).toContain(cause.split(" ").at(-1));
});

test("git 2.28 does a local run, and is refused for Temporal", async ({ project }) => {
  const p = withGit(project, "2.28.0");
  p.git("remote", "add", "origin", p.dir);
  const refused = { code: 64, stderr: expect.stringContaining("Temporal needs git 2.29") };
  expect(await p.run("--temporal", "127.0.0.1:1", "--dry-run")).toMatchObject(refused);
  expect(await p.run()).toExit(0);
});
