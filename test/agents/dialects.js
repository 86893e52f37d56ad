// How each agent says the same things, as steps for player.js. A whole call uses 1,250 tokens.
const out = (...events) => events.map((event) => ({ out: event }));
const halves = (text) => [text.slice(0, text.length / 2), text.slice(text.length / 2)];

const USAGE = { input_tokens: 1000, cache_read_input_tokens: 200, output_tokens: 50 };
const says = (block, more) => ({ type: "assistant", message: { content: [block], ...more } });
const hears = (block) => ({ type: "user", message: { content: [block] } });
const uses = (name, input) =>
  out(says({ type: "tool_use", name, input }), hears({ type: "tool_result", content: "ok" }));
const anthropic = {
  begin: (prompt) => out({ type: "system", subtype: "init" }, hears({ type: "text", text: prompt })),
  say: (text) => out(says({ type: "text", text })),
};

const item = (fields) => out({ type: "item.started", item: fields }, { type: "item.completed", item: fields });
const geminiUses = (tool_name, parameters) =>
  out({ type: "tool_use", tool_id: "t", tool_name, parameters }, { type: "tool_result", tool_id: "t", output: "ok" });
const openCodeUses = (tool, input) => out({ type: "tool_use", part: { tool, state: { input, output: "ok" } } });
const acpUses = (fields) => [
  { update: { sessionUpdate: "tool_call", toolCallId: "t", status: "pending", title: "A tool", kind: fields.kind } },
  { update: { sessionUpdate: "tool_call_update", toolCallId: "t", ...fields } },
  { update: { sessionUpdate: "tool_call_update", toolCallId: "t", status: "completed" } },
];

const piSays = (text, more) =>
  out({ type: "message_end", message: { role: "assistant", content: [{ type: "text", text }], ...more } });
const piUses = (toolName, args) =>
  out({ type: "tool_execution_start", toolName, args }, { type: "tool_execution_end" });

