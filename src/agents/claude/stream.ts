import * as z from "zod";
import { SHORT_OUTAGE_MS } from "../../core/call-policy.ts";
import type { Failure, Reply } from "../../core/events.ts";
import type { Exit } from "../../system/process/program.ts";
import type { Call } from "../agent.ts";
import type { Allowance } from "../allowance.ts";
import {
  type Advice,
  classifyFault,
  describeExit,
  type Fault,
  failureAtCutoff,
  statusOfKind,
  wasCutOff,
} from "../failures.ts";
import { count, flag, optional, parseLine, text } from "../json-lines.ts";
import { activitiesOf, blocks, messageUsage } from "../messages.ts";
import { Meter } from "../meter.ts";
import type { Pricer } from "../prices.ts";
import { rulesToAllow } from "./permissions.ts";
import { rateLimitInfo, windowsOf } from "./rate-limits.ts";

const assistant = z.object({
  type: z.literal("assistant"),
  /** The CLI sets this on the message that it makes up for a failed request. */
  error: text,
  /** Only a subagent's messages have a parent. */
  parent_tool_use_id: text,
  message: z.object({
    id: text,
    model: text,
    content: blocks,
    usage: messageUsage,
  }),
});

const denial = z.object({
  tool_name: text,
  tool_use_id: text,
  tool_input: z.object({ command: text, file_path: text }).catch({ command: "", file_path: "" }),
});

const result = z.object({
  type: z.literal("result"),
  subtype: text,
  is_error: flag,
  result: text,
  errors: z.array(text).catch([]),
  terminal_reason: text,
  api_error_status: count,
  total_cost_usd: optional(z.number().nonnegative()),
  modelUsage: z
    .record(
      z.string(),
      z.object({
        inputTokens: count,
        outputTokens: count,
        cacheReadInputTokens: count,
        cacheCreationInputTokens: count,
        costBasis: text,
      }),
    )
    .catch({}),
  permission_denials: z.array(denial).catch([]),
});

const claudeEvent = z.discriminatedUnion("type", [
  assistant,
  result,
  z.object({ type: z.literal("user"), message: z.object({ content: blocks }) }),
  z.object({
    type: z.literal("system"),
    subtype: text,
    apiKeySource: text,
    error: text,
    error_status: count,
    retry_delay_ms: count,
    message: text,
    tool_use_id: text,
    decision_reason_type: text,
  }),
  z.object({
    type: z.literal("rate_limit_event"),
    rate_limit_info: rateLimitInfo,
  }),
]);

export type SystemEvent = Extract<z.infer<typeof claudeEvent>, { type: "system" }>;
type AssistantEvent = z.infer<typeof assistant>;
export type Denial = z.infer<typeof denial>;
type ResultEvent = z.infer<typeof result>;

export const ADVICE: Advice = {
  product: "Claude Code",
  logIn: "log in with `claude auth login`, or set a valid ANTHROPIC_API_KEY",
};
/** With these results the call hit a limit of its own, and its work is judged like any other. */
const CUT_SHORT = ["error_max_budget_usd", "error_max_turns"];

/** Turns one call's `stream-json` into activity, usage and a reply. */
export class ClaudeStream {
  readonly #onActivity: Call["onActivity"];
  readonly #meter: Meter;
  readonly #allowance: Allowance;
  readonly #requests = new Set<string>();
  readonly #denials = new Map<string, SystemEvent>();
  #result: ResultEvent | null = null;
  #started = false;
  #hasApiKey = true;
  /** The last request's error is kept until a request succeeds. */
  #error = "";
  #canRenewLogin = false;
  #rejectedLogins = 0;
  #resetsAt: number | null = null;
  /** The CLI is waiting to repeat a request that failed with this fault. */
  #retried: Fault | null = null;
  #retriedMs = 0;
  #isInLongOutage = false;

  constructor({ onActivity, onUsage }: Pick<Call, "onActivity" | "onUsage">, price: Pricer, allowance: Allowance) {
    this.#allowance = allowance;
    this.#onActivity = onActivity;
    this.#meter = new Meter(price, onUsage);
  }

