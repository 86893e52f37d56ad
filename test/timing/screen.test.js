import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList } from "../support/test.js";
import { RUN, test } from "../views/screen-terminal.js";

test("Ctrl+Z is refused, Ctrl+C stops, and a second one kills at once", async ({ project, terminal }) => {
  // Left its grace of three seconds, this agent would get to leave its mark.
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `trap 'trap "" INT TERM; sleep 2.5; touch "$OUT/graced"' INT TERM; echo stubborn; while :; do "$OUT/sleep" 0.1; done`,
  );
  const t = terminal(p, RUN);
  await t.shows("stubborn");
  t.press("C-z");
  await t.shows("A run cannot be suspended");
  t.press("C-c");
  await t.shows(/Stopping .*Press Ctrl\+C again/s);
  await new Promise((resolve) => setTimeout(resolve, 100));
  t.press("C-c");
  const done = await t.done();
  expect(done).toExit(130);
  expect(done.stdout).toMatch(/Cancelled\..*Ctrl\+C/);
  expect(existsSync(join(p.out, "graced"))).toBe(false);
  t.expectRestored();
});
