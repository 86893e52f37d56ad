import { join } from "node:path";
import { describe } from "vitest";
import { AGENTS, test } from "../real/agents.js";
import { expect, taskList, until } from "../real/support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };

/** Leaves a child in a session of its own, and ignores polite signals. */
const STUBBORN = `
const out = process.argv[2];
require("node:child_process").spawn(out + "/sleep", ["600"], { detached: true, stdio: "ignore" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
require("node:fs").writeFileSync("started", "");
setTimeout(() => {}, 600000);
`;

/** The living processes that work in the project, found without Ralph's marks. A CLI's command line does not name it. */
function workingIn(p) {
  const script = 'for p in /proc/[0-9]*; do [ "$p/cwd" -ef "$1" ] && echo "$p"; done; true';
  return p.sh(`cd / && exec sh -c '${script}' sh "${p.dir}"`).split("\n").filter(Boolean);
}

describe.for(Object.entries(AGENTS))("%s", ([name, cli]) => {
  const { agent, request, overAcp } = cli;

  test("cancel during a command leaves nothing alive, and keeps the count", async ({ project, withAgent }) => {
    const p = project({ ...ONE_TASK, "stubborn.cjs": STUBBORN });
    const replies = [cli.write(join(p.dir, "a.txt")), cli.shell(`node stubborn.cjs ${p.out}`)];
    await withAgent(p, cli, ({ turn }) => replies[turn]);
    const run = p.start(["run", "--agent", agent]);
    await until(() => p.has("started"), "the command to start");
    // Ralph, the CLI, the command and its child.
    expect(workingIn(p).length).toBeGreaterThanOrEqual(4);

    expect(await p.ralph("cancel")).toExit(0);
    expect([130, 143]).toContain((await run.done).code);
    await until(() => workingIn(p).length === 0, "every process to end");
    expect(p.survivors()).toEqual([]);
    const status = await p.status();
    expect(status).toMatchObject({ outcome: "cancelled", tasks: { done: 0 } });
    // OpenCode tells of a request once its tools have ended.
    const requests = name === "opencode" ? 1 : 2;
    expect(status).toMatchObject(
      overAcp
        ? { costUsd: null, unknownCostCalls: 1 }
        : { tokens: requests * request.tokens, costUsd: expect.closeTo(requests * request.costUsd, 8) },
    );
  });
});
