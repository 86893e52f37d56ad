import { spawn } from "node:child_process";
import { once } from "node:events";
import { wordsOf } from "../support/parse.js";
import { linkTool } from "../support/tools.js";
import { expect, expectLandedOnce, taskList, test } from "./support.js";

const SERVER = "temporal server start-dev --db-filename temporal.db";
const WORKER = "ralph worker --temporal localhost:7233 --lanes 2";
const RUN = "ralph run --temporal localhost:7233 --parallel 4";

test("the commands of docs/temporal.md complete a run", async ({ team, onTestFinished }) => {
  const t = team({ "TASKS.md": taskList(4) }, `work; result "<promise>TASK_DONE</promise>" 0.1`, { name: "claude" });
  delete t.env.TEMPORAL_TASK_QUEUE;
  linkTool("temporal", t.bin);
  const [program, ...args] = wordsOf(SERVER);
  const server = spawn(program, args, { cwd: t.home, env: t.env, stdio: ["ignore", "pipe", "ignore"] });
  onTestFinished(() => server.kill("SIGKILL"));
  // It prints nothing here if the port is another server's.
  const [greeting] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  expect(String(greeting)).toContain("CLI");

  await t.start(wordsOf(WORKER).slice(1), { cwd: t.home }).prints(" serves ");
  expect(await t.ralph(...wordsOf(RUN).slice(1))).toExit(0);
  expectLandedOnce(t, 4);
});
