import type { CheckResult } from "./checks.ts";
import { type Ending, type Failure, isFinished } from "./events.ts";
import type { Refusal } from "./evidence.ts";
import type { GateResult } from "./gates.ts";
import { measureOf } from "./measures.ts";
import { describeNeed, type Need, replyCommand } from "./needs.ts";
import type { Input, Settings } from "./settings.ts";
import { unmetDependencies } from "./task-choice.ts";
import { isRequired, type TrackedTask } from "./tasks.ts";
import { count, dollars, duration, oneLine, shellQuote, some } from "./text.ts";

const RESUME = "ralph resume";
const MOST_NEEDS = 5;
const REPLIED = "It has your reply, and goes on when you resume it.";
const LOOK_THEN_RESUME = `ralph logs, to see what happened; then ${RESUME}`;
const commands = (list: string[]): string => some(list.map((command) => `\`${command}\``));

function whatFailed(checks: CheckResult[], refusals: Refusal[], gate?: GateResult): string {
  const objection = refusals.find(({ command }) => command === null);
  if (objection) return `the work was refused (${oneLine(objection.reason, 300)})`;
  const failed = new Set([...checks, ...refusals].flatMap(({ command }) => command ?? []));
  return failed.size > 0 ? `${commands([...failed])} failed` : (gate?.reason ?? "the work was still not accepted");
}

function reopening({ tasksFile }: Input): string {
  if (tasksFile === null) return "close the issues that it waits for";
  return /\.(?:json[cl]?|ya?ml|plan\.md)$|backlog\/tasks\b/i.test(tasksFile)
    ? `reopen it in ${tasksFile}`
    : `change [!] to [ ] in ${tasksFile}`;
}

