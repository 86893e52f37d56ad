// Only type-checked. Each expected error shows that a type is not `any`.
import type {
  Agent,
  AgentCall,
  Outcome,
  ResumeOptions,
  RunEvent,
  RunOptions,
  RunResult,
  Task,
  TaskSource,
} from "afk-ralph";
import { resume, run, UsageError } from "afk-ralph";

const task: Task = { id: "A", title: "First", status: "open" };
const tasks: TaskSource = { name: "memory", list: () => [task], update() {} };
const agent: Agent = { name: "echo", call: async ({ prompt }: AgentCall) => prompt };
const onEvent = (event: RunEvent): number => (event.type === "iteration-started" ? event.iteration : 0);

const options: RunOptions = { agent, tasks, onEvent, env: process.env, check: ["npm test"], model: process.env.MODEL };
const result: RunResult = await run(options);
const again: ResumeOptions = { agent, tasks, runId: result.runId, maxTime: 0 };
export const outcome: Outcome = (await resume(again)).outcome;
export const fix: string = new UsageError("A cause.", "A fix.").fix;

// @ts-expect-error
await run({ onFail: "ignore" });
// @ts-expect-error
await run({ maxTime: 3600 });
// @ts-expect-error
await run({ temporal: "localhost:7233" });
// @ts-expect-error
await resume({ goal: "The tests pass" });
// @ts-expect-error
await run({ onEvent: (event) => event.type === "no-such-event" });
// @ts-expect-error
await run({ onEvent: (event) => event.type === "check-finished" && event.result.noSuchField });
// @ts-expect-error
await run({ agent: { name: "mute", async call() {} } });
