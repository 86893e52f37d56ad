import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../agents/agent.ts";
import { customAgent, customName } from "../../agents/custom.ts";
import { describeThrown, UsageError } from "../../core/errors.ts";
import type { Cutoff, Failure, Reply } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import type { Custom } from "../../engine/session/session.ts";
import { redactor } from "../../system/process/redact.ts";
import type { Agent, AgentCall } from "./interfaces.ts";
import { SupervisedCall } from "./supervised-call.ts";

const MESSAGE_LENGTH = 256 * 1024;
const STOP_GRACE_MS = 2000;

/** Code in this process cannot be killed, and could change files behind the checks, so the run must not go on. */
const DID_NOT_STOP: Failure = {
  kind: "fatal",
  message: "it went on after its signal was aborted, and may still be at work",
  fix: "make it stop when `signal` aborts",
};

type Answer = Pick<Reply, "message" | "failure">;

export function adaptAgent(agent: Agent, env: NodeJS.ProcessEnv, cancel: AbortSignal): NonNullable<Custom["agent"]> {
  const redact = redactor(env);

  const ask = async (call: AgentCall): Promise<Answer> => {
    try {
      const message: unknown = await agent.call(call);
      if (typeof message !== "string")
        throw new UsageError(`its call gave ${typeof message}, and no message`, "return its final message, as text");
      return { message: redact(message).slice(-MESSAGE_LENGTH), failure: null };
    } catch (error) {
      const message = oneLine(redact(describeThrown(error)), 500);
      if (call.signal.aborted) return { message: "", failure: null };
      const fix = error instanceof UsageError ? redact(error.fix) : null;
      return { message: "", failure: fix === null ? { kind: "passing", message } : { kind: "fatal", message, fix } };
    }
  };

  return (choice, { settings, current }) => {
    if (choice.name !== customName(agent.name)) return null;
    const taskId = current?.job.kind === "task" ? current.job.task : null;
    return customAgent(choice, async (call: Call): Promise<Reply & { cutoff: Cutoff | null }> => {
      const supervised = new SupervisedCall(call, { settings, cancel, redact });
      const { prompt, cwd, readOnly } = call;
      const { signal, exec, log, spend } = supervised;
      const asking = ask({ prompt, cwd, taskId, model: choice.model, readOnly, signal, exec, log, spend });
      const answer = await Promise.race([asking, supervised.stopped.then(() => withinGrace(asking))]);
      const { cutoff } = supervised;
      const wasStopped = signal.aborted;
      await supervised.close();
      const failure = answer.failure ?? (wasStopped ? null : unenforcedLimit(settings, supervised));
      return { message: answer.message, failure: cutoff === "cancel" ? null : failure, denied: [], cutoff };
    });
  };
}

async function withinGrace(asking: Promise<Answer>): Promise<Answer> {
  const over = new AbortController();
  const late = sleep(STOP_GRACE_MS, { message: "", failure: DID_NOT_STOP }, { signal: over.signal });
  return Promise.race([asking, late]).finally(() => over.abort());
}

function unenforcedLimit({ maxCostUsd, maxTokens }: Settings, { usage }: SupervisedCall): Failure | null {
  const limit = maxCostUsd && usage.costUsd === null ? "maxCost" : maxTokens && usage.tokens === 0 ? "maxTokens" : null;
  if (!limit) return null;
  const message = `it did not tell what a call used, so \`${limit}\` cannot be held`;
  return { kind: "fatal", message, fix: "have it call `spend`, or set that limit to 0" };
}
