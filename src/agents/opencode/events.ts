import { pathToFileURL } from "node:url";
import * as z from "zod";
import type { Activity } from "../../core/events.ts";
import { inert } from "../../core/text.ts";
import type { Call } from "../agent.ts";
import type { CallMonitor } from "../call-monitor.ts";
import { DEFAULT_RESET_MS, type Fault, statusOfKind } from "../failures.ts";
import { count, fields, parseLine, text } from "../json-lines.ts";
import { type ToolUse, toolUse } from "../messages.ts";
import type { Request } from "../meter.ts";
import { type Grant, missingRules } from "../permissions.ts";
import { allTokens } from "../prices.ts";
import { readRetryAfter } from "../reset-time.ts";
import { objectIn, withSettingsFile } from "../user-settings.ts";
import { type Edition, variableOf } from "./settings.ts";

/** The grace period outlasts OpenCode's own back-off, and the wait at a per-minute rate limit. */
const RETRY_GRACE_MS = 70_000;

const step = z.object({
  reason: text,
  cost: count,
  tokens: z.object({ input: count, output: count, reasoning: count, cache: z.object({ read: count, write: count }) }),
});
const tool = z.object({
  tool: text,
  state: z.object({ status: text, input: fields, output: text, error: text }),
});
const error = z.object({
  name: text,
  data: z.object({ message: text, statusCode: count, responseHeaders: fields }).optional(),
});

const openCodeEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("step_start") }),
  z.object({ type: z.literal("text"), part: z.object({ text }) }),
  z.object({ type: z.literal("tool_use"), part: tool }),
  z.object({ type: z.literal("step_finish"), part: step }),
  z.object({ type: z.literal("error"), error }),
]);

interface StreamOptions {
  model: string | null;
  subscription: boolean;
  grant: Grant | null;
}

export class OpenCodeStream {
  readonly #monitor: CallMonitor;
  readonly #options: StreamOptions;
  #logged = "";
  #isBetweenSteps = false;

  constructor(monitor: CallMonitor, options: StreamOptions) {
    this.#monitor = monitor;
    this.#options = options;
  }

  add(line: string): void {
    const event = parseLine(openCodeEvent, line);
    if (!event) return;
    this.#isBetweenSteps = event.type === "step_finish";
    if (event.type === "step_start") this.#monitor.resume();
    if (event.type === "text") this.#monitor.show({ kind: "text", text: event.part.text });
    if (event.type === "tool_use") this.#tool(event.part);
    if (event.type === "step_finish") this.#step(event.part);
    if (event.type === "error") this.#error(event.error);
  }

  addLog(line: string): void {
    const [, permission, pattern] = /permission requested: (\S+) \((.*)\); auto-rejecting/.exec(inert(line)) ?? [];
    if (permission && permission !== "bash" && this.#options.grant) {
      const folder = permission === "external_directory" && /^(\/.*?)\*/.exec(pattern ?? "")?.[1];
      this.#monitor.deny([folder || `tool:${permission}`]);
    }
    const message = /\blevel=ERROR .*? error(?:\.error)?="(?:AI_\w+: )?((?:\\.|[^"\\])*)"/.exec(line)?.[1];
    if (!message) return;
    this.#logged = message;
    if (/ message="stream error" .* small=false /.test(line)) this.#awaitRetry(message, / mode=subagent /.test(line));
  }

  /** OpenCode has no closing event, so an exit after a whole step counts as the end of its turn. */
  close(): void {
    if (this.#isBetweenSteps) this.#monitor.finish();
  }

  /** At a limit OpenCode sleeps for as long as the API asks, even hours, and only its log shows the failure. */
  #awaitRetry(message: string, inSubagent: boolean): void {
    const isExhausted = this.#monitor.classify({ message }).kind === "limit";
    // The main session is silent while a subagent retries, and goes on if that gives up.
    if (inSubagent && !isExhausted) return;
    const mayBeLimit = !isExhausted && /limit|quota|too many/i.test(message);
    const resetsAt = mayBeLimit ? Date.now() + DEFAULT_RESET_MS : null;
    this.#monitor.fail({ message, resetsAt }, isExhausted ? 0 : RETRY_GRACE_MS);
  }

  #tool(part: z.infer<typeof tool>): void {
    const { tool: name, state } = part;
    const [use, result] = activitiesOf(part);
    this.#monitor.show(use);
    this.#monitor.show(result);
    const { grant } = this.#options;
    if (grant && use.shell && /^The user (?:has specified a rule|rejected permission)/.test(state.error)) {
      this.#monitor.deny(missingRules(use.detail, grant));
    }
    // If Ralph's plugin was not loaded, what a subagent used is missing.
    const { meter } = this.#monitor;
    if (name === "task" && meter.total.tokens === meter.usage.tokens) meter.set({ estimated: true });
  }

  #step(part: z.infer<typeof step>): void {
    const { model, subscription } = this.#options;
    const { meter } = this.#monitor;
    const request = requestOf(part, model);
    if (request) meter.addRequest(request);
    if (subscription && !meter.usage.subscription) meter.set({ subscription });
    // A step that compacts the context also ends with "stop", and the next request may be slow to begin.
    if (part.reason === "stop") this.#monitor.finish(RETRY_GRACE_MS);
  }

  #error({ name, data }: z.infer<typeof error>): void {
    // The event of an UnknownError only says to look in the log.
    const message = (name === "UnknownError" && this.#logged) || data?.message || name;
    const retryAt = readRetryAfter(text.parse(data?.responseHeaders["retry-after"]), Date.now());
    const fault: Fault = { message, status: statusOfKind(name) ?? data?.statusCode, retryAt };
    // OpenCode may recover from an overflow by compacting the context, which takes a whole request.
    this.#monitor.fail(fault, name === "ContextOverflowError" ? null : undefined);
  }
}

