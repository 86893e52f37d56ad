import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";
import { documentOf } from "../report/document.tsx";
import { TOKEN_KEY } from "./protocol.ts";

export interface ServerEnv {
  Bindings: HttpBindings;
}

/** The page removes the token from its address, so after a reload this script adds it again and redirects. */
const RESTORE_TOKEN = `const url = new URL(location.href), token = localStorage.getItem("${TOKEN_KEY}");
if (token && !url.searchParams.has("token")) { url.searchParams.set("token", token); location.replace(url); }`;
const LOCKED_PAGE =
  "<main><section><h1>This page needs its token</h1><p>Open the address that <code>ralph ui</code> printed.</p></section></main>";

/** Lets through only a request for this server by its own name, from its own page, with the token. */
export function access(token: string): MiddlewareHandler<ServerEnv> {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return async (c, next) => {
    if (!isFromOwnPage(c)) return c.text("Forbidden", 403);
    if (timingSafeEqual(digest(c.req.query("token") ?? ""), digest(token))) return next();
    if (c.req.path !== "/") return c.text("Unauthorized", 401);
    // A browser would log a 401 as an error at every reload.
    const mayBeReload = c.req.query("token") === undefined && c.req.header("Sec-Fetch-Dest") === "document";
    return page(c, { body: LOCKED_PAGE, script: RESTORE_TOKEN }, mayBeReload ? 200 : 401);
  };
}

export function page(c: Context, content: { body: string; script: string }, status: 200 | 401): Response {
  const { html, policy } = documentOf({ title: "Ralph", ...content });
  return c.html(html, status, { "Content-Security-Policy": `${policy}; frame-ancestors 'none'` });
}

function isFromOwnPage({ req, env }: Context<ServerEnv>): boolean {
  const [host, origin, site] = ["Host", "Origin", "Sec-Fetch-Site"].map((name) => req.header(name));
  const port = env.incoming.socket.localPort;
  // Any other host name that resolves to loopback belongs to somebody else's page (DNS rebinding).
  if (!["127.0.0.1", "localhost"].some((name) => host === new URL(`http://${name}:${port}`).host)) return false;
  if (origin !== undefined) return origin === `http://${host}`;
  // A link to the page may come from anywhere. A request that another page embeds has no Origin, but has this header.
  return req.method === "GET" && (req.path === "/" || site === undefined || site === "same-origin" || site === "none");
}
