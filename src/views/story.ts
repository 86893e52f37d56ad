import type { CheckResult } from "../core/checks.ts";
import type { Activity, CallResult, EventOf, Job, RunEvent, Wait } from "../core/events.ts";
import { describeFigures } from "../core/figures.ts";
import { agentName } from "../core/roster.ts";
import { addUsage, NO_SPEND } from "../core/spend.ts";
import type { State } from "../core/state.ts";
import { taskLabel } from "../core/tasks.ts";
import { clip, count, duration, oneLine, sentence, shellQuote, some } from "../core/text.ts";
import { describeSpend, summary } from "./summary.ts";
import { clockTime, indent, type Line, styled } from "./terminal.ts";

/** Past this, a model's work is known to get worse. */
const LARGE_CONTEXT_TOKENS = 150_000;
/** A conversation only grows, so its warning comes early. */
const GROWING_CONTEXT_TOKENS = 140_000;
const MOST_REFUSALS = 10;
const WAITS: Record<Wait["cause"], string> = {
  delay: "Resting",
  tick: "Waiting for the next tick",
  issues: "Waiting for new issues",
  "back-off": "Backing off",
  "usage-limit": "Waiting for the usage limit to reset",
};

/** What an event means to a person. `state` is the state after it. */
export function narrate(event: RunEvent, state: State): Line[] {
  switch (event.type) {
    case "run-paused":
      return [
        "",
        styled(
          "yellow",
          `Paused. Go on with ${state.agent.conversation ? "/ralph-resume" : "`ralph resume`, from another terminal"}.`,
        ),
      ];
    case "run-resumed":
      return ["", "Resumed."];
    case "run-interrupted":
      return ["", styled("yellow", "The runner died here.")];
    case "run-ended":
      return ["", ...summary(state, event)];
    case "iteration-started": {
      const { maxIterations } = state.settings;
      const heading = `Iteration ${event.iteration}${maxIterations ? ` of ${maxIterations}` : ""}`;
      const by = event.agent ? `, with ${oneLine(agentName(event.agent), 60)}` : "";
      return ["", styled("bold", `${clockTime(event.at, event.at)}  ${heading}${describeJob(event.job, state)}${by}`)];
    }
    case "agent-activity":
      return describeActivity(event.activity);
    case "agent-finished":
      return describeCall("Agent", event, state);
    case "opinion-asked": {
      const question = event.role === "review" ? "Reviewing the change" : "Judging the goal";
      return [styled("cyan", `  ${question}, with ${oneLine(agentName({ ...event.agent, model: event.model }), 60)}`)];
    }
    case "opinion-given":
      return [...describeCall(event.role === "review" ? "Reviewer" : "Judge", event, state), ...describeOpinion(event)];
    case "check-started": {
      const doing = event.inCopy
        ? "Tests were edited, so checking a copy"
        : event.again
          ? "It failed; once more"
          : "Checking";
      return [styled("dim", `  ${doing}: ${oneLine(event.command, 100)}`)];
    }
    case "check-finished":
      return [describeCheck(event.result), ...excerpt(event.result)];
    case "iteration-assessed":
      return event.evidence.hook ? [describeCheck(event.evidence.hook), ...excerpt(event.evidence.hook)] : [];
    case "iteration-landed":
      return describeLanding(state);
    case "wait-started": {
      const wait = `${clockTime(event.until, event.at)} (${duration(Math.max(0, event.until - event.at))})`;
      return [styled("yellow", `  ${WAITS[event.cause]}, until ${wait}.`)];
    }
    case "rolled-back":
      return ["", event.to === "undo" ? "The last rollback was undone." : `Rolled back to iteration ${event.to}.`];
    case "notice":
      return [warning(event.text)];
    case "run-started":
    case "surveyed":
    case "tasks-changed":
    case "agent-usage":
    case "opinion-usage":
    case "iteration-examined":
    case "hidden-checked":
    case "iteration-abandoned":
    case "wait-ended":
    case "machine-slept":
      return [];
  }
}

export function describeJob(job: Job, { tasks }: State): string {
  if (job.kind !== "task")
    return { pick: ": the agent picks a task", repair: ": repair the checks", prompt: "" }[job.kind];
  const task = tasks.find(({ id }) => id === job.task);
  return task ? `: ${oneLine(taskLabel(task), 100)}${task.attempts > 0 ? ` (attempt ${task.attempts + 1})` : ""}` : "";
}

function describeActivity(activity: Activity): Line[] {
  if (activity.kind === "tool") return [styled("cyan", `  → ${oneLine(`${activity.name} ${activity.detail}`, 150)}`)];
  if (activity.kind === "tool-result")
    return activity.failed ? [styled("dim", `    failed: ${oneLine(activity.text, 150)}`)] : [];
  const lines = indent(activity.text, "  │ ").map((line) => clip(line, 300));
  return activity.kind === "text" ? lines : lines.map((line) => styled("dim", line));
}

