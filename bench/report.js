// The report of a run of 1,000 iterations: its size, and how it scrolls in Chromium. Run with `node bench/report.js`.
// The run is real, and takes some minutes. Give another number of iterations as the argument.
import { rmSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import "../scripts/setup.js";
import { launchChromium } from "../test/support/browser.js";
import { Sandpit, taskList } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL = { megabytes: 10, frameMs: 34 };
const FRAMES = 300;
const iterations = Number(process.argv[2] ?? 1000);

// Every fifth iteration is refused. Each rewrites 300 lines, says 2 kB, and has a check that prints 8 kB.
const AGENT = String.raw`
yes "if (a < $CALL && b > 0) return \"<td>$TASK</td>\";" | head -n 300 > "code-$((CALL % 20)).js"
if [ $((CALL % 5)) = 4 ]; then touch broken; else rm -f broken; fi
printf '{"type":"assistant","message":{"id":"m","usage":{"input_tokens":%s},"content":[]}}\n' $((CALL * 7919 % 90000))
result "$(yes 'I changed the code, and ran the tests.' | head -n 50 | tr '\n' ' ')\n<promise>TASK_DONE</promise>" 0.0$((CALL % 9 + 1))`;
const CHECK = "yes 'ok: a line that a test runner prints' | head -n 220; [ ! -e broken ]";

const scratch = makeScratch();
const p = new Sandpit(scratch, { "TASKS.md": taskList(iterations) }).agent(AGENT, "claude");
const run = await p.ralph("run", "--check", CHECK, "--max-iterations", String(iterations), "--max-cost", "0");
if (run.code !== 2) throw new Error(`The run ended with exit ${run.code}:\n${run.stdout.slice(-2000)}${run.stderr}`);

const [{ stdout }, writeMs] = await timed(() => p.ralph("report"));
const megabytes = statSync(stdout.trim()).size / 1e6;
const browser = await launchChromium(scratch);
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
const [, loadMs] = await timed(() => page.goto(pathToFileURL(stdout.trim()).href));
const frames = (await page.evaluate(scroll, FRAMES)).sort((a, b) => a - b);
const frameMs = frames[Math.floor(FRAMES * 0.95)];
await browser.close();
rmSync(scratch, { recursive: true });

console.table({
  iterations,
  "size, MB": Number(megabytes.toFixed(1)),
  "to write, ms": Math.round(writeMs),
  "to load, ms": Math.round(loadMs),
  "median frame, ms": Math.round(frames[FRAMES / 2]),
  "95th percentile frame, ms": Math.round(frameMs),
});
if (megabytes >= GOAL.megabytes || frameMs > GOAL.frameMs) process.exitCode = 1;

async function timed(work) {
  const started = performance.now();
  return [await work(), performance.now() - started];
}

/** In the page: from top to bottom, a step in each frame. Resolves to the time that each took. */
async function scroll(steps) {
  const times = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 1; step <= steps; step++) {
    scrollTo(0, (document.documentElement.scrollHeight * step) / steps);
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}
