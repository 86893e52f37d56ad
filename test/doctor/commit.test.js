import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test } from "../support/test.js";
import { doctor } from "./support.js";

const FLAGS = ["--agent-cmd", "agent", "--check", "true"];
const TASKS = { "TASKS.md": taskList(1) };
const script = (text) => `#!/bin/sh\n${text}\n`;
const trials = (report) => report.lines("git").filter((line) => line.includes("trial commit"));
const everything = (p) => p.sh("find . -type f -print -exec git hash-object {} +");

test("hooks run in a copy, with the ignored files, and nothing of the project's changes", async ({ project }) => {
  const p = project({ ...TASKS, ".gitignore": "node_modules\n" }).agent("promise");
  p.write({
    "node_modules/tool/index.js": "",
    "drafts/mine.txt": "mine",
    ".git/hooks/pre-commit": script(
      "test -e node_modules/tool/index.js && echo x | tee TASKS.md drafts/mine.txt && git add TASKS.md && git tag x && git config a.b c",
    ),
    ".git/hooks/commit-msg": script('cp "$1" "$OUT/message"'),
    ".git/hooks/post-commit": script('touch "$OUT/deployed"'),
  });
  const before = everything(p);
  expect(before).toContain(p.git("hash-object", "drafts/mine.txt"));
  const report = await doctor(p, ...FLAGS);
  expect(report).toExit(0);
  expect(trials(report)).toEqual([
    expect.stringMatching(/^ok: The pre-commit/),
    expect.stringMatching(/^ok: The hook/),
  ]);
  expect(p.noted("message")).toMatch(/^T1 Step 1\n\nRalph-Run: /);
  expect([everything(p), existsSync(join(p.out, "deployed"))]).toEqual([before, false]);
});

test("hooks that refuse the branch or Ralph's message are each named", async ({ project }) => {
  const p = project(TASKS).agent("promise");
  p.write({
    "my hooks/pre-commit": script('[ "$(git branch --show-current)" != main ] || { echo Not on main; exit 1; }'),
    "my hooks/commit-msg": script('grep -q ^JIRA- "$1" || { echo No ticket; exit 1; }'),
  });
  p.git("config", "core.hooksPath", "my hooks");
  const report = await doctor(p, ...FLAGS);
  expect(report).toExit(1);
  expect(trials(report)).toEqual([
    expect.stringMatching(/^problem: The pre-commit hook fails.*Not on main/s),
    expect.stringMatching(/^advice: .*No ticket.*subject was `T1 Step 1`/s),
  ]);
  expect(await doctor(p, ...FLAGS, "--worktree")).toExit(0);
});

test.for([
  [
    "is locked",
    '[ -z "$GPG_TTY" ] && echo "No passphrase given" >&2; exit 2',
    /^problem: Signing fails.*gpgSign false/s,
  ],
  ["waits for a person", '"$OUT/sleep" 600', /^problem: Signing had not ended/],
])("a signing key that %s is a problem, even if it is chosen by the folder", async ([, gpg, line], { project }) => {
  const p = project(TASKS, { commit: false }).agent("promise");
  writeFileSync(join(p.bin, "sign"), script(gpg), { mode: 0o755 });
  writeFileSync(join(p.home, "work"), '[commit]\ngpgSign\n[gpg]\nprogram = sign\n[alias]\nq = "!echo \\"a\\\\b\\""\n');
  appendFileSync(join(p.home, ".gitconfig"), `[includeIf "gitdir:${p.dir}/"]\npath = work\n`);
  const report = await doctor(p, "--agent-cmd", "agent", "--check-timeout", "3s");
  expect(report).toExit(1);
  expect(trials(report)).toEqual([expect.stringMatching(line)]);
  await p.allGone();
});
