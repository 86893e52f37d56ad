// A worker that is upgraded replays the runs in flight. If this fails, the change needs `patched()`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { beforeAll, expect, inject, test } from "vitest";
import { dataConverter, valueIn } from "../../src/app/temporal/codec.ts";
import { StateReader } from "../../src/app/temporal/worker/state-reader.ts";
import { WorkflowJournal } from "../../src/app/temporal/workflow/journal.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";

const FOLDER = new URL("../fixtures/histories/", import.meta.url);
const FILES = readdirSync(FOLDER, { recursive: true }).filter((path) => path.endsWith(".json.gz"));
// Release 0.1.0 had another workflow, which today's workers do not replay. They only read its journal.
const REPLAYABLE = FILES.filter((path) => !path.startsWith("0.1.0/"));
const historiesIn = (file) => JSON.parse(gunzipSync(readFileSync(new URL(file, FOLDER))));

beforeAll(() => {
  const logging = { filter: { core: "ERROR", other: "ERROR" }, forward: {} };
  Runtime.install({ logger: new DefaultLogger("ERROR"), telemetryOptions: { logging } });
});

/** With the bundle that a real worker has made of today's workflow. */
function replay(history) {
  const { bundles } = inject("cluster");
  const [bundle] = readdirSync(bundles).filter((name) => name.startsWith("workflow-"));
  return Worker.runReplayHistory({ workflowBundle: { codePath: join(bundles, bundle) }, dataConverter }, history);
}

test.for(REPLAYABLE)("%s replays", async (file) => {
  const histories = historiesIn(file);
  expect(histories.length).toBeGreaterThan(1);
  for (const history of histories) await replay(history);
});

function startOf({ events }) {
  const [{ metadata, data }] = events[0].workflowExecutionStartedEventAttributes.input.payloads;
  const bytes = (text) => Buffer.from(text, "base64");
  return valueIn({ metadata: { encoding: bytes(metadata.encoding) }, data: bytes(data) });
}

test.for(FILES)("the workflow fills in the settings that each execution of %s lacks", (file) => {
  for (const history of historiesIn(file)) {
    const { settings } = new WorkflowJournal(startOf(history)).state;
    expect(Object.keys(settings).toSorted()).toEqual(Object.keys(defaultSettings("claude")).toSorted());
  }
});

test.for(FILES)("a worker fills in the settings that a renewed history of %s lacks", async (file) => {
  const start = startOf(historiesIn(file).at(-1));
  const { settings } = await new StateReader({ start, events: [], length: start.from }).at(start.from);
  expect(Object.keys(settings).toSorted()).toEqual(Object.keys(defaultSettings("claude")).toSorted());
  expect(settings).toMatchObject(start.state.settings);
});

test("a history with another step in it does not", async () => {
  const [history] = historiesIn(REPLAYABLE[0]);
  const steps = history.events.flatMap((event) => event.activityTaskScheduledEventAttributes?.activityType ?? []);
  steps.findLast(({ name }) => name === "assess").name = "land";
  await expect(replay(history)).rejects.toThrow(/nondeterminism/i);
});
