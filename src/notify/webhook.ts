import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Payload } from "./payloads.ts";

/**
 * Posts once, and resolves to what went wrong, if the server says that something did. Unlike `fetch`, `request` takes a
 * password in the address, and leaves no socket behind to hold up the exit. It follows no redirect.
 */
export async function post(address: string, payload: Payload, signal: AbortSignal): Promise<string | null> {
  const url = new URL(address);
  for (const [name, value] of Object.entries(payload.query ?? {})) url.searchParams.set(name, value);
  const { request } = await (url.protocol === "https:" ? import("node:https") : import("node:http"));
  const headers = { "content-type": payload.contentType, "user-agent": "afk-ralph" };
  const sending = request(url, { method: "POST", headers, agent: false, signal }).on("error", () => {});
  try {
    const [{ statusCode = 0 }] = (await once(sending.end(payload.body), "response")) as [IncomingMessage];
    if (statusCode < 300) return null;
    return `it answered ${statusCode}${statusCode < 400 ? ", a redirect, which is not followed" : ""}`;
  } finally {
    sending.destroy();
  }
}
