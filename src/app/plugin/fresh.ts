import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { refuseUnfitAgents } from "../../agents/agents.ts";
import { MachineError } from "../../core/errors.ts";
import { closePreviousRun, refuseUnapprovedWork, runToEnd, withNewRun } from "../../engine/session/launch.ts";
import { type Request, setUp } from "../../engine/session/setup.ts";
import { retryUntil } from "../../system/http/http.ts";
import { banner } from "../../ui/text/banner.ts";
import { summary } from "../../ui/text/summary.ts";
import { overviewOf } from "../overview.ts";
import { type Hook, stopWithSession } from "./hook.ts";
import { officialPluginWarnings } from "./official.ts";
import { type Answer, answers } from "./protocol.ts";

const IN_THE_BACKGROUND =
  "It runs in the background, and ends when this session does. /ralph-status shows it, and /cancel-ralph stops it.";

/** Passes the event to a runner that outlives this hook, and resolves to its first answer. */
export async function startRunner({ host, event, conversation }: Hook): Promise<Answer> {
  const [program = "", ...args] = host.ralph;
  const runner = spawn(program, [...args, "hook", `${conversation.pid}`], {
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  runner.stdin.end(JSON.stringify(event));
  for await (const line of createInterface(runner.stdout)) {
    runner.stdout.destroy();
    runner.unref();
    return JSON.parse(line);
  }
  throw new MachineError("The runner died before it answered. See `ralph status`.");
}

/**
 * Runs the ordinary loop for as long as the session lasts. A headless session would end as soon as it had an answer, so
 * it gets one only when the run is over.
 */
export async function runFresh(hook: Hook, request: Request, answerEarly: (answer: Answer) => void): Promise<Answer> {
  const { env, cancel } = hook.host;
  const host = { ...hook.host, onEvent() {} };
  stopWithSession(hook, hook.loopStore.watchSession());
  refuseUnapprovedWork(await closePreviousRun(host, request.root));
  const setup = await setUp(request, env, retryUntil(cancel.signal));
  refuseUnfitAgents(setup.settings, request.cwd, env);
  return withNewRun(host, setup, async (run) => {
    const overview = overviewOf(setup);
    const opening = [...banner(`Ralph, run ${run.state.runId}`, overview), ...officialPluginWarnings(request.cwd, env)];
    if (!hook.headless) answerEarly(answers.reply([...opening, IN_THE_BACKGROUND]));
    const ending = await runToEnd(host, run);
    return answers.reply([...opening, "", ...summary(run.state, ending)]);
  });
}
