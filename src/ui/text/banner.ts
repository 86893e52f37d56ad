import { agentName } from "../../core/agent-choice.ts";
import { AUTO_WAIT_MS } from "../../core/call-policy.ts";
import type { LeftOutCheck } from "../../core/checks.ts";
import { confinesAgents, isNamed } from "../../core/confinement.ts";
import { describeTasks } from "../../core/describe.ts";
import type { AgentInfo } from "../../core/events.ts";
import { measureKey } from "../../core/measures.ts";
import { describeTarget } from "../../core/notify-targets.ts";
import { needsProof } from "../../core/proof.ts";
import { goalOf } from "../../core/pull-requests.ts";
import { deliversWork, hasWorktree } from "../../core/run-branch.ts";
import type { AgentChoice, Input, Settings } from "../../core/settings.ts";
import { costCap } from "../../core/spend.ts";
import { reviewerOf } from "../../core/standard-gates.ts";
import type { Task } from "../../core/tasks.ts";
import { count, dollars, duration, oneLine, some } from "../../core/text.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { describeSandbox } from "./sandbox.ts";
import { fields, type Line, styled } from "./terminal.ts";

export interface Overview {
  input: Input;
  settings: Settings;
  agent: AgentInfo;
  tasks: readonly Task[];
  /** `issues` describes the tracker and its filters, and is null if the tasks do not come from a tracker. */
  issues: string | null;
  checks: string[];
  leftOut?: LeftOutCheck[];
  /** These stacks are present, and have no check. */
  unchecked?: string[];
  /** Ralph learns that a subscription pays for the agent only once the agent has run. */
  subscription: boolean;
  /** These agents, such as a fallback, report no cost. */
  unmetered?: string[];
}

/** Returns the lines that open a run: what Ralph found, and the limits in force. */
export function banner(
  title: string,
  {
    input,
    settings,
    agent,
    tasks,
    issues,
    checks,
    leftOut = [],
    unchecked = [],
    subscription,
    unmetered = [],
  }: Overview,
): Line[] {
  const { promise, promptText, promptFile, tasksFile } = input;
  const noChecks = settings.checks
    ? `none${needsProof({ settings }) ? "" : ", so the work will be unverified"}`
    : "none found yet; Ralph looks again after each iteration";
  const allChecks = [
    ...checks,
    ...settings.finalChecks.map((check) => `${check} (at the end)`),
    ...settings.hiddenChecks.map((check) => `${check} (hidden)`),
  ];
  const nameOf = (choice: AgentChoice | null): string | null => choice && oneLine(agentName(choice), 100);
  const { args } = settings.agent;
  const permissions =
    settings.agent.name === "cmd" || agent.conversation ? "" : `, with ${settings.permissions} permissions`;
  return [
    styled("bold", title),
    ...fields({
      Prompt: promptText === null ? (promptFile ?? "built in") : `"${oneLine(promptText, 70)}"`,
      Goal: input.goal && `"${oneLine(input.goal, 200)}"`,
      ...describeObjective(input, settings),
      Tasks:
        tasksFile &&
        `${tasksFile}: ${tasks.length > 0 ? describeTasks(tasks) : "free-form, so the agent chooses from it"}`,
      Issues: issues && `${issues}: ${describeTasks(tasks)}`,
      Only: some(
        tasks.flatMap(({ id, isChosen }) => (isChosen ? id : [])),
        10,
      ),
      Process: input.processFile,
      Rules: input.rulesFiles.join(", "),
      Signs: input.signsFile,
      Checks: allChecks.length > 0 ? allChecks.map((check) => oneLine(check, 200)) : noChecks,
      "Left out": leftOut.map(({ command, why, fix }) => oneLine(`${oneLine(command, 100)}: ${why}. ${fix}`, 400)),
      Unchecked:
        unchecked.length > 0 && `${oneLine(some(unchecked, 5), 200)}: no check was found; --check CMD names one`,
      Proof: describeProving(settings, input),
      Guard: describeGuard(settings),
      Promise:
        input.goal === null &&
        !input.objective &&
        `<promise>${promise.text}</promise>${promise.bare ? `, or ${promise.text} alone as the last line` : ""}`,
      Agent: agent.label + permissions,
      // The arguments are only counted, since one may hold a key.
      Arguments: !agent.conversation && args && `${args.length} from --agent-arg, which can override the permissions`,
      // On Temporal the agent has a worker's environment, which is not known here.
      Withheld: !input.temporal && describeWithheld(agent),
      Fallback: nameOf(settings.fallback),
      Escalate:
        settings.escalate && `${nameOf(settings.escalate)}, after ${count(settings.escalateAfter, "failed attempt")}`,
      Reviewer: describeReviewer(settings, input),
      Judge: input.goal && (nameOf(settings.judge) ?? "the agent, on its small model if it has one"),
      Sandbox: describeSandbox(settings, input),
      Git: settings.pullRequest ? describePullRequests(settings) : settings.push && "pushes each accepted commit",
      Branch: input.detached && "none: the run starts from a detached HEAD",
      Lanes: input.parallel && `${settings.lanes}, each in a worktree; work lands through a merge queue`,
      Approval: settings.approve && `${settings.approve === "each" ? "all" : "the first"} accepted work waits for you`,
      Notifies: settings.notify.map(describeTarget).join(", "),
      Hooks: Object.entries(settings.hooks).map(([name, hook]) => hook && oneLine(`${name}: ${hook}`, 200)),
      Billing: agent.billing,
      Limits: [describeLimits(settings, agent, subscription), describeTimeouts(settings, agent)],
      Uncapped:
        agent.reportsCost &&
        settings.maxCostUsd !== 0 &&
        unmetered.map((label) => `${label} reports no cost, so the cost cap does not count its calls`),
      Timer: describeTimer(settings, input),
      Context: agent.conversation && "grows with each iteration; /ralph-loop --fresh starts each one empty",
    }),
    ...(agent.conversation ? [] : warnings(settings)),
    styled("dim", describeWorkplace({ input, settings })),
  ];
}

