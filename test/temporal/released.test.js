// Runs that the releases stored on Temporal. Each archive has the project, its remote, RALPH_HOME and, in
// executions.json, what Ralph had put in each execution's history: the input and the updates of the memo.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Client, Connection } from "@temporalio/client";
import { storedRun } from "../support/stored-runs.js";
import { expect, expectLandedOnce, test } from "./support.js";

const AGENT = 'test -e "$TASK.txt" && touch "$OUT/found-$TASK"; work; result "<promise>TASK_DONE</promise>" 1';
/** Numbers from the enum `CommandType` of Temporal's API. */
const COMMAND = { complete: 4, modifyProperties: 16 };

async function storedOnTemporal(team, name, release = "0.1.0") {
  const t = team({}, AGENT, { name: "claude" });
  for (const folder of [t.dir, t.remote]) rmSync(folder, { recursive: true });
  storedRun(() => t, name, release);
  const executions = JSON.parse(readFileSync(join(t.base, "executions.json"), "utf8"));
  t.env.TEMPORAL_TASK_QUEUE = executions[0].input.opening[0].input.temporal.taskQueue;
  await loadIntoServer(t, executions);
  return t;
}

/** Temporal cannot import a history, so this answers each execution's first task with what the old worker recorded. */
async function loadIntoServer(t, executions) {
  const connection = await Connection.connect({ address: t.address });
  const { workflow, workflowService: service } = new Client({ connection });
  const [namespace, taskQueue] = ["default", t.env.TEMPORAL_TASK_QUEUE];
  let previous = null;
  for (const { type, input, memos, isOpen } of executions) {
    const options = { workflowId: `ralph-${t.runId()}`, taskQueue, args: [{ ...input, previous }] };
    previous = (await workflow.start(type, options)).firstExecutionRunId;
    const poll = () => service.pollWorkflowTaskQueue({ namespace, taskQueue: { name: taskQueue } });
    const { taskToken } = await connection.withDeadline(Date.now() + 60_000, poll);
    const commands = memos.map(({ journal }) => ({
      commandType: COMMAND.modifyProperties,
      modifyWorkflowPropertiesCommandAttributes: { upsertedMemo: { fields: { journal: payloadOf(journal) } } },
    }));
    const end = { commandType: COMMAND.complete, completeWorkflowExecutionCommandAttributes: {} };
    await service.respondWorkflowTaskCompleted({
      namespace,
      taskToken,
      commands: isOpen ? commands : [...commands, end],
    });
  }
  await connection.close();
}

function payloadOf(value) {
  return { metadata: { encoding: Buffer.from("json/plain") }, data: Buffer.from(JSON.stringify(value)) };
}

test("a stopped run with lanes attaches to a new clone, shows, and resumes on a new worker", async ({ team }) => {
  const t = await storedOnTemporal(team, "temporal-stopped");
  const runId = t.runId();
  for (const folder of [t.dir, t.env.RALPH_HOME]) rmSync(folder, { recursive: true });
  execFileSync("git", ["clone", "-q", t.remote, t.dir], { env: t.env });

  expect(await t.ralph("attach", runId, "--temporal", t.address)).toExit(0);
  const tasks = { done: 3, open: 1 };
  expect(await t.status()).toMatchObject({ outcome: "cancelled", iterations: 5, costUsd: 4, tasks });
  expect((await t.ralph("logs")).stdout).toMatch(/Refused: `test ! -e broken`.*Approved.*Resumed.*Done: T3/s);
  expect((await t.ralph("diff", "2")).stdout).toContain("+T2");
  expect((await t.ralph("report", "--out", "-")).stdout).toContain("T3.txt");

  await t.worker();
  expect(await t.ralph("resume")).toExit(0);
  expect(await t.status()).toMatchObject({ verified: true, iterations: 6, costUsd: 5, tasks: { done: 4 } });
  expect(t.notes("found-")).toEqual(["found-T4"]);
  expectLandedOnce(t, 4);
});

test("a run that was left open is not replayed, and goes on after a cancel and a resume", async ({ team }) => {
  const t = await storedOnTemporal(team, "temporal-open");
  await t.worker();
  expect(await t.ralph("attach", t.runId(), "--temporal", t.address)).toExit(0);
  expect(await t.status()).toMatchObject({ state: "running", tasks: { done: 2, open: 1 } });
  expect(await t.ralph("cancel")).toExit(0);
  expect(t.calls()).toBe(0);

  // The run has been live ever since it was stored, and all of that is run time.
  expect(await t.ralph("resume", "--max-time", "0")).toExit(0);
  expect(await t.status()).toMatchObject({ verified: true, costUsd: 3, tasks: { done: 3 } });
  expectLandedOnce(t, 3);
});

test("a stopped run that 0.2.0 stored attaches and resumes", async ({ team }) => {
  const t = await storedOnTemporal(team, "temporal-stopped", "0.2.0");
  await t.agent("work; claim").worker();
  expect(await t.ralph("attach", t.runId(), "--temporal", t.address)).toExit(0);
  expect(await t.status()).toMatchObject({ outcome: "cancelled", tasks: { done: 3, open: 1 } });
  expect(await t.ralph("resume")).toExit(0);
  expectLandedOnce(t, 4);
});
