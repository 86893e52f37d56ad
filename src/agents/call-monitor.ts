import type { Activity, Failure, Reply } from "../core/events.ts";
import type { UsageWindow } from "../core/usage-windows.ts";
import { Tail } from "../system/process/lines.ts";
import type { Exit, RunningProgram } from "../system/process/program.ts";
import { redactor } from "../system/process/redact.ts";
import { type CallContext, EXIT_GRACE_MS } from "./agent.ts";
import { Allowance } from "./allowance.ts";
import { type Advice, classifyFault, describeExit, type Fault, failureAtCutoff, wasCutOff } from "./failures.ts";
import { type Cli, startCli } from "./json-lines.ts";
import { Meter } from "./meter.ts";
import { loadPricer, type Pricer } from "./prices.ts";
import { type SessionLayout, sessionReader } from "./session-files.ts";

/** Only the end of a streamed message is kept, because the signals are there. */
const MESSAGE_LENGTH = 256 * 1024;
const POLL_MS = 250;
/** Some CLIs retry through an outage without a word, so a call that never had an answer says nothing of its task. */
const NO_ANSWER: Failure = {
  kind: "passing",
  outage: "network",
  message: "its model gave no answer before --idle-timeout",
};

type MonitorOptions = CallContext & { advice: Advice };

/** Builds the reply to one call. The agent's adapter translates each event of its CLI into a method call here. */
export class CallMonitor {
  readonly meter: Meter;
  readonly #options: MonitorOptions;
  readonly #redact: (text: string) => string;
  readonly #allowance: Allowance;
  readonly #denied = new Set<string>();
  #running: RunningProgram | undefined;
  #readSessions: (() => boolean) | undefined;
  /** An error in a poll, such as a full disk under the journal, is kept here until `reply` can throw it. */
  #pollError: unknown;
  #stderr = new Tail(0);
  #started = false;
  #answered = false;
  #chunks = "";
  #message = "";
  #fault: Fault | null = null;
  #end: "finished" | "cut-short" | null = null;

  static async open(options: MonitorOptions): Promise<CallMonitor> {
    return new CallMonitor(options, await loadPricer());
  }

  private constructor(options: MonitorOptions, pricer: Pricer) {
    this.#options = options;
    this.#redact = redactor(options.env);
    this.#allowance = new Allowance(options.settings);
    this.meter = new Meter(pricer, options.call.onUsage);
  }

  /** The call has finished, failed or reached a limit. */
  get hasEnded(): boolean {
    return this.#end !== null || this.#fault !== null;
  }

