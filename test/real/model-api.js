// A scripted Anthropic Messages API on loopback, for the real Claude Code CLI to talk to.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** What every successful request reports. */
export const USAGE = {
  input_tokens: 1000,
  cache_read_input_tokens: 200,
  cache_creation_input_tokens: 30,
  output_tokens: 50,
};

// The replies that a script can give. `say` ends the agent's turn.
export const say = (text) => ({ block: { type: "text", text } });
export const use = (name, input) => ({ block: { type: "tool_use", name, input } });
export const bash = (command) => use("Bash", { command });
export const write = (path, content) => use("Write", { file_path: path, content });
export const fail = (status, type, message, headers = {}) => ({ status, error: { type, message }, headers });

/**
 * A script with one list of replies for each call of the agent, in order. A reply may be a function of the request.
 * Past its end it answers with an error that no client retries.
 */
export function calls(...lists) {
  return (request) => {
    const reply =
      lists[request.call - 1]?.[request.turn] ?? fail(400, "invalid_request_error", "The script has ended.");
    return typeof reply === "function" ? reply(request) : reply;
  };
}

/**
 * `script(request)` gives each reply. A request has `call` (which process of the agent, from 1), `turn` (the replies
 * that it has had), `texts` (what the user's messages say), `results` (of its tools) and the raw `body`.
 * `env` points the CLI here, with a dummy key and everything else that would use the network switched off.
 */
export async function startModelApi(script) {
  const requests = [];
  const sessions = [];
  const server = createServer(async (incoming, response) => {
    if (incoming.method !== "POST" || !/^\/v1\/messages(?:\?|$)/.test(incoming.url))
      return response.writeHead(404).end();
    // A client that is being stopped may hang up half-way.
    const body = await json(incoming).catch(() => null);
    if (!body) return response.destroy();
    const session = incoming.headers["x-claude-code-session-id"];
    if (!sessions.includes(session)) sessions.push(session);
    const request = { call: sessions.indexOf(session) + 1, ...readConversation(body), body };
    const number = requests.push(request);
    const { status = 200, headers, error, block, hangsUp } = await script(request);
    if (hangsUp) return response.destroy();
    response.writeHead(status, { "content-type": error ? "application/json" : "text/event-stream", ...headers });
    response.end(error ? JSON.stringify({ type: "error", error }) : eventStream(block, body.model, number));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    env: {
      ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
      ANTHROPIC_API_KEY: "dummy-key-for-the-scripted-api",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function readConversation({ messages }) {
  const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));
  const textsOf = (blocks) => blocks.flatMap((block) => (block.type === "text" ? block.text : []));
  const fromUser = messages.flatMap(({ role, content }) => (role === "user" ? blocksOf(content) : []));
  return {
    turn: messages.filter(({ role }) => role === "assistant").length,
    texts: textsOf(fromUser),
    results: fromUser
      .filter(({ type }) => type === "tool_result")
      .map(({ content, is_error }) => ({ text: textsOf(blocksOf(content)).join("\n"), failed: is_error === true })),
  };
}

export function eventStream(block, model, number) {
  const isText = block.type === "text";
  const message = { id: `msg_${number}`, type: "message", role: "assistant", model, content: [] };
  const opening = isText ? { ...block, text: "" } : { ...block, id: `toolu_${number}`, input: {} };
  const delta = isText
    ? { type: "text_delta", text: block.text }
    : { type: "input_json_delta", partial_json: JSON.stringify(block.input) };
  const { output_tokens } = USAGE;
  return [
    { type: "message_start", message: { ...message, usage: { ...USAGE, output_tokens: 1 } } },
    { type: "content_block_start", index: 0, content_block: opening },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage: { output_tokens } },
    { type: "message_stop" },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join("");
}
