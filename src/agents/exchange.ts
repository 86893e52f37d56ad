import type { Activity, Failure, Reply } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { Tail } from "../system/process/lines.ts";
import type { Exit, Running } from "../system/process/program.ts";
import { redactor } from "../system/process/redact.ts";
import { type Call, EXIT_GRACE_MS } from "./agent.ts";
import { classifyFault, describeExit, type Fault, type Remedies, wasCutOff } from "./failures.ts";
import { type Cli, startCli } from "./json-lines.ts";
import { Meter } from "./meter.ts";
import { loadPricer, type Pricer } from "./prices.ts";
import type { SessionFiles } from "./session-files.ts";

/** Of a message that comes in pieces, only the end is kept. Signals are there. */
const MESSAGE_LENGTH = 256 * 1024;
const POLL_MS = 250;

interface Parties {
  call: Call;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  remedies: Remedies;
}

/** One call of an agent, in the terms that all share. The agent's own file tells it what each event means. */
export class Exchange {
  readonly meter: Meter;
  readonly #parties: Parties;
  readonly #redact: (text: string) => string;
  readonly #denied = new Set<string>();
  #running: Running | undefined;
  #sessions: SessionFiles | undefined;
  /** What went wrong in a poll, such as a full disk under the journal. */
  #pollError: unknown;
  #stderr = new Tail(0);
  #started = false;
  #answered = false;
  #pieces = "";
  #message = "";
  #fault: Fault | null = null;
  #end: "finished" | "cut-short" | null = null;

  static async open(parties: Parties): Promise<Exchange> {
    return new Exchange(parties, await loadPricer());
  }

  private constructor(parties: Parties, pricer: Pricer) {
    this.#parties = parties;
    this.#redact = redactor(parties.env);
    this.meter = new Meter(pricer, parties.call.onUsage);
  }

  /** Starts the program. None of these takes a cost cap, so it is stopped once it has spent what is left. */
  start(cli: Cli): Running {
    const { running, stderr } = startCli(this.#parties.call, {
      ...cli,
      onStdout: (line) => {
        this.#started ||= line.startsWith("{");
        cli.onStdout(line);
        this.#holdBudget();
      },
    });
    this.#running = running;
    this.#stderr = stderr;
    return running;
  }

  /** Reads the CLI's session files while it runs. What it writes there is activity, though it may print nothing. */
  follow(sessions: SessionFiles): void {
    const running = this.#running;
    if (!running || this.#sessions) return;
    this.#sessions = sessions;
    const poll = setInterval(() => {
      try {
        this.catchUp();
        this.#holdBudget();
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
    if (this.#sessions?.catchUp()) this.#running?.noteActivity();
  }

  /** What a subagent does has no bearing on the final message. */
  showSubagent(activities: Activity[]): void {
    for (const activity of activities) {
      const key = activity.kind === "tool" ? "detail" : "text";
      const words = activity.kind === "tool" ? activity.detail : activity.text;
      // A session file has not been through the supervisor, which redacts the output.
      this.#parties.call.onActivity({ ...activity, [key]: this.#redact(words) });
    }
  }

  /** The final message is the last text, if no tool was used after it. */
  show(activity: Activity): void {
    this.endMessage();
    if (activity.kind === "text") this.#message = activity.text;
    if (activity.kind === "tool") this.#message = "";
    if (activity.kind !== "stderr") this.#answered = true;
    this.#parties.call.onActivity(activity);
  }

  /** A piece of a message, which may end in the middle of a word. */
  addPiece(text: string): void {
    this.#pieces += text;
    if (this.#pieces.length > 2 * MESSAGE_LENGTH) this.#pieces = this.#pieces.slice(-MESSAGE_LENGTH);
  }

  endMessage(): void {
    // A key that was split between pieces has not been redacted yet.
    const text = this.#redact(this.#pieces);
    this.#pieces = "";
    if (text.trim() !== "") this.show({ kind: "text", text });
  }

  deny(rules: string[]): void {
    for (const rule of rules) this.#denied.add(rule);
  }

  /** The agent has ended its turn, unless it goes on within `patienceMs`. */
  finish(patienceMs = EXIT_GRACE_MS): void {
    this.#end = "finished";
    this.#fault = null;
    this.#running?.dismissIn(patienceMs);
  }

  /** A bound was reached, which is no failure: the work is judged like any other. */
  cutShort(): void {
    this.#end = "cut-short";
    // Long enough to print a result that is ready.
    this.#running?.dismissIn(EXIT_GRACE_MS / 10);
  }

  /** The call has failed, unless the agent goes on within `patienceMs`. Null leaves it to give up by itself. */
  fail(fault: Fault, patienceMs: number | null = EXIT_GRACE_MS): void {
    if (this.#end === "cut-short") return;
    this.#end = null;
    this.#fault = fault;
    this.#running?.dismissIn(patienceMs);
  }

  /** The agent is at work, whatever it said before. */
  goOn(): void {
    if (this.#end === "cut-short") return;
    this.#end = this.#fault = null;
    this.#running?.dismissIn(null);
  }

  classify(fault: Fault): Failure {
    const reach = { started: this.#started, answered: this.#answered || this.meter.usage.tokens > 0 };
    return classifyFault(fault, reach, this.#parties.remedies, Date.now());
  }

  /** `fromExit` adds to the fault what the exit code tells. */
  reply(exit: Exit, fromExit: Partial<Fault> = {}): Reply {
    if (this.#pollError) throw this.#pollError;
    this.catchUp();
    this.endMessage();
    const denied = [...this.#denied];
    if (this.#end === "finished") return { message: this.#message, failure: this.#unheldLimit(), denied };
    if (this.#end || wasCutOff(exit)) return { message: "", failure: null, denied };

    // Once the agent is under way, its stderr may quote a tool or a file, and tells nothing of why it ended.
    const message = (!this.#started && this.#stderr.text().trim()) || describeExit(exit);
    const failure = this.classify({ message, ...this.#fault, ...fromExit });
    const turnedAway = !this.#started || (this.#fault && !this.#answered);
    if (turnedAway && this.meter.usage.tokens === 0) this.meter.set({ costUsd: this.meter.usage.costUsd ?? 0 });
    return { message: "", failure, denied };
  }

  #holdBudget(): void {
    const { budgetUsd } = this.#parties.call;
    const spent = budgetUsd !== null && (this.meter.total.costUsd ?? 0) >= budgetUsd;
    if (spent && !this.#end && !this.#fault) this.cutShort();
  }

  /** With some agents and models, only a whole call shows that a limit which the user set would never be reached. */
  #unheldLimit(): Failure | null {
    const { maxCostUsd, maxTokens } = this.#parties.settings;
    const { costUsd, tokens } = this.meter.usage;
    const flag = maxCostUsd && costUsd === null ? "--max-cost" : maxTokens && tokens === 0 ? "--max-tokens" : null;
    if (!flag) return null;
    const message = `it did not tell what a call used, so ${flag} cannot be held`;
    return { kind: "fatal", message, fix: `lift that limit with ${flag} 0, or choose another agent or model` };
  }
}
