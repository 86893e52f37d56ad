import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { serve } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import { secureHeaders } from "hono/secure-headers";
import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { inert } from "../../core/text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { ralphHome } from "../../system/home.ts";
import { DiffReader } from "../report/changes.ts";
import { detailOf } from "../report/details.ts";
import { cutToFit } from "../report/diffs.ts";
import { asset, fitForPage } from "../report/document.tsx";
import { highlighted } from "../report/highlight.ts";
import { historyOf } from "../report/history.ts";
import type { Diff, Subject } from "../report/model.ts";
import { access, page, type ServerEnv } from "./access.ts";
import { ACTION, Actions, type RunControls } from "./actions.ts";
import { type Feed, listFeed, runFeed } from "./feeds.ts";
import { describeProblem, listRecords, type RunRecord, States } from "./records.ts";

const LOOPBACK = "127.0.0.1";
const POLL_MS = 300;
const RECONNECT_MS = 500;
/** A long journal is read less often, so that watching never takes more than this share of a core from the run. */
const BUSY_SHARE = 0.2;
const LARGEST_BODY = 100_000;
const DIFF_PAGE_BYTES = 300_000;

const position = z.coerce.number().int().nonnegative();
const DIFF_QUERY = z.object({
  of: z.custom<Subject>((subject) => /^(?:run$|(?:task|shelf) .|attempt \d+$)/s.test(String(subject))),
  file: position.optional(),
  skip: position.default(0),
});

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
  const [states, actions] = [new States(), new Actions(controls)];
  const list = listFeed(home, states);
  const limit = bodyLimit({ maxSize: LARGEST_BODY, onError: (c) => c.text("The text is too long.", 413) });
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
    .get("/api/runs/:project/:run", (c) => stream(c, runFeed(home, recordOf(c), states)))
    .get("/api/runs/:project/:run/:attempt{\\d+}", (c) => {
      const run = recordOf(c).load();
      const attempt = historyOf(run, Date.now()).records[Number(c.req.param("attempt"))];
      return attempt ? c.json(fitForPage(detailOf(run, attempt))) : c.text("There is no such attempt.", 404);
    })
    .get("/api/runs/:project/:run/diff", async (c) => {
      const query = DIFF_QUERY.safeParse(c.req.query());
      if (!query.success) return c.text("There is no such diff.", 400);
      return c.json(fitForPage(await diffPage(recordOf(c).load(), query.data)));
    })
    .post("/api/runs/:project/:run", limit, async (c) => {
      const action = ACTION.safeParse(await c.req.json().catch(() => null));
      if (!action.success) return c.text("That is no action.", 400);
      return c.text(await actions.perform(recordOf(c).load(), action.data));
    })
    .onError((error, c) => {
      if (error instanceof HTTPException) return error.getResponse();
      return c.text(inert(describeProblem(error)), error instanceof UsageError ? 409 : 500);
    });
}

/** Returns as much of a diff as one page holds or, given a `file`, only that one with its next lines. */
async function diffPage(run: StoredRun, { of, file, skip }: z.infer<typeof DIFF_QUERY>): Promise<Diff> {
  const reader = new DiffReader(run, historyOf(run, Date.now()).records);
  const window = { size: DIFF_PAGE_BYTES, ...(file !== undefined && { page: { file, skip } }) };
  const [diff = "lost"] = await reader.read([of], window);
  if (diff === "lost") return diff;
  if (file === undefined) cutToFit([diff], DIFF_PAGE_BYTES);
  return { ...diff, listed: (file === undefined ? diff.listed : diff.listed.slice(file, file + 1)).map(highlighted) };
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
