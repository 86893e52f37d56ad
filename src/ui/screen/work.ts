import type { Wait } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { count } from "../../core/text.ts";
import { describeJob, laneState } from "../text/describe-event.ts";
import { mergedTasks, taskNames } from "../text/describe-verdict.ts";
import { clockTime, type Line, styled, textOf, withText } from "../text/terminal.ts";
import { waitReason } from "../text/wait-reason.ts";
import { clock } from "./header.ts";
import type { ScreenModel, Work } from "./model.ts";
import { atMost, type Panel } from "./panel.ts";
import { colourMarkOnly, fit, type Row, spread } from "./rows.ts";

const WAITS: Record<Wait["cause"], string> = {
  delay: "Next iteration in",
  tick: "Next tick in",
  issues: "Next look for issues in",
  "pull-request": "Next look at the pull request in",
  "back-off": "Trying again in",
  "usage-limit": "The usage limit resets in",
};
const ACTIVE = styled("cyan", "▸ ");

export function workPanel(model: ScreenModel, now: number, width: number, agentRows: number): Panel {
  const { state } = model;
  const isParallel = state.phase === "running" && (Object.keys(state.lanes).length > 0 || state.queue.length > 0);
  if (isParallel) return lanesPanel(model, now, width);
  const rows = (height: number): Row[] => {
    const { current, phase, wait } = state;
    const work = model.work();
    if (!current || phase !== "running") return [betweenIterations(state, work, now)];
    const job = [ACTIVE, styled("bold", `Iteration ${current.number}`), describeJob(current.job, state)];
    const stage = [stageOf(state, work), styled("dim", ` ${clock(now - current.startedAt)}`)];
    const below = wait ? [countdown(wait, now)] : work.agent.lines.map(colourMarkOnly);
    return [spread(job, stage, width), ...below.slice(Math.max(0, below.length - height + 1))];
  };
  return { title: "Now", least: 3, most: 1 + agentRows, rows };
}

function betweenIterations(state: State, { command }: Work, now: number): Row {
  if (state.phase === "interrupted") return ["The runner died. `ralph resume` goes on, and this view with it."];
  const edits = state.input.temporal ? "To edit, push to the run's branch." : "Edits that you make now stand.";
  if (state.phase === "paused") return [`Nothing runs, and the clock stands still. ${edits}`];
  if (state.ending) return [state.ending.reason];
  if (state.wait) return countdown(state.wait, now);
  if (state.awaitsPerson) return ["Nothing can go on until you reply."];
  if (state.call) return [ACTIVE, "Judging the goal"];
  if (command) return [ACTIVE, `Running ${command}`];
  return [ACTIVE, state.stale ? "Checking the files as they are" : "Between iterations"];
}

function countdown(wait: Wait, now: number): Row {
  const { cause, until } = wait;
  const reason = waitReason(wait, now);
  const left = styled("bold", clock(timeLeft(until, now)));
  const time = styled("dim", `, at ${clockTime(until, now)}`);
  return [styled("yellow", "○ "), `${WAITS[cause]} `, left, time, ...(reason ? [`. ${reason}`] : [])];
}

/** A clock rounds down, and a countdown must not show 0 before its end. */
function timeLeft(until: number, now: number): number {
  return until - now + 999;
}

function stageOf({ current, call, wait }: State, { command }: Work): string {
  if (wait) return "waiting";
  if (!current) return command ? "setting up" : "starting";
  if (!current.reply) return "working";
  return current.assessment ? "landing" : call ? "in review" : "checking";
}

function lanesPanel(model: ScreenModel, now: number, width: number): Panel {
  const { state } = model;
  const lanes = Object.entries(state.lanes).map(([key, { task }]) => {
    const number = Number(key);
    const [own, work] = [laneState(number, state), model.work(number)];
    const stage = stageOf(own, work);
    const job = describeJob({ kind: "task", task }, own).slice(": ".length);
    const name = [styled("bold", `${key.padStart(2)} `), job];
    const time = own.wait ? timeLeft(own.wait.until, now) : own.current && now - own.current.startedAt;
    const timed = [stage.padStart(10), styled("dim", (time === null ? "" : clock(time)).padStart(7))];
    return { stage, name, timed, latest: own.wait ? countdown(own.wait, now) : latest(work) };
  });
  const queue = queueRows(state, width);
  const rows = (height: number): Row[] => {
    const room = Math.max(1, height - queue.length);
    if (room >= 2 * lanes.length)
      return [...lanes.flatMap((lane) => [spread(lane.name, lane.timed, width), ["   ", ...lane.latest]]), ...queue];
    const short = lanes.map(({ name, latest, timed }) =>
      spread([...fit(name, Math.floor(width * 0.4)), "  ", ...latest], timed, width),
    );
    const others = (hidden: number): string => countByStage(lanes.slice(-hidden).map(({ stage }) => stage));
    return [...atMost(room, short, others), ...queue];
  };
  const title = `Now, in ${count(lanes.length, "lane")}`;
  return { title, least: lanes.length + queue.length, most: 2 * lanes.length + queue.length, rows };
}

function latest({ command, agent }: Work): Row {
  const line: Line = command ? styled("dim", `$ ${command}`) : (agent.lines.at(-1) ?? "");
  return colourMarkOnly(withText(line, textOf(line).trimStart()));
}

function countByStage(stages: string[]): string {
  const each = [...new Set(stages)].map((stage) => `${stages.filter((other) => other === stage).length} ${stage}`);
  return ` and ${stages.length} more: ${each.join(", ")}`;
}

function queueRows(state: State, width: number): Row[] {
  if (state.queue.length === 0) return [];
  const merging = mergedTasks(state);
  const waiting = state.queue.length - merging.length;
  const left = merging.length > 0 ? [styled("bold", "Merging "), taskNames(merging, state)] : ["Between merges"];
  return [spread([styled("cyan", " » "), ...left], waiting > 0 ? [`${waiting} queued to merge`] : [], width)];
}
