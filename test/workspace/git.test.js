import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readBranches } from "../../src/system/git/branches.ts";
import { Git } from "../../src/system/git/git.ts";
import { listProcesses } from "../../src/system/process/table.ts";
import { expect, taskList, test } from "../support/test.js";

const commit = (p, name) =>
  p.sh(`echo ${name} > ${name} && git add -A && git commit -qm ${name} && git rev-parse HEAD`);

test("HEAD is as others have just left it", async ({ project }) => {
  const p = project({}, { commit: false });
  const git = new Git(p.dir, p.env);
  expect(await git.head()).toBe(null);
  for (const move of ["true", "git gc -q", "git checkout -qb other", "git checkout -q --detach"]) {
    commit(p, `file-${move.length}`);
    p.sh(move);
    expect(await git.head()).toBe(p.git("rev-parse", "HEAD"));
  }
  p.sh("git checkout -q main && git reset -q --hard HEAD^ && git pack-refs --all");
  expect(await git.head()).toBe(p.git("rev-parse", "HEAD"));
});

test("objects that are newer than the readers are found, loose or packed", async ({ project }) => {
  const p = project();
  const git = new Git(p.dir, p.env);
  for (const [name, pack] of Object.entries({ one: "true", two: "git gc -q --prune=now", three: "true" })) {
    const [before, after] = [await git.head(), commit(p, name)];
    p.sh(pack);
    const id = p.git("rev-parse", `HEAD:${name}`);
    const answers = await Promise.all([git.diff(before, after), git.blobs([id, id]), git.sizes([id, after])]);
    const content = Buffer.from(`${name}\n`);
    expect(answers).toEqual([
      [{ path: name, from: null, to: { mode: "100644", id } }],
      [content, content],
      new Map([[id, content.length]]),
    ]);
  }
});

test("a missing object is an error, and no empty answer", async ({ project }) => {
  const p = project({ "folder/file": "text" });
  const git = new Git(p.dir, p.env);
  const [head, absent, folder] = [await git.head(), "1".repeat(40), p.git("rev-parse", "HEAD:folder")];
  await expect(git.diff(head, absent)).rejects.toThrow(`${absent} is missing`);
  await expect(git.blobs([absent])).rejects.toThrow(`${absent} is missing`);
  p.sh(`rm -f .git/objects/${folder.slice(0, 2)}/${folder.slice(2)}`);
  await expect(git.diff(null, head)).rejects.toThrow(folder);
  expect(await git.head()).toBe(head);
});

test("a worktree that is made again at the same path is read anew", async ({ project }) => {
  const p = project();
  const [first, second] = [commit(p, "one"), commit(p, "two")];
  const git = new Git(join(p.out, "lane"), p.env);
  const seen = async () => [await git.head(), await git.indexTree()].join("\n");
  p.sh(`git worktree add -q --detach "$OUT/lane" ${first}`);
  expect(await seen()).toBe(p.git("rev-parse", first, `${first}^{tree}`));
  p.sh(`git worktree move "$OUT/lane" "$OUT/old" && git worktree add -q --detach "$OUT/lane" ${second}`);
  expect(await seen()).toBe(p.git("rev-parse", second, `${second}^{tree}`));
});

test("a reader that is killed is replaced", async ({ project }) => {
  const p = project();
  const git = new Git(p.dir, { ...p.env, RALPH_PROCESS_MARKS: "4242" });
  const head = await git.head();
  const readers = listProcesses().filter((each) => each.parent === process.pid && each.marks().includes("4242"));
  expect(readers).toHaveLength(1);
  process.kill(readers[0].pid, "SIGKILL");
  expect(await git.head()).toBe(head);
});

test("the user's index is read again whenever it has changed", async ({ project }) => {
  const p = project({ file: "0" });
  const git = new Git(p.dir, p.env);
  for (const text of ["1", "2", "3"]) {
    p.sh(`echo ${text} > file && git add file`);
    const trees = [await git.indexTree(), await git.indexTree(), await git.indexTree()];
    expect(trees).toEqual(Array(3).fill(p.git("write-tree")));
  }
});

