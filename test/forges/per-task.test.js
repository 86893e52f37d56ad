import { during, journaled, OBLIGING, opened, pushedAfter, QUICK, until } from "./following.js";
import { expect, test } from "./support.js";

const task = (id, more = "") => `- [ ] ${id} Make ${id}\n  - check: test -f ${id}.txt\n${more}`;
const PLAN = task("T1") + task("T2", "  - depends: T1\n") + task("T3");

test("each task gets a pull request with its proof, and a stack is merged from the bottom", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", { "TASKS.md": PLAN }, { proof: true });
  await host.setStatus(await host.tip("main"), { state: "success" });
  const killed = sandpit.agent(OBLIGING).startRun("--pr-per-task", "--until", "merged", ...QUICK);
  await during(
    killed,
    journaled(sandpit, ({ move }) => move?.branch.endsWith("t3")),
  );
  killed.child.kill("SIGKILL");
  await killed.done;
  await sandpit.allGone();
  const run = sandpit.start(["resume"]);
  await during(run, opened(host, 2));
  const pulls = await host.pulls();
  const [first, second, third] = pulls;
  expect(pulls.map(({ title, base, isDraft }) => [title, base, isDraft])).toEqual([
    ["Make T1", "main", false],
    ["Make T2", first.branch, false],
    ["Make T3", "main", false],
  ]);
  expect(pulls.map(({ body }) => body.match(/Make T\d` is proven by test/g).length)).toEqual([1, 1, 1]);
  const changed = ({ branch }) => sandpit.git("diff", "--name-only", "main", branch);
  expect(pulls.map(changed)).toEqual(["T1.txt", "T1.txt\nT2.txt", "T3.txt"]);

  const red = await host.tip(first.branch);
  await host.setStatus(red, { state: "failure" });
  for (const { number, branch } of [second, third]) {
    await host.setStatus(await host.tip(branch), { state: "success" });
    await host.review(number, { verdict: "approve" });
  }
  await host.setStatus(await during(run, pushedAfter(host, first.branch, red)), { state: "success" });
  await during(
    run,
    journaled(sandpit, ({ note }) => note?.includes("below it")),
  );
  await host.review(first.number, { verdict: "approve" });
  expect(await run.done).toExit(0);
  expect(await host.pulls()).toMatchObject(pulls.map(() => ({ state: "merged", base: "main" })));
  expect(await host.inspect("main", "ls-tree", "--name-only", "FETCH_HEAD")).toBe(
    "T1.txt\nT2.txt\nT3.txt\nTASKS.md\nfixed.txt",
  );
  expect(sandpit.read("TASKS.md")).toBe(PLAN.replaceAll("[ ]", "[x]"));
});

test("a standing worker gives each labelled issue a green pull request, from the base as it is then", async ({
  hosted,
}) => {
  const { host, sandpit } = await hosted("Gitea");
  const flags = ["--label", "ralph", "--pr-per-task", "--every", "1s", "--check", "true", "--detach", ...QUICK];
  const issues = [await host.openIssue({ title: "Sand", labels: ["ralph"] })];
  const isGreen = (number) => journaled(sandpit, ({ note }) => note?.includes(`#${number} is green`));
  expect(await sandpit.run(...host.source, ...flags)).toExit(0);
  try {
    await isGreen((await opened(host)).number);
    await host.push("main", { "new.txt": "" });
    issues.push(await host.openIssue({ title: "Paint", labels: ["ralph"] }));
    await isGreen((await opened(host, 1)).number);
    await until(async () => (await host.issue(issues[1])).labels.includes("ralph:in-review"), "the issue's label");
  } finally {
    await sandpit.ralph("cancel");
  }
  const pulls = await host.pulls();
  expect(pulls.map(({ body }) => body.match(/^Closes .*/gm))).toEqual(issues.map((number) => [`Closes #${number}`]));
  expect(await host.inspect(pulls[1].branch, "ls-tree", "--name-only", "FETCH_HEAD")).toBe(
    `#${issues[1]}.txt\nnew.txt`,
  );
});

test("a task is stacked on the open pull request of an earlier run", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", { "TASKS.md": task("T1") + task("T2", "  - depends: T1\n") });
  expect(await sandpit.run("--pr-per-task", "--until", "open", "--max-iterations", "1")).toExit(2);
  expect(await sandpit.run("--pr-per-task", "--until", "open")).toExit(0);
  const [first, second] = await host.pulls();
  expect([first.base, second.base, sandpit.has("T1.txt")]).toEqual(["main", first.branch, true]);
});

test("ralph diff and the report show each branch's change to a file that two of them edit", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", { "TASKS.md": task("T1") + task("T2"), "shared.txt": "start\n" });
  sandpit.agent('echo "$TASK" > shared.txt; work; claim');
  expect(await sandpit.run("--pr-per-task", "--until", "open")).toExit(0);
  const { stdout } = await sandpit.ralph("diff");
  expect(stdout.match(/^-start\n.*/gm)).toEqual(["-start\n+T1", "-start\n+T2"]);
  expect(stdout).not.toContain("TASKS.md");
  const report = (await sandpit.ralph("report", "--out", "-")).stdout;
  const branches = (await host.pulls()).map(({ branch }) => branch);
  const whole = report.slice(report.indexOf("The whole run, in 4 files"));
  const changes = [...whole.matchAll(/<code>([^<]*):shared\.txt<.*?>-start<.*?>\+(T\d)</g)];
  expect(changes.map(([, branch, line]) => [branch, line])).toEqual([
    [branches[0], "T1"],
    [branches[1], "T2"],
  ]);
});
