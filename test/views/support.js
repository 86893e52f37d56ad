import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:http";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";

/** Markup, a command, a terminal escape, a direction override, and what GitHub would act on. */
export const HOSTILE =
  "<script>alert(1)</script> <img src=x onerror=alert(2)> $(touch pwned) \x1b[31mred \u202e@octocat fixes #12 `a` | 标题";

/** Starts `ralph ui`. `ask` sends a path as it is written, with the token unless it is given another. */
export async function startDashboard(p, options) {
  const ui = p.start(["ui"], options);
  const [printed] = await once(ui.child.stdout, "data");
  const url = new URL(printed.split("\n")[0]);
  const open = async (path, { token = url.searchParams.get("token"), body, headers } = {}) => {
    const sent = request({
      // A connection of its own: the server closes one soon after it has refused a body unread.
      agent: new Agent({ keepAlive: true }),
      host: url.hostname,
      port: url.port,
      path: token === null ? path : `${path}${path.includes("?") ? "&" : "?"}token=${token}`,
      method: body ? "POST" : "GET",
      headers: JSON.parse(JSON.stringify({ origin: body && url.origin, ...headers })),
    });
    return (await once(sent.end(body && JSON.stringify(body)), "response"))[0];
  };
  const ask = async (path, options) => {
    const response = await open(path, options);
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  /** The fields of a feed, up to the first of those named. */
  const read = async (path, ...until) => {
    let seen = "";
    for await (const chunk of (await open(path)).setEncoding("utf8")) {
      seen += chunk;
      const events = Array.from(seen.matchAll(/event: (\w+)\ndata: (.*)\n/g), ([, name, data]) => [
        name,
        JSON.parse(data),
      ]);
      const fields = Object.fromEntries(events);
      if (until.some((name) => fields[name])) return fields;
    }
    throw new Error(`The feed ended with: ${seen}`);
  };
  return { ...ui, url, ask, read };
}

export function routeOf(folder) {
  return `/api/runs/${basename(dirname(dirname(folder)))}/${basename(folder)}`;
}

export function writeJournal(folder, events) {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "journal.jsonl"), events.map((event) => `${JSON.stringify(event)}\n`).join(""));
}

/**
 * From a run in which T1, T2 and T3 were accepted in turn, the journal of the same work in two lanes. T1 lands, T2 is
 * returned for a conflict, and T3 is still queued.
 */
export function inLanes(events) {
  const start = events.slice(
    0,
    events.findIndex(({ type }) => type === "iteration-started"),
  );
  const { files, accepted, projectChecks, idlePrint } = start.findLast(({ type }) => type === "surveyed");
  const own = (iteration, lane) =>
    events.filter((event) => event.iteration === iteration).map((event) => ({ ...event, lane }));
  const begin = (iteration, lane) => [
    { type: "lane-assigned", lane, task: `T${iteration}` },
    { type: "lane-ready", lane, files, restored: false },
    own(iteration, lane)[0],
  ];
  const finish = (iteration, lane) => own(iteration, lane).slice(1);
  const merge = (iteration, verdict) => [
    { type: "merge-started", iterations: [iteration], folder: `merges/${iteration}` },
    { type: "merge-assessed", verdict },
    { type: "merge-ended", result: verdict.result, iterations: [iteration] },
  ];
  const tip = own(1).at(-1);
  const commits = [{ iteration: 1, commit: tip.commit }];
  const refusals = [{ cause: "conflict", command: null, reason: "it conflicts with the tip in T1.txt" }];
  return [
    ...start,
    ...begin(1, 1),
    ...begin(2, 2),
    ...finish(1, 1),
    ...begin(3, 1),
    ...merge(1, { result: "landed", commits, accepted: { ...accepted, files: tip.files }, projectChecks, idlePrint }),
    ...finish(2, 2),
    ...merge(2, { result: "returned", iterations: [2], refusals, checks: [], paths: ["T1.txt"], shelf: "a-shelf" }),
    ...finish(3, 1),
  ].map((event, at) => ({ ...event, at: events[0].at + at * 10_000 }));
}
