import { join } from "node:path";
import { Git } from "../../src/system/git/git.ts";
import { Snapshots } from "../../src/system/git/snapshots/snapshots.ts";
import { newOwnerMark } from "../../src/system/process/marks.ts";
import { Supervisor } from "../../src/system/process/supervisor.ts";
import { expect, taskList, test } from "../support/test.js";

async function opened(project) {
  const p = project({ "TASKS.md": taskList(1), "PROMPT.md": "Go.", "code.js": "" });
  const special = { tasks: ["TASKS.md"], tunable: ["TASKS.md", "PROMPT.md"], home: null };
  const snapshots = new Snapshots(new Git(p.dir, p.env), join(p.out, "git"), special, null);
  await snapshots.open(null);
  const first = await snapshots.take();
  const changed = async () => {
    const { tree } = await snapshots.takeAfterTaskEdits(first);
    return (await snapshots.git.diff(first.tree, tree)).map(({ path }) => path);
  };
  return { p, snapshots, changed };
}

test("a snapshot of the marks has them", async ({ project }) => {
  const { p, changed } = await opened(project);
  p.write({ "TASKS.md": taskList(1).replace("[ ]", "[x]") });
  expect(await changed()).toEqual(["TASKS.md"]);
});

test("it has what a program has written since the last look at the files", async ({ project }) => {
  const { p, changed } = await opened(project);
  const { signal } = new AbortController();
  const supervisor = new Supervisor(p.env, newOwnerMark(), { cancel: signal, hurry: signal });
  const bounds = { cwd: p.dir, log: join(p.out, "log"), timeoutMs: 0 };
  await supervisor.start({ argv: ["sh", "-c", "echo new > code.js"], onLine() {} }, bounds).exit;
  expect(await changed()).toEqual(["code.js"]);
});

test("it has a person's edit from while the checks ran, and not their output", async ({ project }) => {
  const { p, snapshots, changed } = await opened(project);
  await snapshots.whileChecking([], async () => p.write({ "PROMPT.md": "Go on.", "report.txt": "" }));
  expect(await changed()).toEqual(["PROMPT.md"]);
});

test("a walk that is shared or reused finds what a new one finds", async ({ project }) => {
  const { p, snapshots } = await opened(project);
  const { authors, git } = snapshots;
  await authors.scan("user");
  for (const script of [
    "echo 1 > code.js; echo '*.log' > .gitignore; touch a.log ':(top)' 'é *'",
    "mkdir -p new/deep; touch new/deep/file new/deep/b.log",
    "touch new/deep/other",
    "rm new/deep/file new/deep/other",
    "rm code.js; mkdir code.js; touch code.js/inner code.js/c.log",
    `touch ${Array.from({ length: 60 }, (_, at) => `file-${at}`).join(" ")}`,
  ]) {
    p.sh(script);
    const { tree } = await snapshots.take();
    const outside = await authors.scan("agent", null, { mayReuse: true });
    expect([tree, outside], script).toEqual([
      p.sh("git add -A && git write-tree"),
      await git.lsFiles(["--others", "--directory"]),
    ]);
  }
});
