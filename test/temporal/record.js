// Stores the histories of some runs, for replay.test.js, and a stopped run, for released.test.js. Run with
// `node test/temporal/record.js VERSION`, at each release.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, gzipSync } from "node:zlib";
import "../../scripts/setup.js";
import { taskList, until } from "../support/sandpit.js";
import { storeRun } from "../support/stored-runs.js";
import { makeScratch } from "../support/tools.js";
import { DevServer, Team } from "./cluster.js";

const FIRST = `first() { [ $TASK = $1 ] && mkdir "$OUT/first-$1" 2> /dev/null; }\n`;

const RUNS = {
  /** Two lanes, a refusal, a reviewer, a lost worker, and a history that is renewed. */
  async lanes(make) {
    const script = `rm -f broken; first T1 && touch broken; first T3 && { echo $WORKER > "$OUT/victim"; hang; }; work; claim`;
    const t = make(24, script);
    await Promise.all([t.worker(), t.worker()]);
    const checks = ["--check", "test ! -e broken", "--hidden-check", "true", "--review", "cmd:echo APPROVE"];
    const run = t.startThere("--parallel", "2", "--heartbeat", "8s", ...checks);
    await t.agentReaches("hanging");
    t.workerNamed(t.noted("victim")).child.kill("SIGKILL");
    await run.done;
    return t;
  },

  /** No lanes: hooks, a failed call, a question, held work, a pause, a cancellation and a resume. */
  async steered(make) {
    const script = `first T1 && { echo '<question>Which?</question>'; exit; }; first T2 && exit 1; first T3 && hang; work; claim`;
    const t = make(3, script);
    await t.worker();
    const hooks = ["--before-iteration", "true", "--after-run", "true"];
    await t.runThere("--check", "true", "--wait-for-human", "--approve", "each", "--detach", ...hooks);
    const approve = () => until(async () => (await t.ralph("approve")).code === 0, "work to be held");
    await approve();
    await t.agentReaches("hanging");
    for (const command of ["answer Either", "cancel", "resume --detach", "pause"]) await t.ralph(...command.split(" "));
    await t.reaches("paused");
    await t.ralph("resume");
    await until(async () => (await t.ralph("approve")).code !== 0 && (await t.status()).outcome, "the end");
    return t;
  },
};

/** Stores a run with lanes that was cancelled in its last task, with what Ralph put in its history. */
async function storeStoppedRun(t) {
  t.env.TEMPORAL_TASK_QUEUE = `stopped-${name}`;
  const worker = await t.worker();
  const run = t.startThere("--parallel", "2", "--check", "true");
  await t.agentReaches("hanging");
  await until(async () => (await t.status()).tasks.done === 3, "three tasks to land");
  await t.ralph("cancel");
  await run.done;
  worker.child.kill("SIGTERM");
  await worker.done;
  const decoded = (payload) => JSON.parse(textIn(payload));
  const executions = t.histories().map(({ events }) => {
    const { workflowType, input } = events[0].workflowExecutionStartedEventAttributes;
    const pages = events.flatMap(
      (each) => each.workflowPropertiesModifiedEventAttributes?.upsertedMemo.fields.journal ?? [],
    );
    return {
      type: workflowType.name,
      input: decoded(input.payloads[0]),
      memos: pages.map((page) => ({ journal: decoded(page) })),
    };
  });
  writeFileSync(join(t.base, "executions.json"), JSON.stringify(executions).replaceAll(`@${hostname()}`, "@host"));
  writeFileSync(t.journalFile(), readFileSync(t.journalFile(), "utf8").replaceAll(`@${hostname()}`, "@host"));
  storeRun(t, "temporal-stopped", name, ["remote.git", "executions.json"]);
}

/** Payloads are in base64, and the large ones are compressed. */
const isPacked = ({ metadata }) => atob(metadata.encoding) === "json/brotli";

function textIn(payload) {
  const bytes = Buffer.from(payload.data, "base64");
  return String(isPacked(payload) ? brotliDecompressSync(bytes) : bytes);
}

function anonymous(histories) {
  const clean = (text) => text.replaceAll(scratch, "/scratch").replaceAll(`@${hostname()}`, "@host");
  const cleanPayload = (payload) => {
    const text = clean(textIn(payload));
    return { ...payload, data: (isPacked(payload) ? brotliCompressSync(text) : Buffer.from(text)).toString("base64") };
  };
  return clean(
    JSON.stringify(histories, (_, value) => (typeof value?.data === "string" ? cleanPayload(value) : value)),
  );
}

const [name] = process.argv.slice(2);
const folder = new URL(`../fixtures/histories/${name}/`, import.meta.url);
if (!name || existsSync(folder))
  throw new Error("Give a new name, such as the version. A stored history is never replaced.");
const scratch = makeScratch();
const server = await DevServer.start(scratch);
const teams = [];
const make = (tasks, script) => {
  teams.push(new Team(scratch, { "TASKS.md": taskList(tasks) }, server).agent(FIRST + script));
  return teams.at(-1);
};
try {
  const stored = [];
  for (const [run, play] of Object.entries(RUNS)) {
    const team = await play(make);
    const { outcome } = await team.status();
    if (outcome !== "complete") throw new Error(`The run "${run}" ended as ${outcome}.`);
    stored.push([run, gzipSync(anonymous(team.histories()))]);
  }
  await storeStoppedRun(make(4, "work; [ $TASK = T4 ] && hang; claim"));
  mkdirSync(folder, { recursive: true });
  for (const [run, bytes] of stored) writeFileSync(new URL(`${run}.json.gz`, folder), bytes);
} finally {
  for (const team of teams) team.close();
  await Promise.all([server.kill(), ...teams.map((team) => team.allGone())]);
  rmSync(scratch, { recursive: true });
}
