import { appendFileSync, writeFileSync } from "node:fs";
import { Sandpit, taskList } from "../test/support/sandpit.js";

const TESTS = 20;
const USAGE_REPORTS = 5;
/** About 16 KB, which is the most that there can be. */
const ITERATIONS_AFTER_CHECKPOINT = 4;
const MESSAGE = "I changed the handler, added a test for each of its errors, and ran the whole suite. ".repeat(6);

/**
 * A project whose journal is that of a long run. One real iteration is repeated, with other numbers and ids, and with
 * what a real agent and real tests add to it. The tasks close at an even pace.
 */
export async function longRun(scratch, { iterations, tasks }) {
  const p = new Sandpit(scratch, { "TASKS.md": taskList(tasks) }).agent(`work; echo "${MESSAGE}"; claim`);
  await p.run("--check", "true", "--max-iterations", "1");
  const real = p.events();
  const sample = real.filter((event) => event.iteration === 1);
  const events = real.slice(0, real.indexOf(sample[0]));
  const passed = Array.from({ length: TESTS }, (_, at) => `test/orders.test.js > refuses an order of kind ${at}`);
  const usage = { tokens: 400_000, contextTokens: 60_000, costUsd: 0.4, estimated: false, subscription: false };

  for (let iteration = 1; iteration <= iterations; iteration++) {
    const each = iterations / tasks;
    const text = JSON.stringify(sample)
      .replaceAll('"T1"', `"T${Math.ceil(iteration / each)}"`)
      .replace(/"[\da-f]{4}([\da-f]{16,36})"/g, `"${iteration.toString(16).padStart(4, "0")}$1"`);
    const [started, finished, assessed, landed] = JSON.parse(text);
    assessed.evidence.checks[0].tests.passed = passed;
    if (iteration % each !== 0) assessed.verdict.closed = [];
    const reports = Array(USAGE_REPORTS).fill({ type: "agent-usage", usage });
    const facts = [started, ...reports, { ...finished, usage }, assessed, landed];
    events.push(...facts.map((fact) => ({ ...fact, iteration, at: started.at + iteration * 60_000 })));
  }
  const lines = events.map((event) => `${JSON.stringify(event)}\n`);
  // Ralph itself writes one event before the last iterations, and with it a checkpoint, as it would in a real run.
  const lastEvents = Math.min(iterations - 1, ITERATIONS_AFTER_CHECKPOINT) * (sample.length + USAGE_REPORTS);
  const last = lines.splice(lines.length - lastEvents);
  writeFileSync(p.journalFile(), lines.join(""));
  await p.ralph("cancel");
  const resumed = { ...real[0], type: "run-resumed", at: events.at(-1).at };
  appendFileSync(p.journalFile(), [`${JSON.stringify(resumed)}\n`, ...last].join(""));

  const status = await p.status();
  if (status.iterations !== iterations || status.tasks.done !== tasks)
    throw new Error(`The journal does not fold as it was meant to: ${JSON.stringify(status)}`);
  return p;
}