/** Each way in which a run can end early has a function here, which says why it ended and what to type next. */
export const endings = {
  unreadWork: (notices: string[]): Ending => ({
    outcome: "blocked",
    reason: ["No task is open, but the list has what looks like open work.", ...notices.slice(0, 5)].join("\n"),
    next: `make each such line a task, tick it or remove it; then ${RESUME}`,
  }),

  stoppedOnFailure: (checks: CheckResult[], refusals: Refusal[]): Ending => ({
    outcome: "checks-failed",
    reason: `--on-fail is stop, and ${whatFailed(checks, refusals)}.`,
    next: LOOK_THEN_RESUME,
  }),

  repairsFailed: (checks: CheckResult[], refusals: Refusal[], repairs: number, gate?: GateResult): Ending => ({
    outcome: "checks-failed",
    reason: `No task is open, but after ${count(repairs, "repair iteration")} ${whatFailed(checks, refusals, gate)}.`,
    next: LOOK_THEN_RESUME,
  }),

  gateFails: ({ reason, fix }: GateResult, repairs: number): Ending => ({
    outcome: "checks-failed",
    reason: `After ${count(repairs, "repair iteration")}, ${reason}.`,
    next: `${fix}; then ${RESUME}`,
  }),

  checkTooSlow: (command: string, { checkTimeoutMs, measures }: Settings): Ending => {
    const longer = `${RESUME} --check-timeout ${duration(checkTimeoutMs * 4)}`;
    const atTheEnd = `${RESUME} --final-check ${shellQuote(command)} --check QUICK_COMMAND`;
    return {
      outcome: "blocked",
      reason: `${commands([oneLine(command, 200)])} did not end within the --check-timeout of ${duration(checkTimeoutMs)}, before any work. If it watches or waits, make it run once.`,
      next: measureOf(command, measures) ? longer : `${longer}; or, to run it only at the end, ${atTheEnd}`,
    };
  },

  maxIterations: (limit: number): Ending => ({
    outcome: "max-iterations",
    reason: `The limit of ${count(limit, "iteration")} was reached.`,
    next: `${RESUME} --max-iterations ${limit * 2}`,
  }),

  maxCost: (cap: number, costUsd: number): Ending => ({
    outcome: "budget",
    reason: `The cost cap of ${dollars(cap)} was reached.`,
    next: `${RESUME} --max-cost ${Math.ceil(costUsd + cap)}`,
  }),

  maxTokens: (limit: number, tokens: number): Ending => ({
    outcome: "budget",
    reason: `The limit of ${count(limit, "token")} was reached.`,
    next: `${RESUME} --max-tokens ${tokens + limit}`,
  }),

  maxTime: (limitMs: number, usedMs: number): Ending => ({
    outcome: "budget",
    reason: `The time limit of ${duration(limitMs)} was reached.`,
    next: `${RESUME} --max-time ${duration(usedMs + limitMs)}`,
  }),

  resetTooLate: (limitMs: number, waitMs: number): Ending => ({
    outcome: "budget",
    reason: `The agent's usage limit resets in ${duration(waitMs)}, past the time limit of ${duration(limitMs)}.`,
    next: `${RESUME} --max-time ${duration(limitMs + waitMs)}, which waits for it`,
  }),

  tickTooLate: (limitMs: number, waitMs: number): Ending => ({
    outcome: "budget",
    reason: `The next tick is in ${duration(waitMs)}, past the time limit of ${duration(limitMs)}.`,
    next: `${RESUME} --max-time ${duration(2 * limitMs + waitMs)}`,
  }),

  idle: (iterations: number): Ending => ({
    outcome: "stalled",
    reason: `${iterations} iterations in a row brought nothing new.`,
    next: LOOK_THEN_RESUME,
  }),

  blockCap: (turns: number): Ending => ({
    outcome: "stalled",
    reason: `Claude used no tool in ${count(turns, "iteration")} in a row, and Claude Code lets a hook go on no further.`,
    next: `${RESUME}; CLAUDE_CODE_STOP_HOOK_BLOCK_CAP=0 in Claude Code's environment lifts that cap`,
  }),

  idleTasks: (tasks: number): Ending => ({
    outcome: "stalled",
    reason: `The agent made no progress on ${tasks} tasks in a row.`,
    next: LOOK_THEN_RESUME,
  }),

  emptyCloses: (tasks: number): Ending => ({
    outcome: "stalled",
    reason: `The agent claimed ${tasks} tasks in a row without changing a file.`,
    next: `tick the tasks that need no work, and reopen the ones that do; then ${RESUME}`,
  }),

  allEmpty: (): Ending => ({
    outcome: "stalled",
    reason: "Every task was claimed without a file changing.",
    next: `reopen the tasks that are not done; then ${RESUME}`,
  }),

  needsPerson: (needs: Need[]): Ending => ({
    outcome: "blocked",
    reason: some(needs.map(describeNeed), MOST_NEEDS, "\n") || REPLIED,
    next: [...needs.slice(0, MOST_NEEDS).map((need) => replyCommand(need, needs)), RESUME].join("; then "),
  }),

  needsAgent: (): Ending => ({ outcome: "blocked", reason: "The rest of the run needs an agent.", next: RESUME }),

  denied: (rules: string[]): Ending => ({
    outcome: "blocked",
    reason: `The agent made no progress, and was denied ${commands(rules)}.`,
    next: `${RESUME} ${rules.map((rule) => `--allow ${shellQuote(rule)}`).join(" ")}`,
  }),

  refusedTwice: (reason: string, fix: string): Ending => ({
    outcome: "blocked",
    reason: `Refused twice in a row: ${reason}.`,
    next: fix,
  }),

  impossible: (reason: string): Ending => ({
    outcome: "blocked",
    reason: `The judge finds the goal impossible: ${reason}`,
    next: `clear what is in the way, then ${RESUME}; or start a run with another goal`,
  }),

  agentBlocked: (): Ending => ({
    outcome: "blocked",
    reason: "The agent says that it cannot go on.",
    next: `clear what is in its way; then ${RESUME}`,
  }),

  noTaskReady: (all: TrackedTask[], input: Input): Ending => {
    const unfinished = all.filter(isRequired);
    const blocked = unfinished.filter((task) => task.status === "blocked");
    const ids = (tasks: TrackedTask[]): string => some(tasks.map((task) => task.id));
    const end = (reason: string, step: string): Ending => ({
      outcome: "blocked",
      reason,
      next: `${step}; then ${RESUME}`,
    });
    const isBlocked = `${count(blocked.length, "task")} ${blocked.length === 1 ? "is" : "are"} blocked.`;
    const known = blocked.find((task) => task.block?.next)?.block?.next;
    if (known) return { outcome: "blocked", reason: isBlocked, next: known };
    if (blocked.some((task) => task.block)) return end(isBlocked, "clear what is in the way, or split the task");
    if (blocked.length > 0) return end(isBlocked, reopening(input));
    const unchosen = unfinished.flatMap((task) => unmetDependencies(all, task)).filter((task) => !isRequired(task));
    if (unchosen.length > 0) {
      const reason = `${ids(unfinished)} must wait for ${ids([...new Set(unchosen)])}, which this run was not asked to do.`;
      return { outcome: "blocked", reason, next: "ralph run, for all the tasks" };
    }
    return end(
      `These tasks wait for each other: ${ids(unfinished)}.`,
      `break the cycle in ${input.tasksFile ?? "the tracker"}`,
    );
  },

  pullsStuck: (pulls: number): Ending => ({
    outcome: "blocked",
    reason: `${pulls === 1 ? "A pull request needs" : `${pulls} pull requests need`} a person.`,
    next: `clear what is in the way; then ${RESUME}`,
  }),

  machineError: (cause: string): Ending => ({ outcome: "blocked", reason: cause, next: `mend that; then ${RESUME}` }),

  agentFailed: (failure: Failure, calls: number): Ending => {
    const end = (reason: string, next: string): Ending => ({ outcome: "agent-error", reason, next });
    if (failure.kind === "fatal")
      return end(`The agent cannot run: ${failure.message}`, `${failure.fix}; then ${RESUME}`);
    if (failure.kind === "passing") {
      return end(`The agent failed ${calls} times in a row: ${failure.message}`, LOOK_THEN_RESUME);
    }
    return end(`The agent is at its usage limit: ${failure.message}`, `${RESUME}, after the reset`);
  },

  unreachable: (message: string, ms: number): Ending => ({
    outcome: "agent-error",
    reason: `The agent could not connect in ${duration(ms)}, and no call has succeeded yet: ${message}`,
    next: `check the network, any proxy and the API's address; then ${RESUME}`,
  }),

  cancelled: (by: string): Ending => ({ outcome: "cancelled", reason: `Stopped by ${by}.`, next: RESUME }),
};