function activitiesOf({ tool: name, state }: z.infer<typeof tool>): [use: ToolUse, result: Activity] {
  const failed = state.status === "error";
  return [toolUse(name, state.input), { kind: "tool-result", text: state.output || state.error, failed }];
}

function requestOf({ cost, tokens: used }: z.infer<typeof step>, model: string | null): Request | null {
  const { input, output, reasoning, cache } = used;
  const tokens = { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
  // OpenCode reports a cost of 0 for a subscription, and for a model whose price it does not know.
  return allTokens(tokens) > 0 ? { model, tokens, ...(cost > 0 && { costUsd: cost }) } : null;
}

/**
 * Before OpenCode loads a plugin, it waits for npm to install its own plugin package. With no network, npm's retries
 * would hold up each call for minutes.
 */
const NO_WAIT_FOR_NPM = { npm_config_fetch_retries: "0", npm_config_fetch_timeout: "15000" };

/**
 * Writes a plugin that prints the subagents' requests and tools, which OpenCode leaves out of its output. It sees only
 * the sessions of its own process. It unsets the `temporary` variables, so that commands do not inherit them.
 */
function pluginSource(temporary: string[]): string {
  return `export default async () => {
  const models = new Map();
  const subagents = new Set();
  return {
    async "chat.message"() {
      for (const name of ${JSON.stringify(temporary)}) delete process.env[name];
    },
    event({ event: { type, properties: { info, part } = {} } }) {
      if (type.startsWith("session.") && info?.parentID) subagents.add(info.id);
      if (type === "message.updated" && info.modelID) models.set(info.sessionID, info.modelID);
      if (type !== "message.part.updated" || !subagents.has(part.sessionID)) return;
      if (part.type === "tool" && part.state.status === "running") return;
      process.stdout.write(JSON.stringify({ type: "subagent", model: models.get(part.sessionID), part }) + "\\n");
    },
  };
};
`;
}

const subagentEvent = z.object({
  type: z.literal("subagent"),
  model: text,
  part: z.discriminatedUnion("type", [
    step.extend({ type: z.literal("step-finish") }),
    tool.extend({ type: z.literal("tool"), id: text }),
  ]),
});

/** Calls `use` with the `added` variables and those that load the plugin. `env` is Ralph's own environment. */
export function withSubagentPlugin<Result>(
  call: Call,
  { edition, env, added }: { edition: Edition; env: NodeJS.ProcessEnv; added: NodeJS.ProcessEnv },
  use: (variables: NodeJS.ProcessEnv) => Promise<Result>,
): Promise<Result> {
  // With this set, OpenCode loads no plugin.
  if (/^(?:1|true)$/i.test(env[variableOf(edition, "PURE")] ?? "")) return use(added);
  const temporary = Object.entries(NO_WAIT_FOR_NPM).filter(([name]) => !(name in env || name.toUpperCase() in env));
  const content = pluginSource(temporary.map(([name]) => name));
  return withSettingsFile(call, { extension: "mjs", content }, (file) => {
    const variable = variableOf(edition, "CONFIG_CONTENT");
    const config = objectIn(added[variable] ?? env[variable]);
    const plugin = [config.plugin ?? [], pathToFileURL(file).href].flat();
    return use({
      ...added,
      ...Object.fromEntries(temporary),
      [variable]: JSON.stringify({ ...config, plugin }),
    });
  });
}

/** Counts and shows what the plugin prints, and passes over any other line. */
export function readSubagents(monitor: CallMonitor): (line: string) => void {
  // A part is published again when OpenCode prunes its output.
  const shown = new Set<string>();
  return (line) => {
    const event = line.startsWith('{"type":"subagent"') ? parseLine(subagentEvent, line) : null;
    if (!event) return;
    const { model, part } = event;
    if (part.type === "step-finish") {
      const request = requestOf(part, model.replace(/.*\//, "") || null);
      if (request) monitor.meter.addUnreported(request);
    } else if (["completed", "error"].includes(part.state.status) && !shown.has(part.id)) {
      shown.add(part.id);
      monitor.showSubagent(activitiesOf(part));
    }
  };
}
