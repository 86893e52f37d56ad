import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { streamSSE } from "hono/streaming";
import { UsageError } from "../../core/errors.ts";
import { inert } from "../../core/text.ts";
import { ralphHome } from "../../system/home.ts";
import { ATTEMPT_BUDGET, detailsOf } from "../report/details.ts";
import { asset, fitForPage } from "../report/document.tsx";
import { historyOf } from "../report/history.ts";
import { access, page, type ServerEnv } from "./access.ts";
import { ACTION, act, type RunControls } from "./actions.ts";
import { type Feed, listFeed, runFeed } from "./feeds.ts";
import { describeProblem, listRecords, type RunRecord } from "./records.ts";

const LOOPBACK = "127.0.0.1";
const POLL_MS = 300;
const RECONNECT_MS = 500;
/** A long journal is read less often, so that watching never takes more than this share of a core from the run. */
const BUSY_SHARE = 0.2;
const LARGEST_BODY = 100_000;

/** Resolves to the address to open, which has the token. */
export async function serveDashboard({ port, ...controls }: RunControls & { port: number }): Promise<string> {
  const token = randomBytes(24).toString("base64url");
  const server = serve({ fetch: routes(token, controls).fetch, hostname: LOOPBACK, port });
  await once(server, "listening").catch((error: Error) => {
    throw new UsageError(`The dashboard cannot listen: ${error.message}`, "Give another --port, or leave it out.");
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/?token=${token}`;
}

function routes(token: string, controls: RunControls): Hono<ServerEnv> {
  const home = ralphHome(controls.env);
  const list = listFeed(home);
  const recordOf = ({ req }: Context): RunRecord => {
    const record = listRecords(home).find(
      ({ project, run }) => project === req.param("project") && run === req.param("run"),
    );
    if (!record) throw new HTTPException(404, { message: "There is no such run." });
    return record;
  };

  return new Hono<ServerEnv>()
    .use(secureHeaders({ strictTransportSecurity: false, xFrameOptions: "DENY" }), async (c, next) => {
      c.header("Cache-Control", "no-store");
      await next();
    })
    .use(access(token))
    .get("/", (c) => page(c, { body: "", script: asset("dashboard.js") }, 200))
    .get("/api/runs", (c) => stream(c, list))
    .get("/api/runs/:project/:run", (c) => stream(c, runFeed(recordOf(c))))
    .get("/api/runs/:project/:run/:attempt{\\d+}", async (c) => {
      const run = recordOf(c).load();
      const attempt = historyOf(run, Date.now()).records[Number(c.req.param("attempt"))];
      return attempt ? c.json(fitForPage((await detailsOf(run, [attempt], ATTEMPT_BUDGET))[0])) : c.notFound();
    })
    .post("/api/runs/:project/:run", bodyLimit({ maxSize: LARGEST_BODY }), async (c) => {
      const action = ACTION.safeParse(await c.req.json().catch(() => null));
      if (!action.success) return c.text("That is no action.", 400);
      return c.text(await act(recordOf(c).load(), action.data, controls));
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      return c.text(inert(describeProblem(error)), error instanceof UsageError ? 409 : 500);
    });
}

function stream<Fields>(c: Context, feed: Feed<Fields>): Response {
  return streamSSE(c, async (events) => {
    const sent = new Map<string, string>();
    while (!events.aborted) {
      const started = performance.now();
      for (const [event, value] of Object.entries(await feed())) {
        const data = JSON.stringify(fitForPage(value));
        if (sent.get(event) !== data) await events.writeSSE({ event, data, retry: RECONNECT_MS });
        sent.set(event, data);
      }
      await events.sleep(Math.max(POLL_MS, (performance.now() - started) / BUSY_SHARE));
    }
  });
}
