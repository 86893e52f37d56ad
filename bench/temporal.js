// A run on Temporal, against a real server on loopback. Run with `node bench/temporal.js [PART...]`, on an idle machine.
import { rmSync } from "node:fs";
import "../scripts/setup.js";
import { taskList, until } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";
import { DevServer, makeBundles, Team } from "../test/temporal/cluster.js";

const AGENT_SECONDS = 5;
const STOP = { goalSeconds: 10, repeats: 3 };
const FLAGS = ["--check", "true", "--max-iterations", "0"];
const round = (value, digits = 1) => +value.toFixed(digits);

async function withWorkers({ tasks, script, workers, lanes = 1 }, measure) {
  const team = new Team(scratch, { "TASKS.md": taskList(tasks) }, cluster).agent(script);
  await Promise.all(Array.from({ length: workers }, () => team.worker({ lanes })));
  try {
    return await measure(team);
  } finally {
    for (const { child } of team.workers) child.kill("SIGINT");
    await Promise.all(team.workers.map(({ done }) => done));
  }
}

async function seconds(start) {
  const started = performance.now();
  const { code, stdout, stderr } = await start();
  if (code !== 0) throw new Error(stdout + stderr);
  return (performance.now() - started) / 1000;
}

/** The last row has more lanes than the run can keep busy, and so shows its ceiling. */
async function throughput() {
  const rows = [];
  for (const [workers, lanes, tasks] of [
    [1, 1, 24],
    [2, 1, 24],
    [4, 1, 24],
    [4, 8, 128],
  ]) {
    const script = `sleep ${AGENT_SECONDS}; work; claim`;
    const took = await withWorkers({ tasks, script, workers, lanes }, (team) =>
      seconds(() => team.runThere(...FLAGS, "--no-local-logs", "--parallel", String(Math.max(2, workers * lanes)))),
    );
    rows.push({ workers, lanes, tasks, seconds: round(took), "tasks a minute": round((60 * tasks) / took) });
  }
  return rows;
}

/** With an instant agent and check, all of the time is overhead. */
async function overhead() {
  const tasks = 30;
  const each = (team) => {
    const times = team.eventsOf("iteration-started").map(({ at }) => at);
    return Math.round((team.eventsOf("run-ended")[0].at - times[0]) / tasks);
  };
  const rows = {};
  for (const [name, flags] of Object.entries({ "without lanes": [], "with lanes": ["--parallel", "2"] })) {
    rows[name] = await withWorkers({ tasks, script: "work; claim", workers: 1 }, async (team) => {
      await seconds(() => team.runThere(...FLAGS, "--no-local-logs", ...flags));
      const described = team.temporal("workflow", "describe", "-w", `ralph-${team.runId()}`, "-o", "json");
      const { historyLength, historySizeBytes } = JSON.parse(described).workflowExecutionInfo;
      return {
        "ms an iteration": each(team),
        "history events": Math.round(historyLength / tasks),
        "history kB": round(historySizeBytes / tasks / 1000),
      };
    });
  }
  rows["on one machine"] = await withWorkers({ tasks, script: "work; claim", workers: 0 }, async (team) => {
    await seconds(() => team.run(...FLAGS));
    return { "ms an iteration": each(team) };
  });
  return rows;
}

/** From `ralph cancel` until no agent is left on two workers. Each agent ignores every signal that it can. */
async function stopping() {
  const script = "trap '' INT TERM HUP; hang";
  let slowest = 0;
  for (let repeat = 0; repeat < STOP.repeats; repeat++) {
    await withWorkers({ tasks: 2, script, workers: 2 }, async (team) => {
      await seconds(() => team.runThere("--parallel", "2", "--detach"));
      await until(() => team.sleepers().length === 2, "both agents to hang");
      const started = performance.now();
      const cancelled = team.ralph("cancel");
      await until(() => team.agentsAlive().length === 0, "the agents to end");
      slowest = Math.max(slowest, (performance.now() - started) / 1000);
      await cancelled;
    });
  }
  if (slowest > STOP.goalSeconds) process.exitCode = 1;
  return { "ralph cancel": { "slowest, in seconds": round(slowest) } };
}

const PARTS = { throughput, overhead, stopping };
const scratch = makeScratch();
const server = await DevServer.start(scratch, []);
const cluster = { address: server.address };
try {
  cluster.bundles = await makeBundles(scratch, server.address);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS))
    console.table(await PARTS[name]());
} finally {
  await server.kill();
  rmSync(scratch, { recursive: true });
}