test.for([
  "git commit -q --allow-empty -m empty",
  "echo 1 > file && git commit -qam next",
  "echo 1 > file && git commit -qam next && git reset -q --soft HEAD^",
  "echo 1 > new && git add -N new && git commit -q --allow-empty -m empty",
  "git read-tree --empty && git read-tree --prefix=TREE/ HEAD && git write-tree",
  "git update-index --split-index --index-version 4 && git rm -q --cached file",
])("the tree of the user's index is git's own after: %s", async (script, { project }) => {
  const p = project({ file: "0", "folder/other": "0" });
  p.sh(script);
  expect(await new Git(p.dir, p.env).indexTree()).toBe(p.git("write-tree"));
});

test("the branches are as others have just left them", async ({ project }) => {
  const p = project();
  const git = new Git(p.dir, p.env);
  for (const script of [
    "git branch a/b && git symbolic-ref refs/heads/alias refs/heads/main",
    "git commit -q --allow-empty -m one",
    "git rev-parse HEAD > .git/refs/heads/a/b",
    "git tag v1 && git update-ref refs/remotes/origin/main HEAD",
    "git checkout -q a/b",
    "git commit -q --allow-empty -m two",
    "git checkout -q --detach",
    "git checkout -q main && git pack-refs --all",
    "git tag -d v1",
    "git checkout -q --orphan unborn",
  ]) {
    await readBranches(git);
    p.sh(script);
    const tips = p.git("for-each-ref", "--format=%(refname) %(objectname)").split("\n");
    expect(await readBranches(git), script).toEqual({
      branch: p.git("branch", "--show-current") || null,
      head: p.sh("git rev-parse -q --verify HEAD || true") || null,
      tips: Object.fromEntries(tips.map((line) => line.split(" "))),
    });
  }
});

test("an iteration starts few git processes", async ({ project }) => {
  const started = async (iterations) => {
    const p = project({ "PROMPT.md": "Go.", "step.js": "" }).agent("echo $CALL > step.js");
    const env = { GIT_TRACE: join(p.out, "trace") };
    const args = ["run", "--agent-cmd", "agent", "--check", "true", "--max-iterations", String(iterations)];
    expect(await p.start(args, { env }).done).toExit(2);
    return readFileSync(env.GIT_TRACE, "utf8").match(/built-in: git /g).length;
  };
  // It takes 11. A slow machine adds a second look at the files, and new readers.
  expect(((await started(5)) - (await started(1))) / 4).toBeLessThan(19);
});

/** Puts a `git` on PATH that runs the script, with the real one as `$git`, when its arguments have these words. */
function interceptGit(p, words, script) {
  const folder = join(p.base, "intercepting");
  const wrapper = `#!/bin/sh
    git='${p.sh("command -v git")}'
    case "$*" in *" ${words} "*) ${script} ;; esac
    exec "$git" "$@"`;
  mkdirSync(folder);
  writeFileSync(join(folder, "git"), wrapper, { mode: 0o755 });
  p.env.PATH = `${folder}:${p.env.PATH}`;
}

test.for([
  ["a person's commit gets in first", "commit -q --allow-empty --only -m Mine", ["start", "Mine", "T1 Step 1"]],
  ["a person's commit takes it along", "commit -qm Mine", ["start", "Mine"]],
  ["git fails after it has made the commit", '"$@"', ["start", "T1 Step 1"]],
])("the work is committed once when %s", async ([, args, subjects], { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  interceptGit(p, "commit --quiet", `mkdir "$OUT/failed" 2> /dev/null && { "$git" -C '${p.dir}' ${args}; exit 128; }`);
  expect(await p.run()).toExit(0);
  expect(p.subjects()).toEqual(subjects);
  expect(p.dirty()).toBe("");
});

test("a run commits on a branch that git lists under another case, as on macOS", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  interceptGit(p, "for-each-ref", `"$git" "$@" | sed 's|^[*]\\(.*\\)/main | \\1/Main |'; exit`);
  expect(await p.run()).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
});
