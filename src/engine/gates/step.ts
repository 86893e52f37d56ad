import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type CheckResult, failing } from "../../core/checks.ts";
import { factOfResult, withGateResult } from "../../core/standard-gates.ts";
import { required } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { some } from "../../core/text.ts";
import { verdictOrNextGate } from "../../core/verdict.ts";
import type { GateStepContext } from "../../gates/gate.ts";
import { GATES } from "../../gates/gates.ts";
import { statFile } from "../../system/files/inspect.ts";
import { describeChanges } from "../../system/git/snapshots/describe-changes.ts";
import type { Run } from "../context.ts";
import { readableFolder, usersTexts } from "../steps/prompt-files.ts";
import { describePaths, leftOutPaths } from "../work/left-out.ts";
import { ask, NoAnswer } from "./ask.ts";
import { checkFiles } from "./checking.ts";
import { checkInCheckout, withCheckout } from "./checkout.ts";
import { gateContext } from "./context.ts";

const DEPENDENCIES = ["node_modules", ".venv", "venv", "vendor", "target"];
/** This cache names the tests that ran, and those that failed. */
const PYTEST_CACHE = /(?:^|\/)\.pytest_cache\//;

/** Runs a gate that is a step of its own, and records its result. */
export async function runGate(run: Run, step: StepOf<"gate">): Promise<void> {
  const { id } = step.gate;
  const gate = GATES.find((each) => each.step?.spec(run.state)?.id === id);
  try {
    const result = await required(gate?.step, `gate ${id}`).run(stepContext(run, step));
    const fact = factOfResult(id, result);
    if (fact) run.record(fact);
    const evidence = run.state.current?.examined;
    if (evidence) run.record(verdictOrNextGate(run.state, withGateResult(evidence, id, result)));
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
  }
}

function stepContext(run: Run, { gate, agent }: StepOf<"gate">): GateStepContext {
  return {
    ...gateContext(run),
    async check(commands) {
      const files = await run.snapshots.take();
      const check = async () => (await checkFiles(run, { commands, files, known: [] })).checks;
      return gate.secret ? hidingOutput(run, check) : check();
    },
    inCleanCheckout: (work) =>
      withCheckout(run, (checkout) => work(checkout, (commands) => checkInCheckout(run, checkout, commands))),
    leftOutPaths: () => leftOutPaths(run),
    explainLeftOut: (paths) => describePaths(run, paths),
    describeChanges: (from, to) => describeChanges(run.snapshots, from, to, readableFolder(run)),
    async taskTexts(tasks) {
      const listed = [...(await run.taskList.readAsLeft()).tasks, ...(await run.taskList.read()).tasks];
      return tasks.map(({ id, title }) => listed.find((task) => task.id === id)?.text ?? title);
    },
    usersPrompt: () => usersTexts(run).prompt,
    ask: (question) => ask(run, { ...question, role: gate.id, agent: required(agent, `agent for ${gate.id}`) }),
  };
}

/** Runs a secret gate's checks. If one fails, the reports and logs that they wrote are moved out of the project. */
async function hidingOutput(run: Run, check: () => Promise<CheckResult[]>): Promise<CheckResult[]> {
  const before = new Set(await filesOutsideSnapshots(run));
  const checks = await check();
  if (failing(checks).length === 0) return checks;
  const written = (await filesOutsideSnapshots(run)).filter((path) => !before.has(path) || PYTEST_CACHE.test(path));
  moveAside(run, written);
  return checks;
}

async function filesOutsideSnapshots({ snapshots }: Run): Promise<string[]> {
  return (await snapshots.filesOutside(DEPENDENCIES)).filter((path) => !snapshots.special.tunable.includes(path));
}

function moveAside(run: Run, paths: string[]): void {
  const { root } = run.snapshots.git;
  const aside = join(run.folder, "hidden-output");
  const files = paths.filter((path) => statFile(join(root, path))?.isFile());
  for (const path of files) {
    cpSync(join(root, path), join(aside, path));
    rmSync(join(root, path));
  }
  if (files.length > 0)
    run.record({ type: "notice", text: `Moved out of the agent's sight, to ${aside}: ${some(files, 3)}` });
}
