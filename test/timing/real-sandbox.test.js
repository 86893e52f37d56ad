import { expectNothingLeft, NOTE_TMPDIR, SANDBOX, test } from "../real/sandbox.js";
import { expect } from "../real/support.js";

test("on cancel a command gets its time to stop", async ({ boxed }) => {
  const p = boxed().agent(
    `${NOTE_TMPDIR}; escape; trap 'trap "" TERM; sleep 0.1; echo yes > "$OUT/tidied"; exit' TERM; hang`,
  );
  const { done } = p.startRun(...SANDBOX);
  await p.agentReaches("hanging");
  expect(await p.ralph("cancel")).toExit(0);
  expect(await done).toExit(130);
  expect(p.noted("tidied")).toBe("yes");
  expectNothingLeft(p);
});

test("on Ctrl+C an agent that winds down is interrupted, keeps its network, and reports its cost", async ({
  boxed,
  serve,
}) => {
  const { host, asked } = await serve();
  const windDown = `curl -s ${host}/last > /dev/null; result Stopped 0.25; exit`;
  const p = boxed().agent(`${NOTE_TMPDIR}; trap '${windDown}' INT; hang & wait`, "claude");
  const { child, done } = p.start(["run", ...SANDBOX, "--allow-host", host]);
  await p.agentReaches("hanging");
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(asked).toEqual(["/last"]);
  expect(await p.status()).toMatchObject({ costUsd: 0.25 });
  expectNothingLeft(p);
});