  /**
   * The call is over when nothing useful can follow. The CLI would retry a bad login for three minutes. An expired token
   * gets a second try, because the CLI may renew it, and would then be silent until the model has finished a block.
   */
  get isOver(): boolean {
    if (this.#result || this.#allowance.stop || this.#isInLongOutage) return true;
    return this.#rejectedLogins > (this.#canRenewLogin ? 1 : 0);
  }

  add(line: string): void {
    const event = parseLine(claudeEvent, line);
    if (!event) return;
    this.#started = true;
    switch (event.type) {
      case "system":
        this.#system(event);
        break;
      case "assistant":
        this.#assistant(event);
        break;
      case "user":
        activitiesOf("user", event.message.content).forEach(this.#onActivity);
        break;
      case "rate_limit_event": {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        this.#resetsAt = status === "rejected" && !isUsingOverage && resetsAt > 0 ? resetsAt * 1000 : null;
        // Only a subscription gets these events, and its extra usage is paid in real money.
        this.#meter.set({ subscription: !this.#hasApiKey && !isUsingOverage });
        // The vendor's own refusal is no limit that the settings could lift.
        if (this.#resetsAt === null) this.#allowance.report(windowsOf(event.rate_limit_info, Date.now()));
        break;
      }
      case "result":
        this.#finish(event);
    }
  }

  reply(exit: Exit, stderr: string, granted: string[]): Reply {
    const result = this.#result;
    const failure = this.#failure(exit, stderr);
    // A CLI that printed no event, or got no answer, has cost nothing.
    if (failure && (!this.#started || (this.#retried && this.#requests.size === 0))) this.#meter.set({ costUsd: 0 });
    const denied = (result?.permission_denials ?? []).flatMap((denial) =>
      rulesToAllow(denial, this.#denials.get(denial.tool_use_id), granted),
    );
    return {
      message: result && isCompleted(result, this.#error) ? result.result : "",
      failure,
      denied: [...new Set(denied)],
      ...this.#allowance.inReply,
    };
  }

  /** An API failure comes as `subtype: "success"` with `is_error`, so only the text of such a result is ever read. */
  #failure(exit: Exit, stderr: string): Failure | null {
    const [result, error] = [this.#result, this.#error];
    const progress = { started: this.#started, answered: this.#requests.size > 0 };
    const classify = (fault: Fault): Failure =>
      classifyFault({ ...fault, resetsAt: this.#resetsAt }, progress, ADVICE, Date.now());
    if (result && (isCompleted(result, error) || CUT_SHORT.includes(result.subtype))) return null;
    if (wasCutOff(exit)) return failureAtCutoff(exit, this.#retried && classify(this.#retried));
    if (this.#allowance.stop) return this.#allowance.stop;
    if (this.#retried && this.#isInLongOutage) return classify(this.#retried);
    const message = this.#cause() || stderr || error || result?.errors.join("; ") || describeExit(exit);
    const status = statusOfKind(error) ?? statusOfKind(result?.terminal_reason) ?? result?.api_error_status;
    return classify({ message, status: status || this.#retried?.status });
  }

  #cause(): string {
    if (this.#result?.result) return this.#result.result;
    if (this.#error === "authentication_failed") return "the API rejected its login (401)";
    return this.#result?.terminal_reason.startsWith("aborted") ? "something interrupted it" : "";
  }

  #system(event: SystemEvent): void {
    if (event.subtype === "init") {
      this.#hasApiKey = event.apiKeySource !== "none";
      this.#canRenewLogin = ["none", "apiKeyHelper"].includes(event.apiKeySource);
    }
    if (event.subtype === "permission_denied") this.#denials.set(event.tool_use_id, event);
    if (event.subtype === "api_retry") this.#retry(event);
  }

  /** A call with no work to lose is given up in a long outage, so that the run's own rules and its fallback apply. */
  #retry({ error, error_status: status, retry_delay_ms: delayMs }: SystemEvent): void {
    this.#error = error;
    this.#rejectedLogins = error === "authentication_failed" ? this.#rejectedLogins + 1 : 0;
    const message = status ? `the API answered ${status} (${error})` : "the connection failed";
    this.#retried = { message, status: statusOfKind(error) ?? status, retryAt: Date.now() + delayMs };
    this.#isInLongOutage = this.#requests.size === 0 && Math.max(this.#retriedMs, delayMs) >= SHORT_OUTAGE_MS;
    this.#retriedMs += delayMs;
    this.#onActivity({ kind: "stderr", text: `A request failed (${error}), and Claude Code retries.` });
  }

  #assistant({ message, error, parent_tool_use_id }: AssistantEvent): void {
    this.#retried = null;
    this.#isInLongOutage = false;
    this.#error = error;
    if (!error) this.#rejectedLogins = 0;
    activitiesOf("assistant", message.content).forEach(this.#onActivity);
    // Each block of a message repeats its usage, with a placeholder for the output: the estimate is a low one.
    if (error || !message.usage || this.#requests.has(message.id)) return;
    this.#requests.add(message.id);
    this.#meter.addRequest({ model: message.model, tokens: message.usage, inSubagent: parent_tool_use_id !== "" });
  }

  /** `modelUsage` and the cost cover the whole call. The event's `usage` can miss requests. */
  #finish(result: ResultEvent): void {
    this.#result = result;
    const models = Object.values(result.modelUsage);
    const tokens = models.reduce(
      (sum, used) =>
        sum + used.inputTokens + used.outputTokens + used.cacheReadInputTokens + used.cacheCreationInputTokens,
      0,
    );
    const estimated = models.some((used) => used.costBasis === "unknown");
    this.#meter.set({
      tokens: tokens || this.#meter.usage.tokens,
      ...(result.total_cost_usd !== undefined && { costUsd: result.total_cost_usd, estimated }),
    });
  }
}

/** Says whether the result's text is the agent's own message. The CLI also sets `is_error` after a denied tool. */
function isCompleted(result: ResultEvent, error: string): boolean {
  return !result.is_error || (result.terminal_reason === "completed" && !error && !result.api_error_status);
}
