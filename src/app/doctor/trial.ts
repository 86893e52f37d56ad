// `ralph doctor` and `ralph plan` try commands on today's files. They do so in a copy, as the files are the user's.
import { join, relative } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { code } from "../../core/markdown.ts";
import type { Measure } from "../../core/measures.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { isOpen } from "../../core/tasks.ts";
import { duration, oneLine, some } from "../../core/text.ts";
import { Cancelled, type Run } from "../../engine/context.ts";
import { outcomeOf } from "../../gates/checks/outcome.ts";
import { runCheck, shellCheck } from "../../gates/checks/run-check.ts";
import { inScratchCopy } from "../../system/git/checkouts/scratch-copy.ts";
import type { ListedTask } from "../../tasks/source.ts";

export interface Trial extends Pick<Run, "snapshots" | "supervisor" | "temporary" | "folder"> {
  input: Input;
  settings: Settings;
  /** The tree holds the files as they are now. */
  tree: string;
  say(text: string): void;
}

/** A check that `fails` is as it should be. One that is `faulty` will prove nothing, and `fix` says how to mend it. */
export type TriedCheck = { tasks: string[]; text: string } & (
  | { result: "fails" | "unknown" }
  | { result: "faulty"; fix: string }
);

const MOST_MS = { each: 60_000, all: 180_000 };
/** npm, pnpm, Yarn and make say this of a script or a target that the project lacks. */
const NO_SCRIPT = /(?:Missing script: "?|Command "|script named "|No rule to make target [`'])([\w:.-]*\w)/;
const NAME_A_TEST = "Name a test that the task will add, or a command that fails until the task is done.";

export function runInCopy(
  { snapshots, supervisor, temporary, folder, input, settings, tree }: Trial,
  { command, measure, timeoutMs }: { command: string; measure?: Measure; timeoutMs: number },
): Promise<CheckResult> {
  return inScratchCopy(snapshots, { tree, aliases: [], temporary, env: supervisor.env }, async (root, copy) => {
    const shell = shellCheck(copy.relocation.text(command));
    const check = { command, measure, program: { ...shell, env: { ...copy.env, ...shell.env } } };
    const cwd = join(root, relative(input.root, input.cwd));
    const { testReports } = settings;
    const result = await runCheck(check, { supervisor, cwd, folder, subfolder: "checks", timeoutMs, testReports });
    if (!result) throw new Cancelled();
    return result;
  });
}

/** A task that waits for a person is left out, since its check may touch what that person is to approve. */
export function tasksToTry(tasks: ListedTask[]): ListedTask[] {
  return tasks.filter((task) => isOpen(task) && task.check !== null && !task.humanGate);
}

/** Runs each open task's own check once. The results in `known` are used again, and the new ones are added to it. */
export async function tryTaskChecks(
  trial: Trial,
  tasks: ListedTask[],
  known = new Map<string, CheckResult>(),
): Promise<TriedCheck[]> {
  const owners = new Map<string, string[]>();
  for (const { id, check } of tasksToTry(tasks)) if (check) owners.set(check, [...(owners.get(check) ?? []), id]);
  const prose = tasks.map(({ text, check }) => (check ? text.replaceAll(check, "") : text)).join("\n");
  const timeoutMs = Math.min(trial.settings.checkTimeoutMs || Infinity, MOST_MS.each);
  const until = Date.now() + MOST_MS.all;
  const tried: TriedCheck[] = [];
  const untried: string[] = [];
  for (const [command, ids] of owners) {
    if (!known.has(command) && Date.now() < until) {
      trial.say(`Trying the check of ${some(ids)}: ${oneLine(command, 100)}`);
      known.set(command, await runInCopy(trial, { command, timeoutMs }));
    }
    const result = known.get(command);
    if (result) tried.push(judge(result, ids, prose));
    else untried.push(...ids);
  }
  const text = `The checks of ${some(untried)} were not tried, as the others took ${duration(MOST_MS.all)}.`;
  return untried.length > 0 ? [...tried, { tasks: untried, result: "unknown", text }] : tried;
}

/** `prose` is what the tasks say beside their checks. A script that it names may be for a task to add. */
function judge(ran: CheckResult, tasks: string[], prose: string): TriedCheck {
  const name = `The check of ${some(tasks)}, ${code(oneLine(ran.command, 200))},`;
  const faulty = (text: string, fix: string): TriedCheck => ({ tasks, result: "faulty", text: `${name} ${text}`, fix });
  const outcome = outcomeOf(ran);
  if (outcome.kind === "timed-out")
    return { tasks, result: "unknown", text: `${name} had not ended after ${duration(ran.ms)}, and was stopped.` };
  if (outcome.kind === "cannot-run")
    return faulty(`cannot run: ${outcome.why}`, "Correct the command, unless a task installs what it lacks.");
  if (ran.passed) {
    const passes = outcome.kind === "no-tests" ? "passes and runs no test" : "passes already";
    return faulty(`${passes}, so that will prove nothing.`, NAME_A_TEST);
  }
  const script = NO_SCRIPT.exec(ran.excerpt)?.[1];
  if (script && script !== "test" && ran.command.includes(script) && !prose.includes(script))
    return faulty(
      `cannot run: the project has no script ${script}.`,
      "Correct the name, or have a task add that script.",
    );
  return { tasks, result: "fails", text: `${name} fails now, as it should.` };
}
