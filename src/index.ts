// The library. Every name here is promised for good.
export { UsageError } from "./core/errors.ts";
export type { Outcome, RunEvent } from "./core/events.ts";
export type { Agent, AgentCall, Task, TaskSource } from "./library/interfaces.ts";
export type { ResumeOptions, RunOptions, RunResult } from "./library/options.ts";
export { resume, run } from "./library/run.ts";
