import { expect, taskList, test } from "../support/test.js";

function withUsersCommit(project) {
  const p = project({ "TASKS.md": taskList(1) });
  p.sh("echo mine > mine; git add mine; git commit -qm 'Add my file'");
  return { p, commit: p.git("rev-parse", "HEAD") };
}

test.for([
  ["a hard reset", "git reset -q --hard HEAD~; work; claim"],
  ["a soft reset", "git reset -q --soft HEAD~; work; claim"],
  ["an amend", "work; git add T1.txt; git commit -q --amend -m Mine; claim"],
  ["a new root", "git update-ref -d HEAD; work; claim"],
  ["a call that then fails", "if [ $CALL = 1 ]; then git reset -q --hard HEAD~; exit 1; fi; work; claim"],
  ["the reviewer", "work; claim", "--review", "cmd:git reset -q --hard HEAD~; echo APPROVE"],
])("a commit of the user's that is dropped by %s is kept and named", async ([, script, ...flags], { project }) => {
  const { p, commit } = withUsersCommit(project);
  const { stdout } = await p.agent(script).run(...flags);
  const [, ref] = /Warning +Commits have left the branch.* Add my file.*git merge (\S+)/.exec(stdout);
  await p.ralph("clean", "--all");
  expect(p.git("rev-parse", ref)).toBe(commit);
});

test("an agent may amend a commit that it has just made", async ({ project }) => {
  const { p } = withUsersCommit(project);
  const run = await p.agent("work; git add -A; git commit -qm One; git commit -q --amend -m Two; claim").run();
  expect(run).toExit(0);
  expect(run.stdout).not.toContain("left the branch");
});
