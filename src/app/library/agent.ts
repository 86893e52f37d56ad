import { once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Call } from "../../agents/agent.ts";
import { customAgent, customName } from "../../agents/custom.ts";
import { vendorsFailure } from "../../agents/failures.ts";
import { describeThrown, UsageError } from "../../core/errors.ts";
import type { Cutoff, Failure, Reply } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import { NO_USAGE, type Usage } from "../../core/spend.ts";
import { oneLine } from "../../core/text.ts";
import type { Custom } from "../../engine/session/session.ts";
import { AwakeTimer } from "../../system/process/awake-timer.ts";
import { Tail } from "../../system/process/lines.ts";
import type { RunningProgram } from "../../system/process/program.ts";
import { redactor } from "../../system/process/redact.ts";
import type { Agent, AgentCall } from "./interfaces.ts";

const MESSAGE_LENGTH = 256 * 1024;
const STOP_GRACE_MS = 2000;

/** Code in this process cannot be killed, and could change files behind the checks, so the run must not go on. */
const DID_NOT_STOP: Failure = {
  kind: "fatal",
  message: "it went on after its signal was aborted, and may still be at work",
  fix: "make it stop when `signal` aborts",
};

type Answer = Pick<Reply, "message" | "failure">;

const OUTPUT_LENGTH = 256 * 1024;
/** An agent often reports its cost just before its result, so a call that reaches the cap gets this much longer. */
const RESULT_GRACE_MS = 500;

interface CallContext {
  settings: Settings;
  cancel: AbortSignal;
  redact(text: string): string;
}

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
      if (fix !== null) return { message: "", failure: { kind: "fatal", message, fix } };
      return { message: "", failure: vendorsFailure([message], Date.now()) ?? { kind: "passing", message } };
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

/** Does for one call of an in-process agent what `Supervisor` does for a program: it limits, logs and ends it. */
class SupervisedCall {
  readonly #stop = new AbortController();
  readonly signal = this.#stop.signal;
  /** Resolves once the call has been told to stop, and its programs have ended. */
  readonly stopped = once(this.signal, "abort").then(() =>
    Promise.allSettled([...this.#programs].map(({ exit }) => exit)),
  );
  cutoff: Cutoff | null = null;
  usage: Usage = NO_USAGE;
  readonly #call: Call;
  readonly #context: CallContext;
  readonly #programs = new Set<RunningProgram>();
  readonly #timers: Partial<Record<"timeout" | "idle" | "budget", AwakeTimer>> = {};
  #isOver = false;

  constructor(call: Call, context: CallContext) {
    this.#call = call;
    this.#context = context;
    const { timeoutMs, idleTimeoutMs } = context.settings;
    setMaxListeners(0, this.signal);
    if (timeoutMs) this.#timers.timeout = this.#stopIn(timeoutMs, "timeout");
    if (idleTimeoutMs) this.#timers.idle = this.#stopIn(idleTimeoutMs, "idle-timeout");
    if (context.cancel.aborted) this.#onCancel();
    context.cancel.addEventListener("abort", this.#onCancel);
  }

  readonly exec: AgentCall["exec"] = async (argv, { stdin } = {}) => {
    this.signal.throwIfAborted();
    if (!Array.isArray(argv) || argv.length === 0 || argv.some((word) => typeof word !== "string"))
      throw new UsageError("it gave `exec` no list of words", 'call it as in exec(["git", "status"])');
    const output = { stdout: new Tail(OUTPUT_LENGTH), stderr: new Tail(OUTPUT_LENGTH) };
    const onLine = (text: string, stream: keyof typeof output): void => {
      output[stream].add(text);
      this.#show(stream === "stdout" ? "text" : "stderr", text);
    };
    const running = this.#call.start({ argv, stdin, maxLineLength: OUTPUT_LENGTH, onLine });
    this.#programs.add(running);
    const { code, stopped } = await running.exit.finally(() => this.#programs.delete(running));
    if (stopped) this.#end(stopped === "dismissed" ? null : stopped);
    return { code, stdout: output.stdout.text(), stderr: output.stderr.text() };
  };

  readonly log: AgentCall["log"] = (text) => this.#show("text", this.#context.redact(String(text)));

  readonly spend: AgentCall["spend"] = ({ costUsd, tokens = 0 }) => {
    if (this.#isOver) return;
    if (![costUsd ?? 0, tokens].every((figure) => Number.isFinite(figure) && figure >= 0))
      throw new UsageError(`it gave \`spend\` a cost of ${costUsd} and ${tokens} tokens`, "give numbers from 0 up");
    const cost = costUsd === undefined ? this.usage.costUsd : (this.usage.costUsd ?? 0) + costUsd;
    this.usage = { ...this.usage, costUsd: cost, tokens: this.usage.tokens + tokens };
    this.#timers.idle?.restart();
    this.#call.onUsage(this.usage);
    const { budgetUsd } = this.#call;
    if (budgetUsd !== null && (cost ?? 0) >= budgetUsd) this.#timers.budget ??= this.#stopIn(RESULT_GRACE_MS, null);
  };

  /** Ends what the agent has left running. Nothing that it does afterwards reaches the run. */
  async close(): Promise<void> {
    this.#isOver = true;
    for (const timer of Object.values(this.#timers)) timer.clear();
    this.#context.cancel.removeEventListener("abort", this.#onCancel);
    this.#end(null);
    await this.stopped;
  }

  #show(kind: "text" | "stderr", text: string): void {
    if (this.#isOver) return;
    this.#timers.idle?.restart();
    this.#call.onActivity({ kind, text });
  }

  readonly #onCancel = (): void => this.#end("cancel");

  #stopIn(ms: number, cutoff: Cutoff | null): AwakeTimer {
    return new AwakeTimer(ms, () => this.#end(cutoff));
  }

  #end(cutoff: Cutoff | null): void {
    if (this.signal.aborted) return;
    this.cutoff = cutoff;
    this.#stop.abort();
    for (const program of this.#programs) program.dismissIn(0);
  }
}