  /** Starts the program. These CLIs take no cost cap, so the monitor stops one that has spent its budget. */
  start(cli: Cli): RunningProgram {
    const { running, stderr } = startCli(this.#options.call, {
      ...cli,
      onStdout: (line) => {
        this.#started ||= line.startsWith("{");
        cli.onStdout(line);
        this.#enforceBudget();
      },
    });
    this.#running = running;
    this.#stderr = stderr;
    return running;
  }

  /** Polls the CLI's session files. A write there counts as activity, even when the CLI prints nothing. */
  follow(layout: SessionLayout): void {
    const running = this.#running;
    if (!running || this.#readSessions) return;
    this.#readSessions = sessionReader(layout);
    const poll = setInterval(() => {
      try {
        this.catchUp();
        this.#enforceBudget();
      } catch (error) {
        this.#pollError ??= error;
        running.dismissIn(0);
      }
    }, POLL_MS);
    const stop = (): void => clearInterval(poll);
    running.exit.then(stop, stop);
  }

  /** Reads the session files now, so that they are counted before the event at hand. */
  catchUp(): void {
    if (this.#readSessions?.()) this.#running?.noteActivity();
  }

  /** Shows a subagent's activity, which has no bearing on the final message. */
  showSubagent(activities: Activity[]): void {
    for (const activity of activities) {
      const key = activity.kind === "tool" ? "detail" : "text";
      const words = activity.kind === "tool" ? activity.detail : activity.text;
      // A session file has not been through the supervisor, which redacts the output.
      this.#options.call.onActivity({ ...activity, [key]: this.#redact(words) });
    }
  }

  /** The final message is the last text, if no tool was used after it. */
  show(activity: Activity): void {
    this.endMessage();
    if (activity.kind === "text") this.#message = activity.text;
    if (activity.kind === "tool") this.#message = "";
    if (activity.kind !== "stderr") this.#answered = true;
    this.#options.call.onActivity(activity);
  }

  /** Adds a chunk of a streamed message, which may end in the middle of a word. */
  addChunk(text: string): void {
    this.#chunks += text;
    if (this.#chunks.length > 2 * MESSAGE_LENGTH) this.#chunks = this.#chunks.slice(-MESSAGE_LENGTH);
  }

  endMessage(): void {
    // A key that was split between chunks has not been redacted yet.
    const text = this.#redact(this.#chunks);
    this.#chunks = "";
    if (text.trim() !== "") this.show({ kind: "text", text });
  }

  /** Takes in how much of a subscription is used, and ends the call if that must be spared. */
  reportWindows(windows: UsageWindow[]): void {
    this.#allowance.report(windows);
    if (this.#allowance.stop && !this.#end) this.cutShort(EXIT_GRACE_MS);
  }

  deny(rules: string[]): void {
    for (const rule of rules) this.#denied.add(rule);
  }

  /** Marks the turn as ended, unless the agent resumes within `graceMs`. */
  finish(graceMs = EXIT_GRACE_MS): void {
    this.#end = "finished";
    this.#fault = null;
    this.#running?.dismissIn(graceMs);
  }

  /**
   * Ends a call that has reached a limit. Unless that is a subscription's, it is not a failure, so the work is judged
   * like any other. The delay lets the agent print a result that is ready.
   */
  cutShort(graceMs = EXIT_GRACE_MS / 10): void {
    this.#end = "cut-short";
    this.#running?.dismissIn(graceMs);
  }

  /** Marks the call as failed, unless the agent resumes within `graceMs`. Null waits for the agent to give up. */
  fail(fault: Fault, graceMs: number | null = EXIT_GRACE_MS): void {
    if (this.#end === "cut-short") return;
    this.#end = null;
    this.#fault = fault;
    this.#running?.dismissIn(graceMs);
  }

  /** Withdraws an earlier ending or failure, because the agent is working again. */
  resume(): void {
    if (this.#end === "cut-short") return;
    this.#end = this.#fault = null;
    this.#running?.dismissIn(null);
  }

  classify(fault: Fault): Failure {
    const progress = { started: this.#started, answered: this.#answered || this.meter.usage.tokens > 0 };
    return classifyFault(fault, progress, this.#options.advice, Date.now());
  }

  reply(exit: Exit, fromExit: Partial<Fault> = {}): Reply {
    if (this.#pollError) throw this.#pollError;
    this.catchUp();
    this.endMessage();
    const message = this.#end === "finished" ? this.#message : "";
    return { message, failure: this.#failure(exit, fromExit), denied: [...this.#denied], ...this.#allowance.inReply };
  }

  #failure(exit: Exit, fromExit: Partial<Fault>): Failure | null {
    if (this.#end === "finished") return this.#unenforceableLimit();
    if (this.#end) return this.#allowance.stop;
    if (wasCutOff(exit)) {
      const wasSilent = exit.stopped === "idle-timeout" && !this.#answered && this.meter.usage.tokens === 0;
      return failureAtCutoff(exit, this.#fault ? this.classify(this.#fault) : wasSilent ? NO_ANSWER : null);
    }

    // Once the agent is under way, its stderr may quote a tool or a file, and tells nothing of why it ended.
    const message = (!this.#started && this.#stderr.text().trim()) || describeExit(exit);
    const failure = this.classify({ message, ...this.#fault, ...fromExit });
    const wasRejected = !this.#started || (this.#fault && !this.#answered);
    if (wasRejected && this.meter.usage.tokens === 0) this.meter.set({ costUsd: this.meter.usage.costUsd ?? 0 });
    return failure;
  }

  #enforceBudget(): void {
    const { budgetUsd } = this.#options.call;
    const spent = budgetUsd !== null && (this.meter.total.costUsd ?? 0) >= budgetUsd;
    if (spent && !this.#end && !this.#fault) this.cutShort();
  }

  /** With some agents and models, only a whole call shows that a limit which the user set would never be reached. */
  #unenforceableLimit(): Failure | null {
    const { maxCostUsd, maxTokens } = this.#options.settings;
    const { costUsd, tokens } = this.meter.usage;
    const flag = maxCostUsd && costUsd === null ? "--max-cost" : maxTokens && tokens === 0 ? "--max-tokens" : null;
    if (!flag) return null;
    const message = `it did not tell what a call used, so ${flag} cannot be held`;
    return { kind: "fatal", message, fix: `lift that limit with ${flag} 0, or choose another agent or model` };
  }
}
