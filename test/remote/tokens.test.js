import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";

const look = (who) => `echo "${who}:$(env | grep -E '^[A-Z_]*(TOKEN|API_KEY)=' | cut -d= -f1)" >> "$OUT/seen"`;
const seen = (p) => [...new Set(p.noted("seen").split("\n"))].sort();

test.for([
  ["GitHub", "GITHUB_TOKEN"],
  ["Linear", "LINEAR_API_KEY"],
])("%s's token reaches git push, and nothing else that the run starts", async ([name, variable], { tracked }) => {
  const { sandpit: p, run } = await tracked(name, ["Sand"]);
  addRemote(p);
  p.agent(`${look("agent")}; work; claim`);
  for (const hook of ["pre-commit", "pre-push"]) p.write({ [`.git/hooks/${hook}`]: `#!/bin/sh\n${look(hook)}` });
  const commands = ["after-run", "before-iteration", "check", "hidden-check", "setup"];
  const flags = commands.flatMap((flag) => [`--${flag}`, look(flag)]);
  const others = ["--review", `cmd:${look("review")}; echo APPROVE`, "--notify", `cmd:${look("notify")}`];
  const result = await run("--parallel", "2", "--push", ...flags, ...others);
  expect(result).toExit(0);
  expect(result.stdout).toContain(`${variable} is for Ralph alone`);
  const without = [...commands, "agent", "notify", "pre-commit", "review"].map((who) => `${who}:`);
  expect(seen(p)).toEqual([...without, `pre-push:${variable}`].sort());
});

test.for([
  ["GitHub", "GITHUB_TOKEN"],
  ["Linear", "LINEAR_API_KEY"],
])("with a token of its own for %s, Ralph hands %s on", async ([name, variable], { tracked }) => {
  const { sandpit: p, run } = await tracked(name, ["Sand"]);
  Object.assign(p.env, { [`RALPH_${variable}`]: p.env[variable], [variable]: "another-dummy-token" });
  expect(await run("--check", look("check"))).toExit(0);
  expect(seen(p)).toEqual([`check:${variable}`]);
});

test("no other name gives the tracker's token away, and nor does --pass-env", async ({ tracked }) => {
  const { sandpit: p, run } = await tracked("GitHub", ["Sand"]);
  Object.assign(p.env, {
    GH_TOKEN: "a-second-dummy-token",
    NPM_TOKEN: p.env.GITHUB_TOKEN,
    RALPH_LINEAR_API_KEY: "unused",
  });
  p.agent(`${look("agent")}; work; claim`);
  expect(await run("--check", look("check"), "--pass-env", "GITHUB_TOKEN")).toExit(0);
  expect(seen(p)).toEqual(["agent:", "check:"]);
});

test.for([
  ["run", [], "GITHUB_TOKEN"],
  ["run", ["--pr", "--repo", "acme/shed"], ""],
  ["doctor", ["--pr", "--repo", "acme/shed"], ""],
])("with a task file, the checks of %s %j get %j", async ([command, flags, variable], { tracked }) => {
  const { sandpit: p } = await tracked("GitHub", [], { "TASKS.md": taskList(1) });
  addRemote(p);
  expect(await p.ralph(command, "--agent-cmd", "agent", "--check", look("check"), ...flags)).toExit(0);
  expect(seen(p)).toEqual([`check:${variable}`]);
});
