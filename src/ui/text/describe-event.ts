import { agentName } from "../../core/agent-choice.ts";
import type { CheckResult } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import { describeFigures } from "../../core/describe-checks.ts";
import type { Activity, CallResult, EventOf, Job, RunEvent, Wait } from "../../core/events.ts";
import { specOf } from "../../core/gates.ts";
import { inLane } from "../../core/lanes.ts";
import { addUsage, NO_SPEND } from "../../core/spend.ts";
import { resultInEvent } from "../../core/standard-gates.ts";
import type { State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { clip, count, duration, oneLine, shellQuote } from "../../core/text.ts";
import { describeIteration, describeMerge, mergedTasks, taskNames } from "./describe-verdict.ts";
import { describeNeeds, summary } from "./summary.ts";
import { clockTime, indent, type Line, styled, textOf, warning, warningLines, withText } from "./terminal.ts";
import { waitReason } from "./wait-reason.ts";

/** A model's work is known to get worse once its context is larger than this. */
export const LARGE_CONTEXT_TOKENS = 150_000;
/** The context of a Claude Code conversation only grows, so its warning comes earlier. */
const GROWING_CONTEXT_TOKENS = 140_000;
export const WAITS: Record<Wait["cause"], string> = {
  delay: "Resting",
  tick: "Waiting for the next tick",
  issues: "Waiting for new issues",
  "pull-request": "Waiting on the pull request",
  "back-off": "Backing off",
  "usage-limit": "Waiting for the usage limit to reset",
};

/** Returns the lines that describe an event to the user. `state` is the state after the event. */
export function describeEvent(event: RunEvent, state: State): Line[] {
  const { lane } = event;
  return withLaneNumber(lane, describe(event, laneState(lane, state)));
}

/** Returns the state as a lane sees it, or the run's state once the lane has ended. */
export function laneState(lane: number | undefined, state: State): State {
  return lane !== undefined && state.lanes[lane] ? inLane(state, lane) : state;
}

export function withLaneNumber(lane: number | undefined, lines: Line[]): Line[] {
  if (lane === undefined) return lines;
  return lines.flatMap((line) => (line === "" ? [] : withText(line, `[${lane}] ${textOf(line)}`)));
}

function describe(event: RunEvent, state: State): Line[] {
  switch (event.type) {
    case "pause-requested":
      return state.isPausing ? [styled("yellow", "  It pauses once no iteration is under way.")] : [];
    case "pause-withdrawn":
      return [styled("cyan", "  The request to pause was taken back.")];
    case "run-paused": {
      const resume = state.agent.conversation ? "/ralph-resume" : "`ralph resume`, from another terminal";
      return ["", styled("yellow", `Paused. Go on with ${resume}.`)];
    }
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
      const on = event.worker ? `, on ${oneLine(event.worker, 60)}` : "";
      const time = clockTime(event.at, event.at);
      return ["", styled("bold", `${time}  ${heading}${describeJob(event.job, state)}${by}${on}`)];
    }
    case "agent-activity":
      return describeActivity(event.activity);
    case "agent-finished":
      return describeCall("Agent", event, state);
    case "opinion-asked": {
      const question = specOf(state, event.role)?.asks?.doing ?? `Asking the ${event.role}`;
      return [styled("cyan", `  ${question}, with ${oneLine(agentName({ ...event.agent, model: event.model }), 60)}`)];
    }
    case "opinion-given": {
      const who = specOf(state, event.role)?.asks?.name ?? event.role;
      const isUnreadable = !event.opinion && !event.reply.failure && event.cutoff !== "cancel";
      const answer =
        isUnreadable && !event.isFinal ? [warning("Its last line is no answer, so it is asked again.")] : [];
      return [...describeCall(who, event, state), ...answer, ...describeGateResult(event, state)];
    }
    case "gate-checked":
      return describeGateResult(event, state);
    case "check-started":
      return [styled("dim", `  ${describeCheckStart(event)}: ${oneLine(event.command, 100)}`)];
    case "check-finished":
      return [describeCheck(event.result), ...describeExcerpt(event.result)];
    case "iteration-assessed":
      return event.evidence.hook ? [describeCheck(event.evidence.hook), ...describeExcerpt(event.evidence.hook)] : [];
    case "iteration-landed":
      return describeIteration(event, state);
    case "person-told":
      return [styled("cyan", `  For the next iteration: ${oneLine(event.text, 200)}`)];
    case "person-answered":
      return [styled("cyan", `  The answer to iteration ${event.iteration}: ${oneLine(event.text, 200)}`)];
    case "person-approved":
      return [styled("green", `  ✓ Iteration ${event.iteration} is approved.`)];
    case "person-rejected":
      return [styled("red", `  ✗ Iteration ${event.iteration} is rejected: ${oneLine(event.text, 200)}`)];
    case "task-released":
      return [styled("cyan", `  Released${describeJob({ kind: "task", task: event.task }, state)}`)];
    case "task-approved": {
      const subject = event.task === null ? "" : describeJob({ kind: "task", task: event.task }, state);
      return [styled("green", `  ✓ Approved as done${subject}`)];
    }
    case "person-awaited":
      return ["", styled("yellow", "Waiting for a person."), ...describeNeeds(state)];
    case "rejection-undone":
      return [warning(`The work of iteration ${event.iteration} is undone, and kept on ${event.shelf}.`)];
    case "work-dropped":
      return [warning("The unaccepted work is on another worker's machine, so it is done again.")];
    case "project-edited":
      return [styled("cyan", "  Taking in your commits and your edits to the task list.")];
    case "setup-started":
      return [styled("dim", `  Setting up the worktree: ${oneLine(event.command, 100)}`)];
    case "lane-released":
      return event.shelf ? [warning(`Its unfinished work is kept on ${event.shelf}, for the next attempt.`)] : [];
    case "merge-started":
      return [styled("bold", `${clockTime(event.at, event.at)}  Merging ${taskNames(mergedTasks(state), state)}`)];
    case "merge-ended":
      return describeMerge(event, state);
    case "pull-request-changed":
      return event.note ? [styled("cyan", `${clockTime(event.at, event.at)}  ${oneLine(event.note, 400)}`)] : [];
    case "wait-started": {
      // The last look has said what the pull request waits for.
      if (event.cause === "pull-request") return [];
      const wait = `${clockTime(event.until, event.at)} (${duration(Math.max(0, event.until - event.at))})`;
      const reason = waitReason(event, event.at);
      return [styled("yellow", `  ${WAITS[event.cause]}, until ${wait}.${reason ? ` ${reason}` : ""}`)];
    }
    case "rolled-back":
      if (typeof event.to === "object")
        return ["", `${event.to.task} was ${event.to.keepsWork ? "reopened" : "rolled back"}.`];
      return ["", event.to === "undo" ? "The last rollback was undone." : `Rolled back to iteration ${event.to}.`];
    case "notice":
      return [warning(event.text)];
    default:
      return [];
  }
}

