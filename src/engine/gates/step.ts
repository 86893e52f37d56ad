import { cpSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { type CheckResult, failing } from "../../core/checks.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { DEPENDENCY_SIGNS, ofAllStacks } from "../../core/stacks/stacks.ts";
import { factOfResult, withGateResult } from "../../core/standard-gates.ts";
import { acceptedOf, required } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { some } from "../../core/text.ts";
import { verdictOrNextGate } from "../../core/verdict.ts";
import type { GateStepContext } from "../../gates/gate.ts";
import { GATES } from "../../gates/gates.ts";
import { findGenerators } from "../../gates/stacks/detect.ts";
import { statFile } from "../../system/files/inspect.ts";
import { foldersAbove } from "../../system/files/paths.ts";
import { type CleanCheckout, inCleanCheckout } from "../../system/git/checkouts/clean-checkout.ts";
import { describeChanges } from "../../system/git/snapshots/describe-changes.ts";
import type { Run } from "../context.ts";
import { requestToReview } from "../pull-requests/problems.ts";
import { readableFolder, usersTexts } from "../steps/prompt-files.ts";
import { describePaths, leftOutPaths, uncommittedPaths } from "../work/left-out.ts";
import { usersCopyOf } from "../work/users-copies.ts";
import { ask, NoAnswer } from "./ask.ts";
import { checkFiles, gateContext, runCheckIn } from "./checking.ts";

const DEPENDENCIES = [...ofAllStacks("dependencies"), ...DEPENDENCY_SIGNS.map(([name]) => name), "target"];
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
      const check = async () => (await checkFiles(run, { commands, files })).checks;
      return gate.secret ? hidingOutput(run, check) : check();
    },
    inCleanCheckout: (work) =>
      withCheckout(run, (checkout) => work(checkout, (commands) => checkInCheckout(run, checkout, commands))),
    leftOutPaths: () => leftOutPaths(run),
    explainLeftOut: (paths) => describePaths(run, paths),
    describeChanges: (from, to) => describeChanges(run.snapshots, from, to, readableFolder(run)),
    async taskTexts(tasks) {
      const listed = [...(await run.taskList.readAsLeft()).tasks, ...(await run.taskList.read()).tasks];
      return tasks.map(({ id, title, usersText }) => usersText ?? listed.find((task) => task.id === id)?.text ?? title);
    },
    usersPrompt: () => requestToReview(run.state) ?? usersTexts(run).prompt,
    ask: (question) => ask(run, { ...question, role: gate.id, agent: required(agent, `agent for ${gate.id}`) }),
  };
}

/** Runs a secret gate's checks. If one fails, the reports and logs that they wrote are moved out of the project. */
async function hidingOutput(run: Run, check: () => Promise<CheckResult[]>): Promise<CheckResult[]> {
  const before = new Set(await filesOutsideSnapshots(run));
  const checks = await check();
  if (failing(checks).length === 0) return checks;
  const written = (await filesOutsideSnapshots(run)).filter((path) => !before.has(path) || PYTEST_CACHE.test(path));
  const { root } = run.snapshots.git;
  const aside = join(run.folder, "hidden-output");
  const files = written.filter((path) => statFile(join(root, path))?.isFile());
  for (const path of files) {
    cpSync(join(root, path), join(aside, path));
    rmSync(join(root, path));
  }
  if (files.length > 0)
    run.record({ type: "notice", text: `Moved out of the agent's sight, to ${aside}: ${some(files, 3)}` });
  return checks;
}

async function filesOutsideSnapshots({ snapshots }: Run): Promise<string[]> {
  return (await snapshots.filesOutside(DEPENDENCIES)).filter((path) => !snapshots.special.tunable.includes(path));
}

async function withCheckout<T>(run: Run, work: (checkout: CleanCheckout) => Promise<T>): Promise<T> {
  const { state, snapshots } = run;
  const { files } = acceptedOf(state);
  await snapshots.authors.scan("user");
  const ours = new Set(await uncommittedPaths(run));
  const theirs = (await snapshots.git.changedPaths(files.head, files.tree)).filter((path) => !ours.has(path));
  const promptFiles = snapshots.special.tunable.filter((path) => !path.startsWith("../"));
  const nested = Object.entries(files.nested ?? {});
  const request = {
    commit: files.head,
    origin: state.origin?.tree ?? null,
    usersPaths: [...theirs, ...promptFiles],
    earlierCopy: (path: string) =>
      state.input.root === snapshots.git.root ? usersCopyOf(run, path) : join(state.input.root, path),
    repositories: hasWorktree(state) ? [] : nested.flatMap(([path, each]) => (each && !each.isSubmodule ? path : [])),
    env: run.supervisor.env,
    temporary: run.temporary,
  };
  return inCleanCheckout(snapshots, request, work);
}

/**
 * A check that fails runs once more. If the agent has generated anew some files that the user keeps out of git, the
 * project's own generators run in between.
 */
async function checkInCheckout(run: Run, checkout: CleanCheckout, commands: string[]): Promise<CheckResult[]> {
  const { input } = run.state;
  const cwd = join(checkout.relocation.to, relative(input.root, input.cwd));
  const attempt = (command: string, again: boolean): Promise<CheckResult> => {
    run.showProgress({ type: "check-started", command, again, onCommit: true });
    return runCheckIn(run, command, cwd, checkout);
  };
  const generators = (await changedUsersOutput(run)) ? findGenerators(cwd) : [];
  const results: CheckResult[] = [];
  for (const command of commands) {
    let result = await attempt(command, false);
    if (!result.passed && !result.timedOut) {
      const pending = generators.splice(0);
      for (const generator of pending) await attempt(generator, false);
      const second = await attempt(command, true);
      result = { ...second, flaky: second.passed && pending.length === 0 };
    }
    run.showProgress({ type: "check-finished", result });
    results.push(result);
  }
  return results;
}

async function changedUsersOutput(run: Run): Promise<boolean> {
  const { files } = run.snapshots.authors;
  const isUsers = (path: string): boolean => files.get(path)?.madeBy === "user";
  return (await leftOutPaths(run)).some((path) => [path, ...foldersAbove(path)].some(isUsers));
}