function describeCall(who: string, { reply, usage, cutoff, ms }: CallResult, { agent, settings }: State): Line[] {
  const isMetered = agent.reportsCost || usage.tokens > 0 || usage.costUsd !== null;
  const took = `${duration(ms)}${isMetered ? `, ${describeSpend(addUsage(NO_SPEND, usage))}` : ""}`;
  const rules = reply.denied.map((rule) => `--allow ${shellQuote(rule)}`).join(" ");
  const remedy = agent.conversation
    ? "`/ralph-loop --fresh` gives each iteration an empty one; so does this run after `ralph cancel` and `ralph resume` in a terminal."
    : "Split the task into smaller ones.";
  const warnings = [
    reply.failure && `The ${who.toLowerCase()} failed: ${reply.failure.message}`,
    cutoff === "timeout" && `The ${who.toLowerCase()} timed out after ${duration(settings.timeoutMs)}.`,
    cutoff === "idle-timeout" &&
      `The ${who.toLowerCase()} was silent for ${duration(settings.idleTimeoutMs)}, and timed out.`,
    rules && who === "Agent" && `The agent was denied something. To permit it: ${rules}`,
    usage.contextTokens > (agent.conversation ? GROWING_CONTEXT_TOKENS : LARGE_CONTEXT_TOKENS) &&
      `The context reached ${count(usage.contextTokens, "token")}, and quality falls past 150,000. ${remedy}`,
  ];
  return [styled("dim", `  ${who}: ${took}`), ...warnings.flatMap((text) => (text ? warning(text) : []))];
}

/** A rejection is told with the verdict. */
function describeOpinion({ role, opinion, reply, cutoff }: EventOf<"opinion-given">): Line[] {
  if (!opinion)
    return reply.failure || cutoff === "cancel" ? [] : [warning("Its last line is no answer, so it is asked again.")];
  if (opinion.answer === "yes") return [styled("green", role === "review" ? "  ✓ Approved" : "  ✓ The goal is met")];
  return role === "judge" && opinion.answer === "no"
    ? [styled("red", `  ✗ Not met: ${oneLine(opinion.reason, 300)}`)]
    : [];
}

export function describeCheck(result: CheckResult): Line {
  const { command, passed, timedOut, flaky, reused, exitCode, ms, measure } = result;
  const failure = timedOut
    ? "timed out"
    : measure
      ? "failed"
      : exitCode === null
        ? "was killed"
        : `failed with exit ${exitCode}`;
  const pass = flaky ? "passed the second time, so it is flaky" : "passed";
  const text = `${oneLine(command, 100)} ${passed ? pass : failure} (${[...describeFigures(result), reused ? "on the same files" : duration(ms)].join("; ")})`;
  return passed ? styled("green", `  ✓ ${text}`) : styled("red", `  ✗ ${text}`);
}

function excerpt(result: CheckResult): Line[] {
  const lines = result.excerpt ? indent(result.excerpt, "    ").filter((line) => line.trim() !== "…") : [];
  return lines.slice(0, 8).map((line) => styled("dim", clip(line, 160)));
}

function describeLanding({ recent, tasks, settings }: State): Line[] {
  const { assessment, landing } = recent.at(-1) ?? {};
  if (!assessment || !landing) return [];
  const { verdict, evidence } = assessment;
  const named = (ids: string[]): string =>
    some(
      ids
        .map((id) => tasks.find((task) => task.id === id))
        .flatMap((task) => (task ? oneLine(taskLabel(task), 60) : [])),
      3,
    );
  const closed = verdict.closed.map(({ task }) => task);
  const how = verdict.closed.some(({ provisional }) => provisional) ? "Provisionally done" : "Done";
  const accepted = [
    closed.length > 0
      ? `${how}: ${named(closed)}${verdict.closed[0]?.empty ? ", with no file changed" : ""}.`
      : settings.every !== 0 && !verdict.changed
        ? "A quiet tick."
        : "Accepted.",
    landing.commit && `Commit ${landing.commit.slice(0, 7)}.`,
    landing.deferred.length > 0 && "A git hook holds the commit back for now.",
  ];

  const { refusals } = verdict;
  const lines = refusals
    .slice(0, MOST_REFUSALS)
    .map(({ reason }) => styled("red", `  Refused: ${sentence(oneLine(reason, 300))}`));
  if (refusals.length > MOST_REFUSALS) lines.push(styled("red", `  And ${refusals.length - MOST_REFUSALS} more.`));
  if (verdict.idle && evidence.objections.length === 0) lines.push(styled("yellow", "  Nothing new in the files."));
  else if (lines.length === 0 && !verdict.block) lines.push(styled("green", `  ${accepted.filter(Boolean).join(" ")}`));
  const warnings = [
    verdict.refusals.length === 0 &&
      verdict.returned.length > 0 &&
      `Claimed, but not closed: ${named(verdict.returned)}.`,
    evidence.claims.evaded.length > 0 && `The agent tried to drop ${named(evidence.claims.evaded)}. That is undone.`,
    evidence.signals.promise &&
      evidence.checks.some(({ passed }) => !passed) &&
      "The promise does not count while a check fails.",
    verdict.block && `Blocked: ${named([verdict.block.task])}.`,
    landing.shelf && `The work is shelved on ${landing.shelf}.`,
  ];
  return [...lines, ...warnings.flatMap((text) => (text ? warning(text) : []))];
}

function warning(text: string): Line {
  return styled("yellow", `  ! ${text}`);
}