export function describeJob(job: Job, { tasks }: State): string {
  if (job.kind === "follow-up") return `: ${oneLine(job.title, 100)}`;
  if (job.kind !== "task")
    return { pick: ": the agent picks a task", repair: ": repair the checks", prompt: "" }[job.kind];
  const task = tasks.find(({ id }) => id === job.task);
  return task ? `: ${oneLine(taskLabel(task), 100)}${task.attempts > 0 ? ` (attempt ${task.attempts + 1})` : ""}` : "";
}

export function describeActivity(activity: Activity): Line[] {
  if (activity.kind === "tool") return [styled("cyan", `  → ${oneLine(`${activity.name} ${activity.detail}`, 150)}`)];
  if (activity.kind === "tool-result")
    return activity.failed ? [styled("dim", `    failed: ${oneLine(activity.text, 150)}`)] : [];
  return activityInFull(activity).map((line) => withText(line, clip(textOf(line), 300)));
}

export function activityInFull(activity: Activity): Line[] {
  if (activity.kind === "tool") {
    const [first, ...rest] = indent(`${activity.name} ${activity.detail}`, "");
    return [styled("cyan", `  → ${first}`), ...rest.map((line) => `    ${line}`)];
  }
  const lines = indent(activity.text, activity.kind === "tool-result" ? "    " : "  │ ");
  return activity.kind === "text" ? lines : lines.map((line) => styled("dim", line));
}

