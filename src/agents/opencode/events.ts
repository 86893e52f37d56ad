import * as z from "zod";
import type { Activity } from "../../core/events.ts";
import { inert } from "../../core/text.ts";
import type { Exchange } from "../exchange.ts";
import { type Fault, statusOfKind, UNTOLD_RESET_MS } from "../failures.ts";
import { count, fields, parseLine, text } from "../json-lines.ts";
import type { Request } from "../meter.ts";
import { type Grant, missingRules } from "../permissions.ts";
import { allTokens } from "../prices.ts";
import { type ToolUse, toolUse } from "../tools.ts";

/** Longer than its own back-off, and than the wait at a limit on requests in a minute. */
const PATIENCE_MS = 70_000;

export const step = z.object({
  reason: text,
  cost: count,
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});
export const tool = z.object({
  tool: text,
  state: z.object({ status: text, input: fields, output: text, error: text }),
});
const error = z.object({ name: text, data: z.object({ message: text, statusCode: count }).optional() });

/** The parts of `run --format json` that Ralph reads. */
const openCodeEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text }) }),
  z.object({ type: z.literal("tool_use"), part: tool }),
  z.object({ type: z.literal("step_finish"), part: step }),
  z.object({ type: z.literal("error"), error }),
]);

interface Known {
  model: string | null;
  subscription: boolean;
  grant: Grant | null;
}

/** Tells an exchange what OpenCode's events and its log mean. */
export class OpenCodeStream {
  readonly #exchange: Exchange;
  readonly #known: Known;
  #logged = "";
  #isBetweenSteps = false;

  constructor(exchange: Exchange, known: Known) {
    this.#exchange = exchange;
    this.#known = known;
  }

  add(line: string): void {
    const event = parseLine(openCodeEvent, line);
    if (!event) return;
    this.#isBetweenSteps = event.type === "step_finish";
    if (event.type === "step_start") this.#exchange.goOn();
    if (event.type === "text") this.#exchange.show({ kind: "text", text: event.part.text });
    if (event.type === "tool_use") this.#tool(event.part);
    if (event.type === "step_finish") this.#step(event.part);
    if (event.type === "error") this.#error(event.error);
  }

  addLog(line: string): void {
    const [, permission, pattern] = /permission requested: (\S+) \((.*)\); auto-rejecting/.exec(inert(line)) ?? [];
    if (permission && permission !== "bash" && this.#known.grant) {
      const folder = permission === "external_directory" && /^(\/.*?)\*/.exec(pattern ?? "")?.[1];
      this.#exchange.deny([folder || `tool:${permission}`]);
    }
    const message = /\blevel=ERROR .*? error(?:\.error)?="(?:AI_\w+: )?((?:\\.|[^"\\])*)"/.exec(line)?.[1];
    if (!message) return;
    this.#logged = message;
    if (/ message="stream error" .* small=false /.test(line)) this.#awaitRetry(message, / mode=subagent /.test(line));
  }

  /** It has no closing event. An exit after a whole step is the end of its turn. */
  close(): void {
    if (this.#isBetweenSteps) this.#exchange.finish();
  }

  /** At a limit it sleeps for as long as the API asks, even hours, and only its log shows that a request failed. */
  #awaitRetry(message: string, inSubagent: boolean): void {
    const isUsedUp = this.#exchange.classify({ message }).kind === "limit";
    // The main session is silent while a subagent retries, and goes on if that gives up.
    if (inSubagent && !isUsedUp) return;
    const mayBeLimit = !isUsedUp && /limit|quota|too many/i.test(message);
    const resetsAt = mayBeLimit ? Date.now() + UNTOLD_RESET_MS : null;
    this.#exchange.fail({ message, resetsAt }, isUsedUp ? 0 : PATIENCE_MS);
  }

  #tool(part: z.infer<typeof tool>): void {
    const { tool: name, state } = part;
    const [use, result] = activitiesOf(part);
    this.#exchange.show(use);
    this.#exchange.show(result);
    const { grant } = this.#known;
    if (grant && use.shell && /^The user (?:has specified a rule|rejected permission)/.test(state.error)) {
      this.#exchange.deny(missingRules(use.detail, grant));
    }
    // If Ralph's plugin was not loaded, what a subagent used is missing.
    const { meter } = this.#exchange;
    if (name === "task" && meter.total.tokens === meter.usage.tokens) meter.set({ estimated: true });
  }

  #step(part: z.infer<typeof step>): void {
    const { model, subscription } = this.#known;
    const { meter } = this.#exchange;
    const request = requestOf(part, model);
    if (request) meter.addRequest(request);
    if (subscription && !meter.usage.subscription) meter.set({ subscription });
    // A summary that makes room stops too, and then the next request may be slow to begin.
    if (part.reason === "stop") this.#exchange.finish(PATIENCE_MS);
  }

  #error({ name, data }: z.infer<typeof error>): void {
    // For this one, the event says only to look in the log.
    const message = (name === "UnknownError" && this.#logged) || data?.message || name;
    const fault: Fault = { message, status: statusOfKind(name) ?? data?.statusCode };
    // It may make room by summarising, which takes a whole request.
    this.#exchange.fail(fault, name === "ContextOverflowError" ? null : undefined);
  }
}

export function activitiesOf({ tool: name, state }: z.infer<typeof tool>): [use: ToolUse, result: Activity] {
  const failed = state.status === "error";
  return [toolUse(name, state.input), { kind: "tool-result", text: state.output || state.error, failed }];
}

/** Null for a step that used nothing. */
export function requestOf({ cost, tokens: used }: z.infer<typeof step>, model: string | null): Request | null {
  const { input, output, reasoning, cache } = used;
  const tokens = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
  // It gives 0 for a subscription, and for a model whose price it does not know.
  return allTokens(tokens) > 0 ? { model, tokens, ...(cost > 0 && { costUsd: cost }) } : null;
}
