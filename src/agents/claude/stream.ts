import type { Activity, Reply } from "../../core/events.ts";
import { NO_USAGE, type Usage } from "../../core/spend.ts";
import type { Exit } from "../../process/supervisor.ts";
import type { Call } from "../agent.ts";
import type { Pricer } from "../prices.ts";
import { type Reason, rulesToAllow } from "./denials.ts";
import { type AssistantEvent, type ClaudeEvent, parseEvent, type ResultEvent } from "./events.ts";
import { classify, isCompleted } from "./failures.ts";

type Listener = Pick<Call, "onActivity" | "onUsage">;

/** Turns one call's `stream-json` into activity, usage and a reply. */
export class ClaudeStream {
  readonly #listener: Listener;
  readonly #price: Pricer;
  readonly #requests = new Set<string>();
  readonly #denials = new Map<string, Reason>();
  #usage: Usage = NO_USAGE;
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
    this.#price = price;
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
        for (const { type, content, is_error } of event.message.content) {
          const text = typeof content === "string" ? content : content.map((part) => part.text).join("\n");
          if (type === "tool_result") this.#listener.onActivity({ kind: "tool-result", text, failed: is_error });
        }
        break;
      case "rate_limit_event": {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        this.#resetsAt = status === "rejected" && !isUsingOverage && resetsAt > 0 ? resetsAt * 1000 : null;
        // Only a subscription gets these events, and its extra usage is paid in real money.
        this.#use({ subscription: !this.#hasApiKey && !isUsingOverage });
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
    if (failure && !this.#started) this.#use({ costUsd: 0 });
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
    for (const { type, text, name, input } of message.content) {
      if (type === "text") this.#listener.onActivity({ kind: "text", text });
      if (type === "tool_use") this.#listener.onActivity(toolActivity(name, input));
    }
    // Each block of a message repeats its usage, with a placeholder for the output: the estimate is a low one.
    if (error || !message.usage || this.#requests.has(message.id)) return;
    this.#requests.add(message.id);
    const { input_tokens: input, cache_read_input_tokens: cacheRead, output_tokens: output } = message.usage;
    const cacheWrite = message.usage.cache_creation_input_tokens;
    const context = input + cacheRead + cacheWrite;
    const price = this.#price(message.model, { input, cacheRead, cacheWrite, output });
    const { tokens, contextTokens, costUsd } = this.#usage;
    this.#use({
      tokens: tokens + context + output,
      contextTokens: parent_tool_use_id ? contextTokens : Math.max(contextTokens, context),
      costUsd: price === null ? costUsd : (costUsd ?? 0) + price,
      estimated: true,
    });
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
    this.#use({
      tokens: tokens || this.#usage.tokens,
      ...(result.total_cost_usd !== undefined && { costUsd: result.total_cost_usd, estimated }),
    });
  }

  #use(change: Partial<Usage>): void {
    this.#usage = { ...this.#usage, ...change };
    this.#listener.onUsage(this.#usage);
  }
}

function toolActivity(name: string, input: Record<string, unknown>): Activity {
  const path = input.file_path ?? input.notebook_path;
  const detail = input.command ?? path ?? input.pattern ?? input.url ?? input.query ?? input.description;
  return {
    kind: "tool",
    name,
    detail: typeof detail === "string" ? detail : "",
    ...(name === "Bash" && { shell: true }),
    ...(/^(?:Write|\w*Edit)$/.test(name) && typeof path === "string" && { writes: [path] }),
  };
}
