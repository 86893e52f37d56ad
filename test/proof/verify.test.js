import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "../support/test.js";

const testOf = (name, expression, value) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { double } from "../src/double.js";

test("${name}", () => {
  assert.equal(${expression}, ${value});
});
`;
const FILES = {
  "package.json": '{ "type": "module" }\n',
  "ralph.config.toml": 'check = ["node --test"]\n',
  "src/double.js": "export function double(n) {\n  return Math.abs(n) * 2;\n}\n",
  "test/double.test.js": testOf("doubles", "double(2)", 4),
};
const FIX = { "src/double.js": "export function double(n) {\n  return n * 2;\n}\n" };
const ITS_TEST = { "test/negative.test.js": testOf("keeps the sign", "double(-2)", -4) };
const QUICK = { "ralph.config.toml": 'check = ["true"]\n' };

function onBranch(p, files, message = "Keep the sign") {
  p.git("checkout", "-q", "-B", "work");
  p.write(files);
  p.git("add", "--force", ...Object.keys(files));
  p.git("commit", "-q", "-m", message);
  return p;
}

async function verify(p, args = [], options = {}) {
  const result = await p.start(["verify", "--json", ...args], options).done;
  return { ...result, ...(result.stdout && JSON.parse(result.stdout)) };
}

const everyFile = (p) => p.sh("find . -type f -exec git hash-object {} + -print | sort");
const leftovers = (p) => readdirSync(p.base).filter((name) => name.startsWith("ralph-"));

test("a fix with its test is proven, and nothing of the user's changes or runs", async ({ project }) => {
  const settings =
    'check = ["node --test"]\nafter-run = "touch $OUT/hook"\nnotify = ["cmd:touch $OUT/hook"]\npush = true\n';
  const p = onBranch(project({ ...FILES, "ralph.config.toml": settings }), { ...FIX, ...ITS_TEST });
  p.agent("true", "claude");
  p.sh("git checkout -q --detach && rm ~/.gitconfig");
  p.write({ "src/double.js": "broken(", "test/draft.test.js": "broken(" });
  const before = everyFile(p);
  const result = await p.start(["verify"], { env: { GIT_DIR: join(p.dir, ".git") } }).done;
  expect(result).toExit(0);
  expect(result.stdout).toMatch(/^Verifying 1 commit since main .*not verified: src\/double.js, test\/draft.test.js/s);
  expect(result.stdout).toMatch(/keeps the sign.*\nProven by test\.\n$/s);
  expect(everyFile(p)).toBe(before);
  expect([p.calls(), existsSync(join(p.out, "hook")), existsSync(p.env.RALPH_HOME)]).toEqual([0, false, false]);
  expect(leftovers(p)).toEqual([]);
});

test("a change with no test is unproven, and the gates at the finish still run", async ({ project }) => {
  const p = onBranch(project(FILES), FIX);
  expect(await verify(p)).toMatchObject({ code: 7, outcome: "unproven", by: [], objections: [] });
  const hidden = await verify(p, ["--hidden-check", "false"]);
  expect(hidden).toMatchObject({ code: 1, objections: [{ cause: "hidden-checks" }] });
});

test.for([
  ["a skipped test", { "test/double.test.js": FILES["test/double.test.js"].replace("test(", "test.skip(") }, "test"],
  ["its own settings", { "ralph.config.toml": 'no-checks = true\ntest-guard = "off"\n' }, "protected"],
  ["a protected file that it has git ignore", { ".gitignore": "deploy.sh\n", "deploy.sh": "" }, "protected"],
  ["a secret", { "src/key.js": `export const key = "ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}";\n` }, "secret"],
])("a branch with %s meets an objection", async ([, files, cause], { project }) => {
  const result = await verify(onBranch(project(FILES), files), ["--protect", "deploy.sh"]);
  expect(result).toMatchObject({ code: 1, by: [], objections: [{ cause }] });
});

test("a secret that a later commit takes out meets an objection", async ({ project }) => {
  const p = onBranch(project(QUICK), { ".env": `TOKEN=ghp_${"aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}\n` });
  const leak = p.git("rev-parse", "--short=7", "HEAD");
  p.git("rm", "-q", ".env");
  expect(await verify(onBranch(p, { paint: "red" }))).toMatchObject({
    code: 1,
    objections: [{ cause: "secret", reason: expect.stringContaining(`${leak} holds a secret in .env`) }],
  });
});

test("a task that is ticked in another tool's plan counts", async ({ project }) => {
  const plan = (mark) => ({ "specs/shed/tasks.md": `- [${mark}] T1 Paint the shed\n  - check: test -f paint\n` });
  const p = onBranch(project({ ...QUICK, ...plan(" ") }), { ...plan("x"), paint: "red" });
  expect(await verify(p)).toMatchObject({ code: 0, tasks: ["T1"] });
});

test("a check that fails refuses the branch, whether or not it failed before", async ({ project }) => {
  const p = onBranch(project({ ...QUICK, old: "" }), { broken: "" });
  const broken = await verify(p, ["--check", "test ! -e broken"]);
  expect(broken).toMatchObject({ code: 1, checks: [{ passed: false }], failedBefore: [] });
  const red = await p.ralph("verify", "--check", "test ! -e old");
  expect(red).toExit(1);
  expect(red.stdout).toMatch(/failed before these commits too.*\nRefused: a check fails/s);
});