/** `cost` is that of a whole call. `fail(status, message)` is a request that has failed for good. */
export const DIALECTS = {
  claude: {
    ...anthropic,
    cost: { costUsd: 0.5, estimated: false },
    run: (command) => uses("Bash", { command }),
    edit: (file_path) => uses("Edit", { file_path }),
    end(result) {
      const modelUsage = { m: { inputTokens: 1000, cacheReadInputTokens: 200, outputTokens: 50 } };
      return [...anthropic.say(result), ...out({ type: "result", result, total_cost_usd: 0.5, modelUsage })];
    },
    fail: (status, result) => out({ type: "result", is_error: true, api_error_status: status, result }),
  },
  codex: {
    agent: "codex:gpt-5.5",
    cost: { costUsd: 0.0066, estimated: true },
    begin: () => out({ type: "thread.started", thread_id: "thread-1" }),
    say: (text) => out({ type: "item.completed", item: { type: "agent_message", text } }),
    run: (command) => item({ id: "1", type: "command_execution", command: `/bin/bash -lc '${command}'` }),
    edit: (path) => item({ id: "2", type: "file_change", changes: [{ path }] }),
    end(text) {
      const usage = { input_tokens: 1200, cached_input_tokens: 200, output_tokens: 50 };
      return [...this.say(text), ...out({ type: "turn.completed", usage })];
    },
    fail: (status, message) => [
      ...out({ type: "turn.failed", error: { message: `unexpected status ${status}: ${message}` } }),
      { exit: 1 },
    ],
  },
  gemini: {
    cost: { costUsd: 0.001775, estimated: true },
    begin: (content) => out({ type: "init", session_id: "12345678-9" }, { type: "message", role: "user", content }),
    say: (text) => out(...halves(text).map((content) => ({ type: "message", role: "assistant", content }))),
    run: (command) => geminiUses("run_shell_command", { command }),
    edit: (file_path) => geminiUses("replace", { file_path }),
    end(text) {
      const models = { "gemini-2.5-pro": { total_tokens: 1250, input_tokens: 1200, output_tokens: 40, cached: 200 } };
      return [...this.say(text), ...out({ type: "result", status: "success", stats: { models } })];
    },
    fail: (status, message) => [
      ...out({ type: "result", status: "error", error: { message } }),
      { exit: status % 256 },
    ],
  },
  opencode: {
    cost: { costUsd: 0.5, estimated: false },
    begin: () => out({ type: "step_start" }),
    say: (text) => out({ type: "text", part: { text } }),
    run: (command) => openCodeUses("bash", { command }),
    edit: (path) => openCodeUses("apply_patch", { patchText: `*** Begin Patch\n*** Update File: ${path}\n` }),
    end(text, cost = 0.5) {
      const tokens = { input: 1000, output: 40, reasoning: 10, cache: { read: 200, write: 0 } };
      return [...this.say(text), ...out({ type: "step_finish", part: { reason: "stop", tokens, cost } })];
    },
    fail: (statusCode, message) => [
      ...out({ type: "error", error: { name: "APIError", data: { message, statusCode } } }),
      { exit: 1 },
    ],
  },
  amp: {
    ...anthropic,
    cost: { costUsd: null },
    run: (cmd) => uses("Bash", { cmd }),
    edit: (path) => uses("edit_file", { path }),
    end: (text) => out(says({ type: "text", text }, { usage: USAGE }), { type: "result", result: text }),
    fail: (status, message) =>
      out({ type: "result", is_error: true, error: status === 401 ? "Invalid or missing API key." : message }),
  },
  pi: {
    cost: { costUsd: 0.5, estimated: false },
    begin: (text) => out({ type: "message_end", message: { role: "user", content: [{ type: "text", text }] } }),
    say: (text) => piSays(text, { stopReason: "toolUse" }),
    run: (command) => piUses("bash", { command }),
    edit: (path) => piUses("edit", { path }),
    end(text) {
      const usage = { input: 1000, cacheRead: 200, output: 50, cost: { total: 0.5 } };
      return [...piSays(text, { stopReason: "stop", usage }), ...out({ type: "agent_end" })];
    },
    fail: (status, message) => [
      ...piSays("", { stopReason: "error", errorMessage: `${status} ${message}` }),
      ...out({ type: "agent_end" }),
    ],
  },
  acp: {
    agent: "acp:acp-agent",
    program: "acp-agent",
    cost: { costUsd: 0.00381, estimated: true },
    begin: (text) => [{ update: { sessionUpdate: "user_message_chunk", content: { type: "text", text } } }],
    say: (whole) =>
      halves(whole).map((text) => ({
        update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
      })),
    run: (command) => acpUses({ kind: "execute", rawInput: { command } }),
    edit: (path) => acpUses({ kind: "edit", locations: [{ path }] }),
    end(text) {
      const usage = { totalTokens: 1250, inputTokens: 1000, cachedReadTokens: 200, outputTokens: 50 };
      return [...this.say(text), { answer: { result: { stopReason: "end_turn", usage } } }];
    },
    fail: (status, message) => [{ answer: { error: { code: status === 401 ? -32000 : -32603, message } } }],
  },
  cmd: {
    agent: "cmd:my-agent",
    program: "my-agent",
    begin: (prompt) => out(prompt),
    say: (text) => out(text),
    end: (text) => out(text),
  },
};

DIALECTS.qwen = {
  ...DIALECTS.acp,
  agent: "qwen",
  program: "qwen",
  end(text) {
    const usage = { totalTokens: 1250, inputTokens: 1200, cachedReadTokens: 200, outputTokens: 50 };
    const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "" }, _meta: { usage } };
    return [...this.say(text), { update }, { answer: { result: { stopReason: "end_turn" } } }];
  },
  fail: (status, message) => [
    { answer: { error: { code: -32603, message: "Internal error", data: { details: `${status} ${message}` } } } },
  ],
};
