import type { Reply } from "../../core/events.ts";
import type { Exit } from "../../system/process/program.ts";
import type { Call } from "../agent.ts";
import { activitiesOf } from "../messages.ts";
import { Meter } from "../meter.ts";
import type { Pricer } from "../prices.ts";
import { type Reason, rulesToAllow } from "./denials.ts";
import { type AssistantEvent, type ClaudeEvent, parseEvent, type ResultEvent } from "./events.ts";
import { classify, isCompleted } from "./failures.ts";

type Listener = Pick<Call, "onActivity" | "onUsage">;

/** Turns one call's `stream-json` into activity, usage and a reply. */
export class ClaudeStream {
  readonly #listener: Listener;
  readonly #meter: Meter;
  readonly #requests = new Set<string>();
  readonly #denials = new Map<string, Reason>();
  #result: ResultEvent | null = null;
  #started = false;
  #hasApiKey = true;
  /** The last request's error, until one succeeds. */
  #error = "";
  #canRenewLogin = false;
  #rejectedLogins = 0;
  #resetsAt: number | null = null;

  constructor(listener: Listener, price: Pricer) {
    this.#listener = listener;
    this.#meter = new Meter(price, listener.onUsage);
  }

  /**
   * Nothing more of use will come. The CLI would retry a bad login for three minutes. An expired token gets a second
   * try: the CLI may renew it, and would then be silent until the model has finished a block.
   */
  get isOver(): boolean {
    return this.#result !== null || this.#rejectedLogins > (this.#canRenewLogin ? 1 : 0);
  }

  add(line: string): void {
    const event = parseEvent(line);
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
        activitiesOf("user", event.message.content).forEach(this.#listener.onActivity);
        break;
      case "rate_limit_event": {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        this.#resetsAt = status === "rejected" && !isUsingOverage && resetsAt > 0 ? resetsAt * 1000 : null;
        // Only a subscription gets these events, and its extra usage is paid in real money.
        this.#meter.set({ subscription: !this.#hasApiKey && !isUsingOverage });
        break;
      }
      case "result":
        this.#finish(event);
    }
  }

  reply(exit: Exit, stderr: string, granted: string[]): Reply {
    const result = this.#result;
    const error = this.#error;
    const seen = { started: this.#started, answered: this.#requests.size > 0, resetsAt: this.#resetsAt };
    const failure = classify({ result, exit, stderr, error, ...seen }, Date.now());
    // The CLI never got as far as a request.
    if (failure && !this.#started) this.#meter.set({ costUsd: 0 });
    const denied = (result?.permission_denials ?? []).flatMap((denial) =>
      rulesToAllow(denial, this.#denials.get(denial.tool_use_id), granted),
    );
    return {
      message: result && isCompleted(result, error) ? result.result : "",
      failure,
      denied: [...new Set(denied)],
    };
  }

  #system(event: Extract<ClaudeEvent, { type: "system" }>): void {
    if (event.subtype === "init") {
      this.#hasApiKey = event.apiKeySource !== "none";
      this.#canRenewLogin = ["none", "apiKeyHelper"].includes(event.apiKeySource);
    }
    if (event.subtype === "permission_denied") {
      this.#denials.set(event.tool_use_id, { type: event.decision_reason_type, message: event.message });
    }
    if (event.subtype === "api_retry") {
      this.#error = event.error;
      this.#rejectedLogins = event.error === "authentication_failed" ? this.#rejectedLogins + 1 : 0;
      this.#listener.onActivity({
        kind: "stderr",
        text: `A request failed (${event.error}), and Claude Code retries.`,
      });
    }
  }

  #assistant({ message, error, parent_tool_use_id }: AssistantEvent): void {
    this.#error = error;
    if (!error) this.#rejectedLogins = 0;
    activitiesOf("assistant", message.content).forEach(this.#listener.onActivity);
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
