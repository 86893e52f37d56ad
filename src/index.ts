// The library. Every name here is promised for good.

export type { Agent, AgentCall, Task, TaskSource } from "./app/library/interfaces.ts";
export type { ResumeOptions, RunOptions, RunResult } from "./app/library/options.ts";
export { resume, run } from "./app/library/run.ts";
export { UsageError } from "./core/errors.ts";
export type { Outcome, RunEvent } from "./core/events.ts";
