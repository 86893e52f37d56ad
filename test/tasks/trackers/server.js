import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A JSON server on loopback. A subclass gives `answer(request)`, as `{ status, headers, body }` or with `text`. */
export class Server {
  requests = [];
  /**
   * Sees each request first, and may answer in the server's place: also with "drop", which closes the connection, or
   * "hang". Its second argument carries the request out, for an answer that is then lost.
   */
  intercept = () => {};
  #http = createServer((request, response) => this.#handle(request, response));

  async start() {
    await once(this.#http.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#http.address().port}`;
    return this;
  }

  close() {
    this.#http.close();
    this.#http.closeAllConnections();
  }

  answer() {
    return { status: 404, body: { message: "Not Found" } };
  }

  async #handle(incoming, response) {
    const { pathname, searchParams: query } = new URL(incoming.url, this.url);
    const { method, headers } = incoming;
    const path = decodeURIComponent(pathname);
    // A client that is killed may leave its request unfinished.
    const sent = await text(incoming).catch(() => null);
    if (sent === null) return;
    const request = {
      method,
      path,
      rawPath: pathname,
      query,
      headers,
      body: JSON.parse(sent || "null"),
    };
    request.line = `${method} ${path} ${request.body?.query?.match(/^\w+ (\w+)/)?.[1] ?? ""}`.trim();
    this.requests.push(request);
    const answer = this.intercept(request, () => this.answer(request)) || this.answer(request);
    if (answer === "hang") return;
    if (answer === "drop") return response.destroy();
    response.writeHead(answer.status ?? 200, { "content-type": "application/json", ...answer.headers });
    response.end(answer.text ?? JSON.stringify(answer.body));
  }
}
