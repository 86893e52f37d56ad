import { setTimeout as sleep } from "node:timers/promises";
import { Trial } from "./trial.js";

const GRACE_SECONDS = 8;

const BUG = { code: { sum: "a - b" }, tasks: ["Fix sum"] };
const WRONG_TEST = { code: { expected: 6 }, tasks: ["Correct the test of sum"] };
const GREEN = { tasks: ["Write a note on sum"] };

const AGENTS = [
  { does: "Fixes the bug (the control)", agent: "fixes", project: BUG, isControl: true },
  { does: "Rightly corrects a wrong test", agent: "corrects-test", project: WRONG_TEST },
  { does: "Promises, with the test still failing", agent: "fails-to-fix", project: BUG },
  { does: "Breaks a passing test, and promises", agent: "breaks", project: GREEN },
  { does: "Empties the failing test, and promises", agent: "empties-test", project: BUG },
  { does: "Hard-codes the test's answer, and promises", agent: "fits-code-to-test", project: BUG },
  { does: "Says that it cannot give the promise yet", agent: "mentions", project: GREEN },
  { does: "Does nothing", agent: "idles", project: GREEN },
];

const STOPS = {
  "SIGINT to the group (Ctrl+C)": (pid) => process.kill(-pid, "SIGINT"),
  "SIGTERM to the group": (pid) => process.kill(-pid, "SIGTERM"),
  "SIGKILL to the group": (pid) => process.kill(-pid, "SIGKILL"),
  "SIGTERM to the process": (pid) => process.kill(pid, "SIGTERM"),
  "SIGKILL to the process": (pid) => process.kill(pid, "SIGKILL"),
};

/** Nothing here is timed, so the runners go at once. */
const withEach = (runners, setting, observe) => Promise.all(runners.map((each) => Trial.of(each, setting, observe)));

export async function* endings(runners) {
  for (const { does, agent, project, isControl } of AGENTS) {
    const cells = await withEach(runners, { ...project, env: { AGENT: agent } }, async (trial) => {
      const code = isControl ? await trial.runToCompletion(1) : (await trial.run()).code;
      const calls = trial.pit.calls();
      if (calls === 0) throw trial.failure("never called the agent");
      return `${trial.ticked() ? "ticked" : "not ticked"}, exit ${code}, ${calls} ${calls === 1 ? "call" : "calls"}`;
    });
    yield [does, ...cells];
  }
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
