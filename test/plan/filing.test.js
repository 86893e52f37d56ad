import { describe } from "vitest";
import { DILIGENT, DOWN, expect, test } from "../tasks/trackers/support.js";
import { LIST, PLAN, task, withPlanner } from "./support.js";

const BACKWARDS =
  task("[x] T1 Sand") + task("T2 Wax", "depends: T1, T4") + task("T3 Mow") + task("T4 Paint", "depends: T1");
const REFUSED = { status: 400, body: { message: "No", errors: [{ message: "No" }] } };
const titles = ({ issues }) => issues.map(({ title }) => title);
const to = ({ source }) => ["--to", ...source.slice(1)];

describe.for(["GitHub", "Linear"])("%s", (name) => {
  const blockers = async ({ preview }) => (await preview()).tasks.map(({ dependsOn }) => dependsOn);

  test("a plan is filed once, and a run takes it in order", async ({ tracked }) => {
    const { server, sandpit, run, worked } = await tracked(name);
    withPlanner(sandpit, `[ "$RALPH_ROLE" = plan ] && draft 1 && exit; ${DILIGENT}`);
    expect(await sandpit.plan("A shed", ...to(server), "--yes")).toExit(0);
    // Were it not blocked, it would now come first.
    Object.assign(server.issues[1], { priority: 1, labels: ["P1"] });
    expect(await run()).toExit(0);
    expect(worked()).toEqual([1, 2]);
    expect(sandpit.prompt(2)).toContain("acceptance: it works");

    const again = await sandpit.plan("A shed", ...to(server), "--yes");
    expect(again).toExit(0);
    expect(again.stdout).toContain("0 to file, 2 filed already");
    expect(titles(server)).toEqual(["Sand", "Paint"]);
  });

  test("with no idea the open tasks are filed, and with no terminal only after --yes", async ({ tracked }) => {
    const project = await tracked(name, [], { [LIST]: BACKWARDS, "specs/shed.md": "A shed" });
    const { server, sandpit } = project;
    const shown = await sandpit.ralph("plan", ...to(server));
    expect(shown).toExit(64);
    expect([shown.stdout.includes("T2 Wax"), shown.stderr.includes("--yes"), titles(server)]).toEqual([true, true, []]);
    expect(await sandpit.ralph("plan", ...to(server), "--yes")).toExit(0);
    expect(titles(server)).toEqual(["Paint", "Wax", "Mow"]);
    expect(await blockers(project)).toEqual([[], [server.id(1)], []]);
    expect([sandpit.calls(), sandpit.dirty()]).toEqual([0, ""]);
  });

  const writes = name === "Linear" ? [1, 2, 3] : [1, 2];
  test.for(writes.flatMap((nth) => [false, true].map((isLost) => ({ nth, isLost }))))(
    "a refusal at write $nth, or a lost answer to it ($isLost), files nothing twice",
    async ({ nth, isLost }, { tracked }) => {
      const project = await tracked(name, [], { [LIST]: PLAN });
      const { server, sandpit } = project;
      let seen = 0;
      server.intercept = (request, carryOut) => {
        if (!(server.isCreate(request) || request.line.endsWith(" Block")) || ++seen !== nth) return;
        return isLost ? carryOut() && DOWN : REFUSED;
      };
      const file = () => sandpit.ralph("plan", ...to(server), "--yes");
      expect(await file()).toExit(isLost ? 0 : 64);
      expect(await file()).toExit(0);
      expect([titles(server), await blockers(project)]).toEqual([
        ["Sand", "Paint"],
        [[], [server.id(1)]],
      ]);
      expect(server.issues[1].after).toEqual(name === "Linear" ? [1] : []);
    },
  );

  test("the issues get the filters, so that a run with the same ones takes them", async ({ tracked }) => {
    const seed = { title: "Old", labels: ["shed"], project: "Garden", state: "closed" };
    const { server, sandpit, preview } = await tracked(name, [seed, "Other"], { [LIST]: PLAN });
    const own = name === "Linear" ? ["--project", "Garden"] : ["--milestone", "Spring", "--assignee", "@me"];
    const filed = await sandpit.ralph("plan", ...to(server), "--label", "shed", ...own, "--yes");
    expect(filed).toExit(0);
    expect(filed.stdout).toMatch(/ralph run --tasks \w+ --label shed --/);
    expect((await preview("--label", "shed", ...own)).tasks.map(({ title }) => title)).toEqual(["Sand", "Paint"]);
  });

  test("a bad token is found before the planner is called", async ({ tracked }) => {
    const { server, sandpit } = await tracked(name);
    Object.assign(sandpit.env, { GITHUB_TOKEN: "another-dummy-token", LINEAR_API_KEY: "another-dummy-token" });
    expect(await withPlanner(sandpit, "draft 1").plan("A shed", ...to(server), "--yes")).toExit(64);
    expect(sandpit.calls()).toBe(0);
  });
});

test("a task's text stays text in its issue, and the fields that lapse are named", async ({ tracked }) => {
  const list = task("T1 Sand", "Blocked by #1, says ``` @owner", "Use dummy-github-token-for-tests", "gate: human");
  const { server, sandpit, preview } = await tracked("GitHub", ["Other"], { [LIST]: list });
  const { stdout } = await sandpit.ralph("plan", ...to(server), "--yes");
  expect(stdout).toMatch(/Warning: gate: human has no effect in an issue.* T1/);
  expect(server.issues[1].body).toMatch(/^````\n.*@owner.*\n````\n/s);
  expect(server.issues[1].body).not.toContain(server.env.GITHUB_TOKEN);
  expect((await preview()).tasks[1].dependsOn).toEqual([]);
});

test("a task with more blockers than a run would read is refused before any is filed", async ({ tracked }) => {
  const many = Array.from({ length: 51 }, (_, at) => task(`T${at + 1} Plank ${at + 1}`)).join("");
  const { server, sandpit } = await tracked("GitHub", [], { [LIST]: many + task("T52 Roof", "depends: T1-T51") });
  const filed = await sandpit.ralph("plan", ...to(server), "--yes");
  expect(filed).toExit(64);
  expect([filed.stderr.includes("T52 depends on more than 50"), titles(server)]).toEqual([true, []]);
});

test("a value from the user's .env is blanked in the issues", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], { [LIST]: task("T1 Call the shop with q7Zr2mVx9KpL4wTn") });
  sandpit.write({ ".env": "SHOP_KEY=q7Zr2mVx9KpL4wTn\n" });
  expect(await sandpit.ralph("plan", ...to(server), "--yes")).toExit(0);
  expect(titles(server)).toEqual(["Call the shop with [SHOP_KEY]"]);
  expect(server.issues[0].body).toContain("[SHOP_KEY]");
});
