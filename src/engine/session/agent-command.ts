import { devNull } from "node:os";
import type { Agent, RunAgentCommand } from "../../agents/agent.ts";
import { agentProgram } from "../../agents/environment.ts";
import type { Settings } from "../../core/settings.ts";
import { Tail } from "../../system/process/lines.ts";
import type { Program } from "../../system/process/program.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { Cancelled } from "../context.ts";

const ANSWER_TIMEOUT_MS = 60_000;
const MAX_ANSWER_LENGTH = 16 * 1024;

/** Returns a function that runs short commands, such as a login query, in the agent's environment and sandbox. */
export function agentCommandRunner(
  agent: Agent,
  settings: Settings,
  supervisor: Supervisor,
  cwd: string,
): RunAgentCommand {
  return async (argv, env = {}) => {
    const output = { stdout: new Tail(MAX_ANSWER_LENGTH), stderr: new Tail(MAX_ANSWER_LENGTH) };
    const program: Program = { argv, env, onLine: (line, stream) => output[stream].add(line) };
    const bounds = { cwd, timeoutMs: ANSWER_TIMEOUT_MS, log: devNull };
    const { code, stopped } = await supervisor.start(agentProgram(program, agent, settings, supervisor.env), bounds)
      .exit;
    if (stopped === "cancel") throw new Cancelled();
    return { code: stopped ? null : code, stdout: output.stdout.text(), stderr: output.stderr.text() };
  };
}
