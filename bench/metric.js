// Tries the rule of `--minimize`. Run `node bench/metric.js` for the simulation, or add `timing` for a real clock.
import { execFileSync } from "node:child_process";
import { loadavg } from "node:os";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { NOISES, simulate } from "../test/metric/simulation.js";

const TIMING_MS = 200_000;
const LOOPS = 20_000;

const entry = fileURLToPath(new URL("../src/gates/metric/statistics.ts", import.meta.url));
const { outputFiles } = await build({ entryPoints: [entry], bundle: true, format: "esm", write: false });
const statistics = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);

const percent = (share) => `${(100 * share).toFixed(2)}%`;
const cells = ({ kept, measurements, keptIfLower }) => [percent(kept), measurements.toFixed(1), percent(keptIfLower)];

function report(name, none, gain) {
  console.log(`| ${[name, ...cells(none), ...cells(gain)].join(" | ")} |`);
  if (none.kept >= 0.01 || gain.kept <= 0.9) process.exitCode = 1;
}

async function simulation() {
  for (const [name, noise] of Object.entries(NOISES)) {
    const run = (gain) => simulate(statistics, noise, { gain, trials: 20_000, seed: 10 + gain });
    report(name, await run(0), await run(3));
  }
  for (const gain of [0.5, 1, 1.73]) {
    const { kept, measurements } = await simulate(statistics, NOISES.Normal, { gain, trials: 5000, seed: 20 });
    console.log(`A gain of ${gain} in normal noise: ${percent(kept)} kept, ${measurements.toFixed(1)} measurements`);
  }
}

/** Returns the milliseconds that a new process takes to run a short loop. */
function time() {
  const from = performance.now();
  execFileSync("awk", [`BEGIN { for (i = 0; i < ${LOOPS}; i++) sum += i }`], { stdio: "ignore" });
  return performance.now() - from;
}

/** Resolves to the time of the same process and a real wait. The gain is a candidate that does not wait. */
function timeWithWait(ms) {
  const from = performance.now();
  time();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
  return performance.now() - from;
}

function deviationOf(samples) {
  const mean = samples.reduce((sum, each) => sum + each) / samples.length;
  return Math.sqrt(samples.reduce((sum, each) => sum + (each - mean) ** 2, 0) / (samples.length - 1));
}

/** The deviation is taken again before each gain, from the latest no-ops' samples, since the load changes. */
async function timing() {
  const [none, gain] = [[], []];
  const [samples, loads, deviations] = [[], [], []];
  const trial = async (wait) => {
    const measure = (side) => (side === "best" && wait > 0 ? timeWithWait(wait) : time());
    const { isGain, pairs } = await statistics.compare(measure, { direction: "minimize", steadyAt: null });
    if (wait === 0) samples.push(...pairs.flat());
    return { kept: isGain, measurements: 2 * pairs.length, keptIfLower: measure("best") > measure("candidate") };
  };
  for (const end = Date.now() + TIMING_MS; Date.now() < end; loads.push(loadavg()[0])) {
    for (let at = 0; at < 10; at++) none.push(await trial(0));
    deviations.push(deviationOf(samples.slice(-100)));
    gain.push(await trial(3 * deviations.at(-1)));
  }
  const means = (trials) =>
    Object.fromEntries(
      Object.keys(trials[0]).map((key) => [key, trials.reduce((sum, each) => sum + each[key], 0) / trials.length]),
    );
  const middle = (values) => statistics.estimate(values.slice(-1000)).value.toFixed(2);
  const keptOf = (trials) => `${trials.filter(({ kept }) => kept).length} of ${trials.length}`;
  report("A real timing", means(none), means(gain));
  console.log(`Kept: ${keptOf(none)} no-ops, and ${keptOf(gain)} gains.`);
  console.log(`Medians: ${middle(samples)} ms a run, a deviation of ${middle(deviations)} ms, load ${middle(loads)}.`);
}

console.log("| Noise | No-ops kept | Measurements | If lower | Gains kept | Measurements | If lower |");
await (process.argv[2] === "timing" ? timing() : simulation());
