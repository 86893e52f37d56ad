// A scripted model API on loopback that speaks the protocols of OpenAI, Google and Anthropic, for the other real CLIs.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { eventStream, readConversation, say } from "./model-api.js";

const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

/** In each, a request uses 1,000 new input tokens, 200 cached ones and 50 of output. Anthropic's also caches 30. */
const PROTOCOLS = [
  {
    path: /^\/v1\/responses/,
    read: ({ input }) => ({
      results: input.filter(({ type }) => type?.endsWith("_output")).map(({ output }) => JSON.stringify(output)),
      isMain: true,
    }),
    write({ type, text, name, namespace, input }, _, number) {
      const call = { name, namespace, call_id: `call_${number}` };
      const item =
        type === "text"
          ? { type: "message", role: "assistant", content: [{ type: "output_text", text }] }
          : typeof input === "string"
            ? { type: "custom_tool_call", ...call, input }
            : { type: "function_call", ...call, arguments: JSON.stringify(input) };
      const id = `resp_${number}`;
      const usage = { input_tokens: 1200, input_tokens_details: { cached_tokens: 200 }, output_tokens: 50 };
      return sse([
        { type: "response.created", response: { id } },
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id, usage: { ...usage, total_tokens: 1250 } } },
      ]);
    },
  },
  {
    path: /:streamGenerateContent/,
    read: ({ contents }) => ({
      results: contents.flatMap(({ parts }) =>
        parts.flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
      ),
      isMain: true,
    }),
    write({ type, text, name, input }) {
      const parts = [type === "text" ? { text } : { functionCall: { name, args: input } }];
      const usage = { promptTokenCount: 1200, cachedContentTokenCount: 200, candidatesTokenCount: 50 };
      return sse([
        {
          candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
          usageMetadata: { ...usage, totalTokenCount: 1250 },
        },
      ]);
    },
  },
  {
    path: /^\/v1\/messages/,
    // OpenCode asks for a session's title in a request with no tools.
    read: (body) => ({ results: readConversation(body).results.map(({ text }) => text), isMain: Boolean(body.tools) }),
    write: eventStream,
  },
];

/**
 * `script(request)` gives each reply, in the forms of model-api.js. A request has the `results` of the tools used so
 * far, `turn` (how many those are) and the raw `body`.
 */
export async function startApi(script) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const protocol = incoming.method === "POST" && PROTOCOLS.find(({ path }) => path.test(incoming.url));
    // A client that is being stopped may hang up half-way.
    const body = protocol && (await json(incoming).catch(() => null));
    if (!body) return response.writeHead(404).end();
    const { results, isMain } = protocol.read(body);
    const request = { turn: results.length, results, body };
    if (isMain) requests.push(request);
    const { status = 200, headers, error, block, hangsUp } = isMain ? await script(request) : say("A title");
    if (hangsUp) return response.destroy();
    response.writeHead(status, { "content-type": error ? "application/json" : "text/event-stream", ...headers });
    response.end(
      error
        ? JSON.stringify({ type: "error", error: { code: incoming.url.includes(":") ? status : null, ...error } })
        : protocol.write(block, body.model, requests.length),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    requests,
    url: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
