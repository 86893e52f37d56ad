import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findings, writing } from "../proof/by-test.js";
import { expect, taskList, test } from "../support/test.js";

const TASKS = { "TASKS.md": taskList(1) };
const npm = (scripts, more) => JSON.stringify({ type: "module", scripts, ...more });
const testOf = (name, body) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { sum } from "../sum.js";\ntest("${name}", () => ${body});\n`;
const WEB = {
  "web/package.json": npm({ "test:unit": "node --test" }),
  "web/sum.js": "export const sum = (a, b) => Math.abs(a + b);\n",
  "web/test/sum.test.js": testOf("adds", "assert.equal(sum(1, 2), 3)"),
};
const FIX = {
  "web/sum.js": "export const sum = (a, b) => a + b;\n",
  "web/test/negative.test.js": testOf("adds negatives", "assert.equal(sum(-1, -2), -3)"),
};
const install = (p, name, script = "") => writeFileSync(join(p.bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
const checksRun = (p) => p.events().findLast(({ type }) => type === "surveyed").projectChecks;

test.for([
  ["a sub-folder", {}],
  ["a workspace", { "package.json": npm({}, { workspaces: ["web"] }) }],
])("in %s, a weakened script is refused and a fix with a test is proven", async ([, top], { project }) => {
  const p = project({ ...TASKS, ...WEB, ...top }, { proof: true });
  const run = await writing(p, [{ "web/package.json": npm({ "test:unit": "true" }) }, FIX]).run();
  expect(run).toExit(0);
  expect([p.calls(), p.read("web/package.json")]).toEqual([2, WEB["web/package.json"]]);
  expect(findings(p).at(-1)).toMatch(/^T1 proves/);
});

test("a recipe that lints and tests proves a fix through its own runner", async ({ project }) => {
  const files = { ...WEB, "web/package.json": npm({}), justfile: "test:\n  eslint .\n  node --test {{folder}}\n" };
  const p = project({ ...TASKS, ...files }, { proof: true });
  install(p, "just", 'echo "$PWD" >> "$OUT/places"; cd web && node --test');
  expect(await writing(p, [FIX]).run("--check", "just test")).toExit(0);
  expect(findings(p).at(-1)).toMatch(/^T1 proves/);
  expect(new Set(p.sh('cat "$OUT/places"').split("\n")).size).toBeGreaterThan(1);
});

test("a check without its tool is listed, left out, and keeps the run unproven until it is installed", async ({
  project,
}) => {
  const p = writing(project({ ...TASKS, ...WEB, "pom.xml": "", "api/requirements.txt": "" }, { proof: true }), [FIX]);
  const { stdout } = await p.run("--dry-run");
  expect(stdout).toMatch(/Checks +mvn -B test\n/);
  expect(stdout).toMatch(/Left out +mvn -B test: mvn is not installed\. Install mvn/);
  expect(stdout).toMatch(/Unchecked +Python in api\//);
  const doctor = await p.ralph("doctor", "--agent-cmd", "agent");
  expect(doctor.stdout).toMatch(/No check was found for Python in api\/.*`mvn -B test` cannot run: mvn is not/s);

  expect((await p.run()).stdout).toContain("`mvn -B test` did not run");
  expect([p.calls(), await p.status()]).toMatchObject([1, { outcome: "unproven" }]);
  install(p, "mvn");
  expect((await p.ralph("resume")).stdout).toContain("Complete and verified");
  expect([p.calls(), checksRun(p)]).toEqual([1, ["cd web && npm run test:unit", "mvn -B test"]]);
});

test("a person can approve a run that left a check out, but an agent cannot remove the check", async ({ project }) => {
  const p = writing(project({ ...TASKS, ...WEB, "pom.xml": "" }, { proof: true }), [FIX], "rm pom.xml; claim");
  await p.run();
  expect(await p.status()).toMatchObject({ outcome: "unproven" });
  expect((await p.ralph("approve")).stdout).toContain("Complete and verified");
});

test("a tool that only a script names costs no repair", async ({ project }) => {
  const p = project({ ...TASKS, ...WEB, "admin/package.json": npm({ test: "cd . && vitest run" }) }).agent(
    "work; claim",
  );
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/`cd admin && npm test` is left out.*vitest.*Complete, but unverified/s);
  expect([p.calls(), checksRun(p)]).toEqual([1, ["cd web && npm run test:unit"]]);
});

test("a check joins the run once the agent has installed its dependencies", async ({ project }) => {
  const files = { "admin/package.json": npm({ test: "true" }, { dependencies: { a: "1" } }) };
  const run = await project({ ...TASKS, ...files })
    .agent("mkdir admin/node_modules; work; claim")
    .run();
  expect(run.stdout).toMatch(/Run `cd admin && npm install`.*is no longer left out.*Complete, and the checks pass/s);
});

test("the workflow's steps are the checks, and an agent's edit of it changes nothing", async ({ project }) => {
  const file = ".github/workflows/ci.yml";
  const p = project({ ...TASKS, [file]: "on: push\njobs:\n  ci:\n    steps:\n      - run: bats first\n" });
  install(p, "bats", 'touch "$OUT/ran-$1"; [ ! -e broken ]');
  p.agent(`if [ $CALL = 1 ]; then edit s/first/second/ ${file}; touch broken; else rm broken; fi; work; claim`);
  expect(await p.run("--test-guard", "off")).toExit(0);
  expect([p.calls(), p.sh('cd "$OUT" && ls ran-*')]).toEqual([2, "ran-first"]);
  rmSync(join(p.bin, "bats"));
  expect((await p.run("--dry-run")).stdout).toMatch(/Left out +bats second: bats is not installed/);
});

test("a worktree gets the dependencies of each sub-folder whose tool is there", async ({ project }) => {
  const web = { "web/package.json": npm({ test: "true" }, { dependencies: { a: "1" } }), "web/yarn.lock": "" };
  const p = project({ ...TASKS, ...web, "api/Gemfile": "", "api/Gemfile.lock": "", "api/spec/a_spec.rb": "" });
  install(p, "yarn", '[ "$1" != install ] || mkdir node_modules');
  expect(await p.agent("work; claim").run("--worktree")).toExit(0);
  expect(checksRun(p)).toEqual(["cd web && yarn test"]);
});
