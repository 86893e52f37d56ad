import { existsSync } from "node:fs";
import { join } from "node:path";
import { asked, CYCLE, LIST, PLAN, shown, withPlanner } from "../plan/support.js";
import { linkTool } from "../support/tools.js";
import { bash, calls, fail, say, use, write } from "./model-api.js";
import { expect, test } from "./support.js";

test("the real CLI plans with standard permissions, is sent back, and its other edits are undone", async ({
  project,
  withClaude,
}) => {
  const p = project({ "app.js": "app\n" });
  const list = join(p.dir, LIST);
  const api = await withClaude(
    p,
    calls(
      [
        write(list, CYCLE),
        write(join(p.dir, "shed.js"), "x"),
        bash("git add -A && git commit -qm plan"),
        say("Planned."),
      ],
      [use("Read", { file_path: list }), write(list, PLAN), say("Mended.")],
    ),
  );
  const planned = await p.ralph("plan", "A red shed", "--max-cost", "5");
  expect(planned).toExit(0);
  expect(api.requests.flatMap(({ results }) => results).filter(({ failed }) => failed)).toEqual([]);
  expect(api.requests.at(-1).texts.join()).toMatch(/A red shed.*dependency cycle/s);
  expect([p.read(LIST), p.dirty(), p.subjects()]).toEqual([asked("A red shed") + PLAN, `?? ${LIST}`, ["start"]]);
  expect(planned.stdout).toContain("The planner changed shed.js. That is undone");
  expect(planned.stdout).toContain("The planner committed or reset. That is undone");
  expect(shown(planned, "Spent")).toMatch(/^2 calls, .*8,960 tokens, \$[\d.]+ \(reported\)/);
});

test("the real CLI's bad login is exit 6", async ({ project, withClaude }) => {
  const p = project();
  await withClaude(p, () => fail(401, "authentication_error", "invalid x-api-key"));
  const planned = await p.ralph("plan", "A shed");
  expect(planned).toExit(6);
  expect(shown(planned, "Spent")).toMatch(/^1 call/);
});

test("a sandbox in the settings holds for the planner", async ({ project }) => {
  const settings = 'sandbox = true\nallow-write = ["../out"]\n';
  const p = withPlanner(project({ "ralph.config.toml": settings }), 'touch "$HOME/outside" inside; draft 1');
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
  const planned = await p.plan("A shed");
  expect(planned).toExit(0);
  expect(planned.stdout).toContain("The planner changed inside. That is undone");
  expect([existsSync(join(p.home, "outside")), p.read(LIST), p.dirty()]).toEqual([
    false,
    asked("A shed") + PLAN,
    `?? ${LIST}`,
  ]);
});
