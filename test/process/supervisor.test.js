import { spawn } from "node:child_process";
import { join } from "node:path";
import { newOwnerMark } from "../../src/system/process/marks.ts";
import { Supervisor } from "../../src/system/process/supervisor.ts";
import { expect, test } from "../support/test.js";

const stall = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

test("a program's last lines are read even if the runner stalls as it exits", async ({ project }) => {
  const p = project();
  const never = new AbortController().signal;
  const lines = [];
  const { exit } = new Supervisor(p.env, newOwnerMark(), { cancel: never, hurry: never }).start(
    { argv: ["sh", "-c", "sleep 0.5; echo last"], onLine: (line) => lines.push(line) },
    { cwd: p.dir, log: join(p.out, "log"), timeoutMs: 0 },
  );
  // Node collects every child that has ended when it hears of one, so it can see an exit before the output.
  spawn("echo", { env: { PATH: "/usr/bin:/bin" } }).stdout.once("data", () => {
    stall(800);
    setImmediate(() => stall(1500));
  });
  stall(200);
  await exit;
  expect(lines).toEqual(["last"]);
});