/** Returns whether the run ended for want of replies, and has been given all of them since. */
export function hasItsReplies(ending: Ending | null): boolean {
  return ending?.reason.startsWith(REPLIED) === true;
}

/** Some accepted work has not arrived where the run was asked to put it. */
export interface Undelivered {
  /** The reason says in whole sentences what is missing where, and why. */
  reason: string;
  /** These commands deliver the work. */
  next: string;
}

const NOT_DELIVERED = ", but the work is not delivered.";

/**
 * A run is finished only once its work is delivered, so any failure turns that ending into `blocked`. Another ending
 * keeps its outcome and its advice, since `resume` also delivers. The failures come in the order in which to mend them.
 */
export function withUndelivered(ending: Ending, failures: Undelivered[]): Ending {
  const [first] = failures;
  const causes = failures.map(({ reason }) => reason);
  if (!first || !isFinished(ending.outcome)) return { ...ending, reason: [ending.reason, ...causes].join("\n") };
  const summary = ending.reason.replace(/\.$/m, NOT_DELIVERED);
  return { outcome: "blocked", reason: [summary, ...causes].join("\n"), next: first.next };
}

/** Returns whether the run would have been finished, had its work been delivered. */
export function isUndelivered(ending: Ending | null): boolean {
  return ending?.outcome === "blocked" && ending.reason.split("\n", 1).some((line) => line.endsWith(NOT_DELIVERED));
}