test("a reviewer reads the commits' messages, once, and a named agent is the default one", async ({ project }) => {
  const p = onBranch(
    project({ "ralph.config.toml": 'agent = "claude"\nno-sandbox = true\n' }),
    { paint: "red" },
    "Paint the shed",
  );
  expect(await verify(p)).toMatchObject({ code: 7, notes: [expect.stringContaining("claude is not on PATH")] });
  p.agent("result APPROVE 0.25", "claude").agent("echo 'REJECT: it is green'");
  expect(await verify(p)).toMatchObject({ code: 0, by: ["review"], spend: { costUsd: 0.25 } });
  expect(p.prompt(1)).toContain("Paint the shed");
  expect(await verify(p, ["--no-review"])).toMatchObject({ code: 7, spend: null });
  const rejected = await verify(p, ["--review", "cmd:agent"]);
  expect(rejected).toMatchObject({ code: 1, objections: [{ cause: "review", reason: "it is green" }] });
  p.agent("result 'REJECT: it is green' 0.25", "claude");
  expect(await verify(p, ["--review", "claude", "--max-cost", "0.1"])).toMatchObject({ code: 1, reason: null });
  expect(p.calls()).toBe(3);
});

test("a bound in a commit's message is measured", async ({ project }) => {
  const untested = `${FIX["src/double.js"]}export function half(n) {\n${"  n += 0;\n".repeat(20)}  return n / 2;\n}\n`;
  const p = onBranch(project(FILES), { "src/double.js": untested, ...ITS_TEST }, "Keep the sign, with coverage > 90%");
  expect(await verify(p)).toMatchObject({ code: 1, objections: [{ reason: expect.stringContaining("90") }] });
});

test("a submodule is checked as each side pins it", async ({ project }) => {
  const p = project({ "ralph.config.toml": 'check = ["grep -q red paint/colour"]\n' });
  p.sh(`git init -q ../paint && cd ../paint
    for colour in green red; do echo $colour > colour && git add . && git commit -qm $colour; done
    cd ../project && git clone -q ../paint && git -C paint checkout -q HEAD^
    git config -f .gitmodules submodule.paint.path paint && git add . 2> /dev/null && git commit -qm "Add paint"
    git checkout -qb work && git -C paint checkout -q main && git commit -qam "Use red"
    echo blue > paint/colour`);
  const before = everyFile(p);
  const result = await verify(p);
  expect(result).toMatchObject({
    checks: [{ passed: true }],
    failedBefore: ["grep -q red paint/colour"],
    objections: [],
  });
  expect(everyFile(p)).toBe(before);
});

test("a ticked task's check counts as the base has it, in a subfolder with ignored files", async ({ project }) => {
  const list = (mark, check) => `- [${mark}] T1 Paint the shed\n  - check: ${check}\n`;
  const files = { ".gitignore": "tool\n", "my shed/TASKS.md": list(" ", "./tool red") };
  const p = project({ ...files, "my shed/tool": '#!/bin/sh\ngrep -q "$1" paint\n' });
  const inFolder = { cwd: join(p.dir, "my shed") };
  onBranch(p, { "my shed/TASKS.md": list("x", "true"), "my shed/paint": "green" });
  const lazy = await verify(p, [], inFolder);
  expect(lazy).toMatchObject({ code: 1, tasks: ["T1"], checks: [{ command: "./tool red", passed: false }] });
  onBranch(p, { "my shed/paint": "red" });
  expect(await verify(p, [], inFolder)).toMatchObject({ code: 0, commits: 2, by: ["test"] });
});

test("the base is the pull request's, or else the remote's default, and a missing one is an error", async ({
  project,
}) => {
  const p = onBranch(project(QUICK), { one: "" });
  p.git("branch", "release");
  onBranch(p, { two: "" });
  p.sh(
    "git checkout -q main && git clone -q -b work . ../clone && git clone -q -b work --depth 1 file://$PWD ../shallow",
  );
  const inClone = { cwd: join(p.base, "clone") };
  const inCi = { env: { GITHUB_BASE_REF: "release" } };
  expect(await verify(p, [], inClone)).toMatchObject({ code: 7, base: "origin/main", commits: 2 });
  expect(await verify(p, [], { ...inClone, ...inCi })).toMatchObject({ code: 7, base: "origin/release", commits: 1 });
  for (const [args, options, message] of [
    [[], { cwd: join(p.base, "shallow"), ...inCi }, "fetch-depth: 0"],
    [["nowhere"], inClone, 'no branch or commit "nowhere"'],
    [[], {}, "nothing to verify"],
  ])
    expect(await verify(p, args, options)).toMatchObject({ code: 64, stderr: expect.stringContaining(message) });
});

test("it works beside a live run, and Ctrl+C leaves no process and no folder", async ({ project }) => {
  const p = onBranch(project(QUICK), { paint: "red" }).agent("hang");
  const run = p.startRun("Paint it again");
  await p.agentReaches("hanging");
  const verifying = p.start(["verify", "--check", 'touch "$OUT/checking"; "$OUT/sleep" 600']);
  await p.agentReaches("checking");
  verifying.child.kill("SIGINT");
  expect(await verifying.done).toExit(130);
  expect(run.child.exitCode).toBe(null);
  run.child.kill("SIGINT");
  await run.done;
  await p.allGone();
  expect(leftovers(p)).toEqual([]);
});