function describeCall(who: string, { reply, usage, cutoff, ms }: CallResult, { agent, settings }: State): Line[] {
  const isMetered = agent.reportsCost || usage.tokens > 0 || usage.costUsd !== null;
  const took = `${duration(ms)}${isMetered ? `, ${describeSpend(addUsage(NO_SPEND, usage))}` : ""}`;
  const rules = reply.denied.map((rule) => `--allow ${shellQuote(rule)}`).join(" ");
  const remedy = agent.conversation
    ? "`/ralph-loop --fresh` gives each iteration an empty one; so does this run after `ralph cancel` and `ralph resume` in a terminal."
    : "Split the task into smaller ones.";
  const warnings = warningLines(
    reply.failure && `The ${who.toLowerCase()} failed: ${reply.failure.message}`,
    cutoff === "timeout" && `The ${who.toLowerCase()} timed out after ${duration(settings.timeoutMs)}.`,
    cutoff === "idle-timeout" &&
      `The ${who.toLowerCase()} was silent for ${duration(settings.idleTimeoutMs)}, and timed out.`,
    rules && who === "Agent" && `The agent was denied something. To permit it: ${rules}`,
    usage.contextTokens > (agent.conversation ? GROWING_CONTEXT_TOKENS : LARGE_CONTEXT_TOKENS) &&
      `The context reached ${count(usage.contextTokens, "token")}, and quality falls past 150,000. ${remedy}`,
  );
  return [styled("dim", `  ${who}: ${took}`), ...warnings];
}

function describeGateResult(event: RunEvent, state: State): Line[] {
  const { gate, result } = resultInEvent(event) ?? {};
  if (!gate || !result || result.headline === null) return [];
  // The line on the iteration's landing says what a request for a proof asks for.
  if (result.wantsProof) return result.headline ? [warning(result.headline)] : [];
  const label = specOf(state, gate)?.label ?? gate;
  const text = result.headline ?? `${label}: ${result.passed ? "passed" : oneLine(result.reason, 300)}`;
  return [result.passed ? styled("green", `  ✓ ${text}`) : styled("red", `  ✗ ${text}`)];
}

function describeCheckStart({ inCopy, again, onCommit }: EventOf<"check-started">): string {
  if (inCopy) return "Checking a scratch copy";
  if (again) return "It failed; once more";
  return onCommit ? "Checking a clean checkout of the commit" : "Checking";
}

export function describeCheck(result: CheckResult): Line {
  const { command, passed, reused, ms } = result;
  const figures = [...describeFigures(result), reused ? "on the same files" : duration(ms)].join("; ");
  const text = `${oneLine(command, 100)} ${describeCheckOutcome(result)} (${figures})`;
  return passed ? styled("green", `  ✓ ${text}`) : styled("red", `  ✗ ${text}`);
}

function describeCheckOutcome({ passed, flaky, timedOut, measure, exitCode }: CheckResult): string {
  if (passed) return flaky ? "passed the second time, so it is flaky" : "passed";
  if (timedOut) return "timed out";
  if (measure) return "failed";
  return exitCode === null ? "was killed" : `failed with exit ${exitCode}`;
}

function describeExcerpt({ excerpt }: CheckResult): Line[] {
  const lines = excerpt ? indent(excerpt, "    ").filter((line) => line.trim() !== "…") : [];
  return lines.slice(0, 8).map((line) => styled("dim", clip(line, 160)));
}
