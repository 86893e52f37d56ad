import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { RALPH } from "../support/sandpit.js";
import { expect, taskList, test } from "../support/test.js";

/** Installs a copy of Ralph that has saved no bytecode. */
function install(p) {
  const dist = join(p.base, "dist");
  cpSync(dirname(RALPH), dist, { recursive: true, filter: (path) => !path.endsWith(".cache") });
  writeFileSync(join(p.base, "package.json"), '{ "type": "module" }');
  const caches = () => readdirSync(dist).flatMap((name) => (name.endsWith(".cache") ? join(dist, name) : []));
  return { dist, caches, ralph: (args) => p.sh(`node '${dist}/ralph.js' ${args}`) };
}

/** A cache ends with the time for which its command had run. */
function setAge(cache, ms) {
  const bytes = readFileSync(cache);
  bytes.writeUInt32LE(ms, bytes.length - 4);
  writeFileSync(cache, bytes);
}

test("a command saves its bytecode, uses it next time, and replaces one that is damaged or holds little", ({
  project,
}) => {
  const { ralph, caches } = install(project({ "TASKS.md": taskList(1) }));
  const tasks = () => expect(JSON.parse(ralph("tasks --json"))).toMatchObject([{ id: "T1" }]);
  ralph("tasks --help");
  const [cache] = caches();
  expect(cache).toContain(process.version);
  const forHelp = statSync(cache).size;
  setAge(cache, 1);
  tasks();
  expect(statSync(cache).size).toBeGreaterThan(forHelp);

  setAge(cache, 5000);
  const { ino, size } = statSync(cache);
  tasks();
  expect(statSync(cache).ino).toBe(ino);

  for (const length of [size >> 1, 0]) {
    truncateSync(cache, length);
    tasks();
    expect(statSync(cache).size).toBeGreaterThan(forHelp);
  }
  expect(caches()).toEqual([cache]);
});

test("a program that was changed does not run the bytecode of the old one, even at the same length", ({ project }) => {
  const { dist, ralph } = install(project());
  expect(ralph("--help")).toContain("work through them");
  const program = join(dist, "program.cjs");
  writeFileSync(program, readFileSync(program, "utf8").replace("work through them", "WORK THROUGH THEM"));
  expect(ralph("--help")).toContain("WORK THROUGH THEM");
});

test("a mistyped command saves nothing, and an install in which nothing can be saved works", ({ project }) => {
  const { ralph, caches } = install(project());
  expect(ralph("rnu 2> /dev/null; echo $?")).toBe("64");
  expect(caches()).toEqual([]);
  ralph("--help");
  const [cache] = caches();
  // Root can replace a file of any mode, but not a folder.
  rmSync(cache);
  mkdirSync(cache);
  expect(ralph("--help 2>&1")).toMatch(/^Usage: ralph.*flags and examples$/s);
  expect(caches()).toEqual([cache]);
});

test("a large library is compiled only by a command that uses it", ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "tasks.yaml": "tasks:\n  - title: One\n" });
  const { dist, ralph } = install(p);
  const library = join(dist, "yaml.cjs");
  writeFileSync(library, `console.log("compiled"); ${readFileSync(library, "utf8")}`);
  expect(ralph("run --dry-run --agent-cmd true --tasks TASKS.md")).not.toContain("compiled");
  expect(ralph("tasks tasks.yaml").match(/compiled|One/g)).toEqual(["compiled", "One"]);
});

test.for([
  ["removed", "rm -r dist"],
  ["rewritten", "for script in dist/*.cjs; do echo 'process.exit(9)' > $script; done"],
])("a run goes on when its install is %s before a library's first use", ([how, script], { project }) => {
  const p = project({ "TASKS.md": taskList(1), "a.test.js": 'test("a", () => expect(1).toBe(1));\n' });
  const { dist, ralph } = install(p);
  p.agent(`(cd '${p.base}'; ${script}); echo 'test("b", () => expect(2).toBe(2));' >> a.test.js; work; claim`);
  expect(ralph("run --proof off --agent-cmd agent --check true 2>&1; echo $?")).toMatch(/\n0$/);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
  expect(existsSync(dist)).toBe(how !== "removed");
});
