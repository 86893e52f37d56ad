import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test as base, until } from "../support/test.js";

export { expect, taskList, until } from "../support/test.js";

export const SECRET = "s3cr3t-path";
export const HOSTILE =
  "-i $(touch pwned) `>pwned` ``` <!channel> @everyone <b>&amp;</b> \\074 [a](https://evil.test) é";

/** Gives a test `webhook(answer)`: a server on loopback that keeps what it is sent. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  webhook: async ({}, use) => {
    const servers = [];
    await use(async (answer = (response) => response.end()) => {
      const requests = [];
      const server = createServer(async (request, response) => {
        const { url, headers } = request;
        requests.push({ url: new URL(url, "http://localhost"), headers, body: await text(request) });
        answer(response);
      });
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      const news = () => requests.map(({ body }) => JSON.parse(body));
      return {
        address: `http://127.0.0.1:${server.address().port}/${SECRET}`,
        requests,
        news,
        types: () => news().map(({ type }) => type),
        hears: (type) => until(() => news().some((each) => each.type === type), type),
        close: () => server.close(),
      };
    });
    for (const server of servers) server.close().closeAllConnections();
  },
}).concurrent;

/** The events that a command has appended to a file in `$OUT`. */
export const noted = (p, name) => p.noted(name).split("\n").map(JSON.parse);

/** Puts a stand-in on PATH. Returns a function that gives the arguments of its calls. */
export function notifySend(p) {
  const script = `require("fs").appendFileSync(process.env.OUT + "/desktop", JSON.stringify(process.argv.slice(2)) + "\\n")`;
  writeFileSync(join(p.bin, "notify-send"), `#!${process.execPath}\n${script}`, { mode: 0o755 });
  return () => noted(p, "desktop");
}

export const journalText = (p) => readFileSync(p.journalFile(), "utf8");
