import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, taskList, test, until } from "../support/test.js";

/** Like the real programs, this stand-in runs the command that follows its options. */
const INHIBITOR = `#!/bin/sh
echo "$@" >> "$OUT/asked"
while [ "\${1#-}" != "$1" ]; do shift; done
touch "$OUT/awake"; "$@"; rm "$OUT/awake"
`;
const isAwake = (p) => existsSync(join(p.out, "awake"));

test.for([
  ["systemd-inhibit", /^--what=idle:sleep .*--mode=block /],
  ["caffeinate", /^-i -s /],
])(
  "%s keeps the machine awake while a run works, and ends with a killed runner",
  async ([name, asked], { project }) => {
    const p = project({ "TASKS.md": taskList(2), [`../bin/${name}`]: INHIBITOR });
    const run = p.agent("[ $CALL = 2 ] && hang; await go; work; claim").startRun();
    await p.agentReaches("awake");
    expect(p.noted("asked")).toMatch(asked);

    await p.ralph("pause");
    p.signalAgent("go");
    await until(() => !isAwake(p), "a paused run to let the machine sleep");
    await p.ralph("resume");
    await p.agentReaches("awake");
    expect(p.survivors().join()).toContain(name);

    run.child.kill("SIGKILL");
    await p.allGone();
  },
);

test("an inhibitor that refuses is asked once, and costs the run nothing", async ({ project }) => {
  const refusing = '#!/bin/sh\necho asked >> "$OUT/asked"; echo Access denied >&2; exit 1\n';
  const p = project({ "TASKS.md": taskList(2), "../bin/systemd-inhibit": refusing }).agent("await asked; work; claim");
  const run = await p.run();
  expect(run).toExit(0);
  expect([p.noted("asked"), run.stderr]).toEqual(["asked", ""]);
});
