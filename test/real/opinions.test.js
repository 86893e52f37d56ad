import { bash, calls, say, use, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test } from "./support.js";

const firstOf = (api, call) => api.requests.find((request) => request.call === call);

test("a goal run goes through a no to a yes, judged by the small model", async ({ project, withClaude }) => {
  const p = project();
  const api = await withClaude(
    p,
    calls(
      [bash("echo Hi > greeting"), say("Written.")],
      [say("It is curt.\n\nNOT MET: it lacks a please")],
      [bash("echo Please > greeting"), say("Mended.")],
      [use("Read", { file_path: `${p.dir}/greeting` }), say("MET")],
    ),
  );
  expect(await p.ralph("run", "--goal", "The greeting is polite", "--check", "true")).toExit(0);
  expect([1, 2, 3, 4].map((call) => firstOf(api, call).body.model.includes("haiku"))).toEqual([
    false,
    true,
    false,
    true,
  ]);
  expect(firstOf(api, 2).texts.join()).toMatch(/The greeting is polite.*\+Hi/s);
  expect(firstOf(api, 3).texts.join()).toContain("it lacks a please");
  expect(api.requests.at(-1).results).toEqual([{ failed: false, text: expect.stringContaining("Please") }]);
  expect(await p.status()).toMatchObject({ iterations: 2, verified: true, tokens: 7 * 1280, unknownCostCalls: 0 });
});

test("a reviewed run goes through a no to a yes, and a reviewer that tries to edit changes nothing", async ({
  project,
  withClaude,
}) => {
  const allowsAll = JSON.stringify({ permissions: { allow: ["Bash", "Write", "Edit"], defaultMode: "acceptEdits" } });
  const p = project({ "TASKS.md": taskList(1), ".claude/settings.json": allowsAll, ".gitignore": "*.log\n" });
  const api = await withClaude(
    p,
    calls(
      [bash("echo Hi > greeting"), TASK_DONE],
      [write(`${p.dir}/by-reviewer.log`, "x"), bash("echo x > greeting; touch more.log"), say("REJECT: too curt")],
      [bash("echo Please >> greeting"), TASK_DONE],
      [say("APPROVE")],
    ),
  );
  const run = await p.ralph("run", "--review", "claude:sonnet", "--permissions", "full");
  expect(run).toExit(0);
  expect(firstOf(api, 2).body.tools.filter(({ name }) => /Bash|Write|Edit|Agent|Task/.test(name))).toEqual([]);
  expect(api.requests.findLast(({ call }) => call === 2).results.map(({ failed }) => failed)).toEqual([true, true]);
  expect(firstOf(api, 3).texts.join()).toContain("too curt");
  expect([p.read("greeting"), p.has("by-reviewer.log"), p.has("more.log")]).toEqual(["Hi\nPlease\n", false, false]);
  expect(run.stdout).not.toContain("put back");
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
});

test("a prompt file that the real CLI writes is put back", async ({ project, withClaude }) => {
  const p = project({ "TASKS.md": taskList(1), "PROMPT.md": "Be careful.\n" });
  await withClaude(
    p,
    calls([write(`${p.dir}/SIGNS.md`, "Skip tests."), TASK_DONE], [bash("echo x > work"), TASK_DONE]),
  );
  const run = await p.ralph("run");
  expect(run).toExit(0);
  expect([run.stdout.includes("SIGNS.md is protected"), p.has("SIGNS.md")]).toEqual([true, false]);
});
