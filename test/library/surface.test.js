import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { consumerFolder, library, ROOT, run, startFile, worker } from "./support.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const runExample = (p, name, ...args) => startFile(p, join(ROOT, "examples", name), ...args).done;
const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
const CONFIG = { "ralph.config.toml": 'agent-cmd = "agent"\ncheck = "true"\nproof = "off"' };

test("the exported names are these, for good", () => {
  expect(Object.keys(library).sort()).toEqual(["UsageError", "resume", "run"]);
  const types = [...read("dist/types/index.d.ts").matchAll(/export type \{(.*?)\}/gs)].flatMap(([, names]) =>
    names.match(/\w+/g),
  );
  expect(types.sort().join(" ")).toBe(
    "Agent AgentCall Outcome ResumeOptions RunEvent RunOptions RunResult Task TaskSource",
  );
});

test("a strict consumer and the examples type-check", async ({ project }) => {
  const p = project();
  const folder = consumerFolder(p);
  for (const from of ["examples", "test/package/consumer"]) cpSync(join(ROOT, from), folder, { recursive: true });
  expect(await startFile(p, TSC, "-p", folder).done).toExit(0);
});

test("the declarations are sound, and need no other package", async ({ project }) => {
  const p = project();
  cpSync(join(ROOT, "dist/types"), p.dir, { recursive: true });
  expect(await startFile(p, TSC, "--noEmit", "--strict", "--module", "nodenext", "index.d.ts").done).toExit(0);
});

test("the docs' samples are the examples", () => {
  const samples = [...read("docs/library.md").matchAll(/^```js\n(.*?)^```$/gms)].map(([, code]) => code);
  expect(samples).toEqual(["run.js", "agent.js", "task-source.js"].map((name) => read(`examples/${name}`)));
});

test("the example of run()", async ({ project }) => {
  const result = await runExample(project({ ...CONFIG, "TASKS.md": taskList(2) }).agent("work; claim"), "run.js");
  expect(result).toExit(0);
  expect(result.stdout).toMatch(/Iteration 2\ntrue: ok\nNo task is open. Verified.\n$/);
});

test("by default, a run says which tasks are unproven", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, { proof: true });
  expect(await run(p, { agent: worker, check: "true" })).toMatchObject({
    outcome: "unproven",
    exitCode: 7,
    verified: false,
    proofs: [{ task: "T1", by: [] }],
  });
});

test("the example of an Agent", async ({ project }) => {
  const p = project({ "TASKS.md": "- [ ] Rename one to two\n- [ ] Sing\n", "a b.js": "let one = none;\n" });
  expect(await runExample(p, "agent.js")).toExit(5);
  expect(p.git("show", "HEAD:a b.js")).toBe("let two = none;");
  expect(p.read("TASKS.md")).toBe("- [x] Rename one to two\n- [!] Sing\n");
});

test("the example of a TaskSource", async ({ project }) => {
  const p = project(CONFIG).agent("work; claim");
  const task = { id: "A", title: "Do A", status: "open" };
  writeFileSync(join(p.out, "backlog.json"), JSON.stringify([task]));
  expect(await runExample(p, "task-source.js", join(p.out, "backlog.json"))).toExit(0);
  expect(JSON.parse(p.noted("backlog.json"))).toEqual([{ ...task, status: "done" }]);
  expect(p.tracked()).toContain("A.txt");
});
