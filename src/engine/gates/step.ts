import { factOfResult, withGateResult } from "../../core/standard-gates.ts";
import { required } from "../../core/state.ts";
import type { Step } from "../../core/step.ts";
import { verdictOrNextGate } from "../../core/verdict.ts";
import type { GateStepContext } from "../../gates/gate.ts";
import { GATES } from "../../gates/gates.ts";
import { describeChanges } from "../../system/git/changes.ts";
import type { Run } from "../context.ts";
import { readableFolder, usersTexts } from "../steps/prompt-files.ts";
import { describePaths, leftOutPaths } from "../work/left-out.ts";
import { ask, NoAnswer } from "./ask.ts";
import { checkFiles } from "./checking.ts";
import { checkInCheckout, withCheckout } from "./checkout.ts";
import { gateContext } from "./context.ts";
import { hidingOutput } from "./hide-output.ts";

type GateStep = Extract<Step, { kind: "gate" }>;

/** Runs a gate that is a step of its own, and records its result. */
export async function runGate(run: Run, step: GateStep): Promise<void> {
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

function stepContext(run: Run, { gate, agent }: GateStep): GateStepContext {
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
