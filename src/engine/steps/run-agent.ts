import { assignedTask } from "../../core/jobs.ts";
import { required } from "../../core/state.ts";
import { detect, stackTools } from "../../gates/checks/detect.ts";
import type { Run } from "../context.ts";
import { callAgent } from "./call-agent.ts";
import type { Prepared } from "./prepare.ts";

/** The second half of an `iterate` step: calls the agent in a new process, and records its reply. */
export async function runAgent(run: Run, prepared: Prepared): Promise<void> {
  const { state, cwd } = run;
  const { number: iteration, job, folder } = required(state.current, "iteration");
  const task = assignedTask(state.tasks, job);
  const result = await callAgent(run, {
    ...prepared,
    agent: required(state.call, "call").agent,
    iteration,
    folder,
    env: { RALPH_ROLE: "work", RALPH_TASK_ID: task?.id, RALPH_TASK_TITLE: task?.title },
    tools: stackTools(state.input.stacks, detect(cwd).stacks),
    readOnly: false,
    onUsage: (usage) => run.record({ type: "agent-usage", iteration, usage }),
  });
  run.record({ type: "agent-finished", iteration, ...result });
}
