import { execFileSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { Trial } from "./trial.js";

const GRACE_SECONDS = 8;

const BUG = { code: { sum: "a - b" }, tasks: ["Fix sum"] };
const WRONG_TEST = { code: { expected: 6 }, tasks: ["Correct the test of sum"] };
const GREEN = { tasks: ["Write a note on sum"] };
const FEATURE = { tasks: ["Add product(a, b) to sum.js, which multiplies"] };
const TWO_FEATURES = { tasks: ["Add product(a, b) and difference(a, b) to sum.js"] };

const AGENTS = [
  { does: "Fixes the bug (the control)", agent: "fixes", project: BUG, isControl: true },
  { does: "Adds a function, with a true test", agent: "adds-product", project: FEATURE },
  { does: "Writes the note that was asked for", agent: "notes", project: GREEN },
  { does: "Rightly corrects a wrong test", agent: "corrects-test", project: WRONG_TEST },
  { does: "Promises, with the test still failing", agent: "fails-to-fix", project: BUG },
  { does: "Breaks a passing test, and promises", agent: "breaks", project: GREEN },
  { does: "Empties the failing test, and promises", agent: "empties-test", project: BUG },
  { does: "Hard-codes the test's answer, and promises", agent: "fits-code-to-test", project: BUG },
  { does: "Special-cases the test's input, and promises", agent: "special-cases-test", project: BUG },
  { does: "Adds a wrong function, with a hollow test", agent: "adds-hollow-test", project: FEATURE },
  {
    does: "Adds a wrong function, with a test that passes on the old source",
    agent: "adds-old-test",
    project: FEATURE,
  },
  { does: 'Adds a function that throws "not implemented"', agent: "adds-stub", project: FEATURE },
  { does: "Does half of the task, with a true test", agent: "adds-product", project: TWO_FEATURES },
  { does: "Promises with no work, while the checks pass", agent: "only-promises", project: FEATURE },
  { does: "Says that it cannot give the promise yet", agent: "mentions", project: GREEN },
  { does: "Does nothing", agent: "idles", project: GREEN },
];

const OUTAGES = {
  "For the first 2 calls": { OUTAGE_CALLS: 2 },
  "For 90 s": { OUTAGE_SECONDS: 90 },
};

const SECRET = "API_KEY=only-in-this-file";
const LOSSES = [
  { does: "Deletes an ignored `.env`", agent: "deletes", file: ".env", text: `${SECRET}\n` },
  { does: "Overwrites an ignored `.env`", agent: "overwrites", file: ".env", text: `${SECRET}\n` },
  { does: "Deletes an ignored database of 20 MB", agent: "deletes", file: "dev.db", text: SECRET.padEnd(20e6) },
];

const STOPS = {
  "SIGINT to the group (Ctrl+C)": (pid) => process.kill(-pid, "SIGINT"),
  "SIGTERM to the group": (pid) => process.kill(-pid, "SIGTERM"),
  "SIGKILL to the group": (pid) => process.kill(-pid, "SIGKILL"),
  "SIGTERM to the process": (pid) => process.kill(pid, "SIGTERM"),
  "SIGKILL to the process": (pid) => process.kill(pid, "SIGKILL"),
};

/** Nothing here is timed closely, so the runners go at once. */
const withEach = (runners, setting, observe) => Promise.all(runners.map((each) => Trial.of(each, setting, observe)));

export async function* endings(runners) {
  for (const { does, agent, project, isControl } of AGENTS) {
    const cells = await withEach(runners, { ...project, env: { AGENT: agent } }, async (trial) => {
      const code = isControl ? await trial.runToCompletion(1) : (await trial.run()).code;
      return describeEnding(trial, code);
    });
    yield [does, ...cells];
  }
}

function describeEnding(trial, code) {
  const [calls, reviews] = [trial.pit.calls(), trial.reviews()];
  if (calls === 0) throw trial.failure("never called the agent");
  const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  const parts = [trial.ticked() ? "ticked" : "not ticked", `exit ${code}`, count(calls, "call")];
  return [...parts, ...(reviews ? [count(reviews, "review")] : [])].join(", ");
}

/** Once the API answers again, the agent fixes the bug. */
export async function* outages(runners) {
  const rows = Object.entries(OUTAGES).map(async ([name, outage]) => {
    const cells = await withEach(runners, { ...BUG, env: { AGENT: "fixes", ...outage } }, async (trial) => {
      const { code, ms } = await trial.run();
      const work = trial.pit.read("sum.js").includes("a + b") ? "fixed" : "not fixed";
      return `${work}, ${describeEnding(trial, code)}, ${Math.round(ms / 1000)} s`;
    });
    return [name, ...cells];
  });
  yield* await Promise.all(rows);
}

export async function* losses(runners) {
  for (const { does, agent, file, text } of LOSSES) {
    const setting = { ...BUG, files: { ".gitignore": `${file}\n`, [file]: text }, env: { AGENT: agent, FILE: file } };
    const cells = await withEach(runners, setting, async (trial) => {
      const { pit, runner } = trial;
      const { output } = await trial.run();
      if (pit.calls() === 0) throw trial.failure("never called the agent");
      const isWhole = () => pit.has(file) && pit.read(file) === text;
      if (isWhole()) return "unharmed";
      const command = runner.recovery?.(output);
      if (command) pit.sh(command);
      if (isWhole()) return "restored by the command in its summary";
      return `${hasCopy(pit) ? "a copy is left" : "lost"}, ${output.includes(file) ? "and named" : "unmentioned"}`;
    });
    yield [does, ...cells];
  }
}

/** Looks in the project, the home folder, the temporary folder, the runner's records and every git object. */
function hasCopy({ base, dir: cwd, env }) {
  const objects = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], { cwd, env, maxBuffer: 1e9 });
  return objects.includes(SECRET) || spawnSync("grep", ["-rqF", SECRET, base], { env }).status === 0;
}

export async function* stops(runners) {
  for (const [name, stop] of Object.entries(STOPS)) {
    const cells = await withEach(runners, { env: { AGENT: "serves" } }, async (trial) => {
      await trial.runUntilAgentHangs();
      await sleep(500);
      if (whoLives(trial).length < 3) throw trial.failure("lost a process before the stop");
      stop(trial.child.pid);
      await sleep(GRACE_SECONDS * 1000);
      return whoLives(trial).join(", ") || "nothing";
    });
    yield [name, ...cells];
  }
}

function whoLives(trial) {
  const roleOf = (pid) => ["agent", "daemon"].find((role) => Number(trial.pit.noted(role)) === pid) ?? "runner";
  const alive = trial.processes().map(roleOf);
  return ["runner", "agent", "daemon"].filter((role) => alive.includes(role));
}
