import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, noted, notifySend, taskList, test } from "../notify/support.js";
import { linkTool } from "../support/tools.js";

test("hooks and commands are confined, and the agent cannot supply the desktop's program", async ({
  project,
  webhook,
}) => {
  const hook = await webhook();
  const p = project({
    "TASKS.md": taskList(1),
    "hook.sh": '#!/bin/sh\ncat >> "$OUT/heard"; touch "$HOME/outside"; true',
    "bin/notify-send": '#!/bin/sh\ntouch "$HOME/outside"',
  }).agent("work; claim");
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
  p.env.PATH = `${p.dir}/bin:${p.env.PATH}`;
  const desktop = notifySend(p);
  const hooks = ["--before-iteration", "--after-iteration", "--after-run"].flatMap((flag) => [flag, "./hook.sh"]);
  const targets = ["cmd:./hook.sh", "desktop", hook.address].flatMap((target) => ["--notify", target]);
  expect(await p.run("--sandbox", "--allow-write", "../out", ...hooks, ...targets)).toExit(0);
  expect([noted(p, "heard").length, desktop().length, hook.types()]).toEqual([4, 1, ["run-ended"]]);
  expect(existsSync(join(p.home, "outside"))).toBe(false);
});
