import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Session } from "../plugin/support.js";
import { expect, taskList, test } from "../support/test.js";
import { DONE, withNamedAgent } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const onLinux = test.runIf(process.platform === "linux");

onLinux("without bubblewrap the run goes on, and the banner names the package", async ({ project }) => {
  const run = await withNamedAgent(project(ONE_TASK), `work; ${DONE}`).ralph("run", "--allow-write", "../out");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Sandbox +not confined: bubblewrap is not installed.*apt-get install bubblewrap/);
});

onLinux("where bubblewrap cannot start the run goes on, and the banner quotes it", async ({ project }) => {
  const p = withNamedAgent(project(ONE_TASK), `work; ${DONE}`);
  writeFileSync(join(p.bin, "bwrap"), "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1", { mode: 0o755 });
  const run = await p.ralph("run");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/not confined: .*bwrap: No permissions.*user namespaces/);
});

test("a session of Claude Code says that it is not confined, and takes --no-sandbox", async ({ project }) => {
  const told = async (command) => (await new Session(project(ONE_TASK)).type(command)).told;
  expect(await told("/ralph-loop")).toMatch(/Sandbox +not confined: Ralph did not start this session/);
  expect(await told("/ralph-loop --no-sandbox")).toMatch(/Sandbox +off/);
});

test("--no-sandbox is accepted where it changes nothing", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--no-sandbox", "--allow-write", "missing", "--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--no-sandbox", "--max-iterations", "2")).toExit(0);
});

test("--allow-write is refused for a command that nothing confines, and for a path that is not there", async ({
  project,
}) => {
  const p = withNamedAgent(project(ONE_TASK).agent("claim"), DONE);
  expect((await p.run("--allow-write", "../out")).stderr).toContain("does nothing without --sandbox");
  expect((await p.ralph("run", "--allow-write", "~/missing")).stderr).toContain("does not exist");
  expect(p.calls()).toBe(0);
});
