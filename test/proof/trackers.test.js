import { describe } from "vitest";
import { run as runLibrary, sourceOf, worker } from "../library/support.js";
import { addRemote, expect, test } from "../tasks/trackers/support.js";
import { testOf } from "./person.js";

const PROOF = { proof: true };
const CHECK = ["--check", "true"];
const UNTESTED = `echo "$TASK" >> "$OUT/tasks"; work; echo '<no-test>It is only paint.</no-test>'; claim`;
const closesIn = ({ body }) => body.match(/^Closes .*/gm) ?? [];

describe.for(["GitHub", "Linear"])("%s", (name) => {
  test("an unproven issue stays in review, is built on, and closes once it is approved", async ({ tracked }) => {
    const seeds = ["Sand", { title: "Paint", after: [1] }];
    const { server, sandpit, run, worked, commentCounts } = await tracked(name, seeds, {}, PROOF);
    sandpit.agent(UNTESTED);
    const first = await run(...CHECK);
    expect(first).toExit(7);
    expect(first.stdout).toMatch(/Next .*ralph approve .*; then ralph resume/);
    expect([server.stages(), commentCounts()]).toEqual([
      ["review", "review"],
      [1, 1],
    ]);
    expect(server.issues[0].comments[0]).toMatch(
      /unproven, so the issue stays in review.*It is only paint.*ralph approve/s,
    );
    const { runId } = await sandpit.status();

    expect(await sandpit.ralph("approve", server.id(1))).toExit(0);
    expect(await sandpit.ralph("resume")).toExit(7);
    expect([server.stages(), commentCounts()]).toEqual([
      ["closed", "review"],
      [2, 1],
    ]);

    // A later run does not do the issue again, builds on it, and passes on an approval of the earlier run's work.
    server.add({ title: "Wax", after: [2] });
    expect(await run(...CHECK)).toExit(7);
    expect(await sandpit.ralph("approve", server.id(2), "--run", runId)).toExit(0);
    expect(await run(...CHECK)).toExit(7);
    expect([server.stages(), commentCounts(), worked()]).toEqual([
      ["closed", "closed", "review"],
      [2, 2, 1],
      [1, 2, 3],
    ]);

    // The run that had nothing to do has taken the last unproven issue over.
    await sandpit.ralph("approve", server.id(3));
    expect(await sandpit.ralph("resume")).toExit(0);
    expect(server.stages()).toEqual(["closed", "closed", "closed"]);
  });
});

test("an approval restores an issue's refused work, and closes the issue", async ({ tracked }) => {
  const files = { "package.json": '{ "type": "module" }\n', "sum.js": "export const twice = (a) => a * 2;\n" };
  for (const n of [2, 3]) files[`test/${n}.test.js`] = testOf(`doubles ${n}`, "sum.js", `twice(${n})`, 2 * n);
  const { server, sandpit, run } = await tracked("GitHub", ["Remove a test"], files, PROOF);
  sandpit.agent("rm -f test/2.test.js; claim");
  expect(await run("--check", "node --test")).toMatchObject({
    code: 5,
    stdout: expect.stringContaining("ralph approve '#1'"),
  });
  expect(await sandpit.ralph("approve", "#1")).toExit(0);
  expect([server.stages(), sandpit.has("test/2.test.js"), sandpit.calls()]).toEqual([["closed"], false, 2]);
});

test("a library's source hears that an unproven task is in review", async ({ project }) => {
  const tasks = sourceOf(2, { B: { dependsOn: ["A"] } });
  const result = await runLibrary(project({}, PROOF), { tasks, agent: worker, check: "true" });
  expect(result).toMatchObject({ outcome: "unproven", verified: false });
  expect(tasks.tasks.map(({ status }) => status)).toEqual(["in-review", "in-review"]);
  expect(tasks.comments.map(({ note }) => note)).toEqual(Array(2).fill(expect.stringContaining("unproven")));
});

test("an unproven run's pull request is a draft that closes nothing, until it is approved", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand"], {}, PROOF);
  const remote = addRemote(sandpit);
  sandpit.agent(`${UNTESTED}; git add -A; git commit -qm "Sand it" -m "Closes $TASK"`);
  expect(await run("--pr", ...CHECK)).toExit(7);
  const [pull] = server.pulls;
  expect([pull.draft, closesIn(pull)]).toEqual([true, []]);
  expect(pull.body).toMatch(/finished, but unproven.*### Unproven\n\n- `Sand` is unproven: `.*ralph approve '#1'/s);
  expect(remote("log", "-1", "--format=%B", sandpit.git("branch", "--show-current"))).toBe("Sand it\n\nCloses (#1)");

  await sandpit.ralph("approve", "#1");
  expect(await sandpit.ralph("resume")).toExit(0);
  expect([pull.draft, closesIn(pull), server.stages()]).toEqual([false, ["Closes #1"], ["review"]]);
  expect(pull.body).toContain("- `Sand` is proven by a person");
});

test("a later run leaves the pull request a draft while it holds unproven work", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand"], {}, PROOF);
  addRemote(sandpit);
  sandpit.agent(UNTESTED).agent("echo APPROVE", "second");
  expect(await run("--pr", ...CHECK)).toExit(7);
  server.add({ title: "Wax" });
  const later = await run("--pr", ...CHECK, "--review", "cmd:second");
  expect(later.stdout).toContain("It also holds unproven work of the run");
  expect([server.pulls[0].draft, closesIn(server.pulls[0])]).toEqual([true, ["Closes #2"]]);
});
