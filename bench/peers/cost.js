import { peakBytes } from "./processes.js";
import { Trial } from "./trial.js";

const VERSION_RUNS = 9;
const LONG_RUNS = 3;
const LONG_LIST = 30;
const USUAL_LIST = 10;
const FLOOD_MB = 200;

const notes = (count) => Array.from({ length: count }, (_, at) => `Write note ${at + 1}`);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const words = (text) => text.match(/\S+/g).length;
const ms = (value) => `${Math.round(value)} ms`;
const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`);

export async function* costs(runners) {
  /** Each runner's results. They take turns, so that a change in the machine's load falls on all alike. */
  async function inTurns(rounds, measure) {
    const results = runners.map(() => []);
    for (let round = 0; round < rounds; round++) {
      for (const [at, runner] of runners.entries()) results[at].push(await measure(runner));
    }
    return results;
  }
  const onceEach = async (measure) => (await inTurns(1, measure)).flat();

  yield ["`--version`", ...(await onceEach(versionTime)).map(ms)];

  const long = await inTurns(LONG_RUNS, (runner) => instantRun(runner, LONG_LIST));
  const medians = (key) => long.map((runs) => median(runs.map((run) => run[key])));
  yield ["From launch to the first call", ...medians("startUp").map(ms)];
  yield ["Overhead an iteration", ...medians("overhead").map(ms)];
  yield [`Commits made in those ${LONG_LIST} iterations`, ...medians("commits")];

  const usual = await onceEach((runner) => peakMemory(runner, USUAL_LIST, { AGENT: "notes" }));
  yield [`Peak memory, ${USUAL_LIST} iterations`, ...usual.map(size)];
  const flooded = await onceEach((runner) => peakMemory(runner, 1, { AGENT: "floods", FLOOD_BYTES: FLOOD_MB * 1e6 }));
  yield [`Peak memory, ${FLOOD_MB} MB of events`, ...flooded.map(size)];

  yield ["Installed, without Node or Bun", ...runners.map((runner) => size(runner.bytes()))];

  const short = await onceEach((runner) => instantRun(runner, 1));
  yield ["Words added to the prompt of a lone task", ...short.map((run) => run.addedWords)];
  yield [`Words added to the last of ${LONG_LIST} prompts`, ...medians("addedWords")];
}

const versionTime = (runner) =>
  Trial.of(runner, {}, async (trial) => {
    const times = [];
    while (times.length < VERSION_RUNS) times.push((await trial.run(runner.version)).ms);
    return median(times);
  });

/** The agent and the check take next to no time. Overhead is the mean gap from the end of one call to the next. */
function instantRun(runner, count) {
  const tasks = notes(count);
  const setting = { tasks, check: "true", limit: count, isTimed: true, env: { AGENT: "notes" } };
  return Trial.of(runner, setting, async (trial) => {
    await trial.runToCompletion(count);
    const times = trial.times();
    const gaps = times.slice(1).map(([began], at) => began - times[at][1]);
    return {
      startUp: times[0][0],
      overhead: gaps.reduce((total, gap) => total + gap, 0) / gaps.length,
      commits: trial.pit.subjects().length - 1,
      addedWords: words(trial.pit.prompt(count)) - words(tasks.at(-1)),
    };
  });
}

/** The agent hangs in one more call, while the high-water marks of the runner's own processes are added up. */
function peakMemory(runner, iterations, env) {
  const calls = iterations + 1;
  const setting = { tasks: notes(calls), limit: calls, isTimed: true, env: { ...env, HANG_AT: calls } };
  return Trial.of(runner, setting, async (trial) => {
    await trial.runUntilAgentHangs();
    const own = trial.processes().filter((pid) => pid !== Number(trial.pit.noted("agent")));
    return own.reduce((total, pid) => total + peakBytes(pid), 0);
  });
}
