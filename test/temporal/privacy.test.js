import { readdirSync } from "node:fs";
import { attempts, DONE, withBubblewrap, withNamedAgent } from "../sandbox/support.js";
import { linkTool } from "../support/tools.js";
import { expect, expectLandedOnce, payloadsOf, taskList, test } from "./support.js";

const KEY = "sk-ant-api03-0123456789abcdefghijklmnop";
const allOnRemote = (t) => t.sh(`git --git-dir ${t.remote} cat-file --batch-all-objects --batch | tr -d '\\000'`);

test("no secret and no bulk output enters the history, and logs on the remote are capped", async ({ team }) => {
  const script = `yes bulk-of-the-agent | head -c 3000000; echo "$ANTHROPIC_API_KEY"; echo "KEY=$ANTHROPIC_API_KEY" > .env
work; git add -A; git commit -qm "T1 with the key"; env > "$OUT/env"
echo "It is $ANTHROPIC_API_KEY"; claim`;
  const t = team({ "TASKS.md": taskList(1) }, script);
  const credentials = { TEMPORAL_GRPC_META_TOKEN: "the-workers-own", TEMPORAL_API_KEY: "", ANTHROPIC_API_KEY: KEY };
  await t.worker({ env: credentials });
  const check = `yes bulk-of-the-check | head -c 3000000; echo "$ANTHROPIC_API_KEY"`;
  expect(await t.runThere("--check", check, "--no-local-logs")).toExit(0);

  const history = payloadsOf(t);
  expect(history).toContain("iteration-started");
  expect(history.length).toBeLessThan(100_000);
  expect(history.match(/bulk-of-the-agent/g).length).toBeLessThan(500);
  for (const text of [KEY, "the-workers-own", t.dir]) expect(history).not.toContain(text);
  expect(t.noted("env")).not.toMatch(/TEMPORAL_(?:GRPC_META|API_KEY)/);

  const logs = t.onRemote("for-each-ref", "--format=%(refname)", `refs/ralph/${t.runId()}/logs`).split("\n");
  const sizes = logs.flatMap((ref) => t.onRemote("ls-tree", "-r", "--format=%(objectsize)", ref).split("\n"));
  expect(Math.max(...sizes)).toBeGreaterThan(200_000);
  expect(Math.max(...sizes)).toBeLessThan(300_000);
  expect(t.sh(`git --git-dir ${t.remote} cat-file --batch-all-objects --batch | grep -ac ${KEY} || :`)).toBe("0");
});

test("the middle of a long reply stays out of the history, and the signals are those of the whole", async ({
  team,
}) => {
  const script = `filler() { yes filler | head -n 2000; }
work; filler; echo middle-$((6 * 7))
if [ $N = 1 ]; then echo '~~~'; filler; claim; else claim; filler; fi`;
  const t = team({ "TASKS.md": taskList(1) }, script);
  await t.worker();
  expect(await t.runThere("--check", "true", "--no-local-logs")).toExit(0);

  expect(t.eventsOf("iteration-assessed").map(({ evidence }) => evidence.signals.taskDone)).toEqual([false, true]);
  expect(payloadsOf(t)).not.toContain("middle-42");
  expect((await t.ralph("logs", "2")).stdout).toContain("middle-42");
});

test("a hidden check's output reaches neither the remote nor the agent's clone", async ({ team }) => {
  const t = team(
    { "TASKS.md": taskList(1) },
    `git log --all -p > "$OUT/seen"; work; touch "call-$CALL"; claim; promise`,
  );
  await t.worker();
  const hidden = ["--hidden-check", "echo answer-$((6 * 7)); test -e call-2"];
  const first = await t.runThere(...hidden, "--no-local-logs", "--max-iterations", "1");
  expect(first.stdout).toContain("answer-42");
  expect(await t.ralph("resume", "--max-iterations", "2")).toExit(0);

  expect(allOnRemote(t) + t.noted("seen")).not.toContain("answer-42");
  expect((await t.ralph("logs")).stdout).toContain("stays on its worker");
});

test("a password in the remote's address stays on this machine", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(1) }, "work; claim");
  t.git("remote", "set-url", "origin", "https://me:hunter2@127.0.0.1:1/shed.git");
  const { stdout } = await t.runThere("--dry-run", "--json");
  expect(JSON.parse(stdout).input.temporal.remote).toEqual({ name: "origin", url: "https://127.0.0.1:1/shed.git" });
});

test.for(["1", "2"])("with %s lanes, --sandbox keeps the agent from the remote", async (lanes, { team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "");
  const script = `touch ${t.remote}/breach; echo $RALPH_TASK_ID > $RALPH_TASK_ID.txt; echo '<promise>TASK_DONE</promise>'`;
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, t.bin);
  await t.worker({ lanes: 2 });
  const flags = ["--temporal", t.address, "--parallel", lanes, "--sandbox", "--check", "true"];

  expect(await t.ralph("run", "--agent-cmd", script, ...flags)).toExit(0);
  expectLandedOnce(t, 2);
  expect(readdirSync(t.remote)).not.toContain("breach");
});

test("a worker confines a named agent if it can, and says so if it cannot", async ({ team }) => {
  const t = team({ "TASKS.md": taskList(2) }, "");
  withNamedAgent(
    t,
    `${attempts({ home: "touch ~/file", records: 'ls "$RALPH_HOME"/workers/*.js' }, "$TASK")}; work; ${DONE}`,
  );
  const first = await t.worker();
  const run = await t.ralph("run", "--temporal", t.address, "--check", "true", "--max-iterations", "1");
  expect(run.stdout).toContain("the agent is not confined: bubblewrap is not installed");
  first.child.kill("SIGTERM");
  await first.done;
  await withBubblewrap(t).worker();
  expect(await t.ralph("resume", "--max-iterations", "2")).toExit(0);
  expect([t.noted("T1"), t.noted("T2")]).toEqual(["home\nrecords", ""]);
});
