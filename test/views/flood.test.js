import { join } from "node:path";
import { expect, taskList } from "../support/test.js";
import { test } from "./screen-terminal.js";

const FLOOD = `yes ${"x".repeat(2000)} | head -n 1500; echo after-the-flood`;

test("the live view goes on after a flood", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${FLOOD}; await go; work; claim`);
  const t = terminal(p, ["run", "--agent-cmd", "agent"]);
  await t.shows("after-the-flood");
  p.signalAgent("go");
  expect(await t.done()).toExit(0);
});

test("--json stops at the cut, and names the log", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${FLOOD}; work; claim`);
  const events = (await p.run("--json")).stdout.trim().split("\n").map(JSON.parse);
  const { activity } = events.findLast(({ type }) => type === "agent-activity");
  expect(activity.text).toBe(`[ralph: output cut here; see ${join(p.runFolder(), "iterations/001/agent.log")}]`);
});