function describeObjective(input: Input, { testsMayChange, maxAttempts }: Settings): Record<string, string[]> {
  if (!input.objective) return {};
  const { direction, measure, files } = input.objective;
  const isFreed = pathMatcher(testsMayChange, input);
  const held = files.filter((path) => !isFreed(path));
  return {
    [direction === "minimize" ? "Minimize" : "Maximize"]: [
      oneLine(measureKey(measure), 200),
      "runs in a new copy of the files each time, so it must do any build itself",
      ...(maxAttempts > 0 ? [`ends after ${count(maxAttempts, "idea")} in a row without a gain`] : []),
      held.length > 0
        ? `protects ${oneLine(some(held, 20), 600)} (--tests-may-change FILE frees one)`
        : "protects no file (--protect GLOB names one)",
    ],
  };
}

function describeWorkplace(chosen: Pick<Overview, "input" | "settings">): string {
  const { temporal } = chosen.input;
  if (temporal)
    return `The workers of the queue ${temporal.taskQueue} at ${temporal.address} do the work, and push it to a branch of ${temporal.remote.name}.`;
  if (deliversWork(chosen))
    return "The agents work in worktrees, and what lands is added to your branch. You can keep working.";
  return hasWorktree(chosen)
    ? "The run has a worktree and a branch of its own. You can keep working."
    : "Edits that you make during an iteration count as the agent's. To keep working, use --worktree.";
}

export function warnings(settings: Settings): Line[] {
  if (settings.permissions !== "full" || settings.sandbox || (confinesAgents(settings) && isNamed(settings.agent)))
    return [];
  return [
    styled("yellow", "Warning: with full permissions and no --sandbox, the agent can run anything that you can."),
  ];
}

export function describeWithheld({ withheld = [] }: AgentInfo): string | null {
  return withheld.length > 0 ? `${withheld.join(", ")} (--pass-env NAME gives one to the agent)` : null;
}

/** A prompt on a timer makes no claims, so there is nothing to prove. */
function hasClaims({ every }: Settings, { tasksFile, tracker, objective }: Input): boolean {
  return (every === 0 && !objective) || tasksFile !== null || Boolean(tracker);
}

function describeProving(settings: Settings, input: Input): string | null {
  if (input.objective) return "by a measured gain that noise cannot explain";
  if (!hasClaims(settings, input)) return null;
  if (!needsProof({ settings })) return "off, so a claim that nothing refuses is taken at its word";
  const ways = [
    "a test that fails without the work",
    ...(input.goal !== null ? ["the judge"] : reviewerOf(settings) ? ["the reviewer"] : []),
  ];
  return `by ${ways.join(", by ")}, or by your approval`;
}

