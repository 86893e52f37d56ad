import { expect, test } from "vitest";
import { agentFor } from "../../src/core/agent-choice.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { recoveryFor } from "../../src/core/recovery.ts";
import { attemptsUsed, withRecovery } from "../../src/core/recovery-record.ts";

const COMMAND = { name: "cmd", model: null, command: "agent" };
const STRONG = { name: "claude", model: "strong", command: null };
const RESTARTED = [{ task: "T1", shelves: [], restartedIn: 2 }];
const SPLIT = [{ task: "T0", shelves: [], parts: ["T1", "T2"], sharesAttempts: true }];

const stateWith = ({ settings, input, recoveries, tasks = [] }) => ({
  settings: { ...defaultSettings("claude"), ...settings },
  input: { tasksFile: "TASKS.md", tracker: null, ...input },
  streaks: { idle: 0 },
  recoveries,
  tasks,
});

test.for([
  ["a second failure is mended", { failures: 2 }, undefined],
  ["a third restarts", { failures: 3 }, "restart"],
  ["or a second, with fewer attempts", { failures: 2, settings: { maxAttempts: 3 } }, "restart"],
  ["so does a third rejection", { failures: 3, causes: ["review"] }, "restart"],
  ["more attempts put the restart off", { failures: 4, settings: { maxAttempts: 10 } }, undefined],
  ["until half are used", { failures: 5, settings: { maxAttempts: 10 } }, "restart"],
  ["no limit does not", { failures: 3, settings: { maxAttempts: 0 } }, "restart"],
  ["the last attempt gets no help", { failures: 2, settings: { maxAttempts: 2 } }, undefined],
  ["nor does idleness", { failures: 3, idle: true }, undefined],
  ["nor the guard's objection", { failures: 3, causes: ["guard", "regression"] }, undefined],
  ["nor a conflict", { failures: 3, causes: ["conflict"] }, undefined],
  ["a failure after the restart splits", { failures: 4, recoveries: RESTARTED }, "split"],
  ["but not with a command", { failures: 4, recoveries: RESTARTED, settings: { agent: COMMAND } }, undefined],
  [
    "unless it escalates",
    { failures: 4, recoveries: RESTARTED, settings: { agent: COMMAND, escalate: STRONG } },
    "split",
  ],
  ["nor with a tracker", { failures: 4, recoveries: RESTARTED, input: { tasksFile: null, tracker: {} } }, undefined],
  ["nor once the planner has declined", { failures: 4, recoveries: [{ ...RESTARTED[0], parts: [] }] }, undefined],
  ["a part gets no help of its own", { failures: 3, recoveries: SPLIT }, undefined],
])("%s", ([, example, help]) => {
  const { failures, causes = ["task-check"], idle = false } = example;
  const refusals = causes.map((cause) => ({ cause }));
  expect(recoveryFor(stateWith(example), { id: "T1", attempts: failures - 1 }, { refusals, idle })).toBe(help);
});

test("a restart goes to the stronger agent, however late that was to come", () => {
  const example = { settings: { escalate: STRONG, escalateAfter: 9 }, tasks: [{ id: "T1", attempts: 2 }] };
  const agentWith = (recoveries) => agentFor(stateWith({ ...example, recoveries }), { kind: "task", task: "T1" });
  expect([agentWith([]).model, agentWith(RESTARTED).model]).toEqual([null, "strong"]);
});

test("a task and its parts share their attempts, until a block hands them to a person", () => {
  const tasks = Object.entries({ T0: 3, T1: 1, T2: 0, T3: 4 }).map(([id, attempts]) => ({ id, attempts }));
  const assessment = { evidence: { claims: { subject: "T2" } }, verdict: { block: {}, closed: [] } };
  const blocked = withRecovery({ recoveries: SPLIT }, { assessment, landing: { shelf: "ref" } });
  const used = (recoveries) => tasks.map((task) => attemptsUsed({ recoveries, tasks }, task));
  expect([used(SPLIT), used(blocked)]).toEqual([
    [4, 4, 4, 4],
    [3, 1, 0, 4],
  ]);
  expect(withRecovery({ recoveries: blocked }, { assessment, landing: { shelf: "ref" } })).toEqual(blocked);
});