function describeReviewer(settings: Settings, input: Input): string | null {
  const reviewer = reviewerOf(settings);
  const name = reviewer && oneLine(agentName(reviewer.agent), 100);
  if (reviewer && !reviewer.isDefault) return name;
  const isJudgedInstead = input.goal !== null && input.tasksFile === null && !input.tracker;
  if (!needsProof({ settings }) || !hasClaims(settings, input) || isJudgedInstead) return null;
  if (name) return `${name}, which reads each claim with an empty context (--no-review turns it off)`;
  return settings.noReview ? "none" : "none; --review AGENT names one, which can prove work that no test shows";
}

function describeGuard({ testGuard, testsMayChange, protect }: Settings): string[] {
  const rule = {
    on: "tests and checks may not be weakened",
    strict: "tests may only be added",
    off: "off for tests and checks",
  };
  const except = testGuard !== "off" && testsMayChange.length > 0 ? `, but for ${testsMayChange.join(", ")}` : "";
  return [rule[testGuard] + except, ...(protect.length > 0 ? [`protects ${protect.join(", ")}`] : [])];
}

function describeLimits(settings: Settings, agent: AgentInfo, subscription: boolean): string {
  const { maxIterations, maxTimeMs, maxTokens } = settings;
  return [
    maxIterations ? count(maxIterations, "iteration") : "no limit on iterations",
    maxTimeMs ? duration(maxTimeMs) : "no time limit",
    ...(maxTokens ? [count(maxTokens, "token")] : []),
    describeCostCap(settings, agent, subscription),
    ...(settings.maxUsage ? [`${settings.maxUsage}% of a subscription's window`] : []),
    ...(settings.allowOverage ? ["paid overage allowed"] : []),
  ].join(", ");
}

export function describeCostCap({ maxCostUsd }: Settings, agent: AgentInfo, subscription: boolean): string {
  const cap = agent.reportsCost ? costCap(maxCostUsd, subscription) : 0;
  return cap ? dollars(cap) + (maxCostUsd === null ? " (unless on a subscription)" : "") : "no cost cap";
}

/** The default limits do not allow for a timer, so this also says when the first of them will end the run. */
function describeTimer({ every, delayMs, maxIterations, maxTimeMs }: Settings, { tracker }: Input): string[] {
  if (every === 0) return [];
  const { least, most } = AUTO_WAIT_MS;
  const interval =
    every === "auto"
      ? `the agent chooses each wait, from ${duration(least)} to ${duration(most)}`
      : `${tracker ? "looks for new issues " : ""}every ${duration(every)}${tracker ? "" : ", start to start"}`;
  const lastTickMs =
    every !== "auto" && !tracker && maxIterations > 0 && (maxIterations - 1) * Math.max(every, delayMs);
  if (lastTickMs !== false && (maxTimeMs === 0 || lastTickMs < maxTimeMs))
    return [
      interval,
      `--max-iterations ends it after ${count(maxIterations, "tick")}, in about ${duration(lastTickMs)}`,
    ];
  return maxTimeMs > 0 ? [interval, `--max-time ends it within ${duration(maxTimeMs)}`] : [interval];
}

function describeTimeouts({ timeoutMs, idleTimeoutMs, checkTimeoutMs }: Settings, { conversation }: AgentInfo): string {
  const each = (ms: number, what: string): string => (ms ? `${duration(ms)} ${what}` : `no limit ${what}`);
  if (conversation) return `${each(checkTimeoutMs, "for a check")}; time and cost are looked at before each tool call`;
  return [
    each(timeoutMs, "for an iteration"),
    each(idleTimeoutMs, "for silence"),
    each(checkTimeoutMs, "for a check"),
  ].join(", ");
}

function describePullRequests(settings: Settings): string {
  const goal = goalOf(settings);
  const start = settings.fromPr
    ? `works on the branch of pull request #${settings.fromPr}`
    : settings.prPerTask
      ? "gives each task a branch and a pull request"
      : "works on a branch, pushes it, and opens a pull request";
  return goal ? `${start}; goes on until it is ${goal}` : start;
}
