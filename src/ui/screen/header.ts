import { basename } from "node:path";
import { waitOf } from "../../core/lanes.ts";
import { costLimit } from "../../core/spend.ts";
import { runTime, type State, spentSoFar } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { countTasks } from "../../core/tasks.ts";
import { count, dollars, duration } from "../../core/text.ts";
import { type Line, styled } from "../text/terminal.ts";
import { ideasChart } from "./ideas.ts";
import type { Estimate, ScreenModel } from "./model.ts";
import { flow, type Row, spread, widthOf } from "./rows.ts";

const NEAR_A_LIMIT = 0.8;
const BAR_CELLS = { least: 10, most: 60 };
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 }).format;

/** Formats a duration in whole seconds, so that a clock changes once a second. */
export function clock(ms: number): string {
  return duration(Math.max(0, Math.floor(ms / 1000)) * 1000);
}

export function title(state: State, isStopping: boolean, width: number): Row {
  const [mark, words] = describePhase(state, isStopping);
  const left = [mark, styled("bold", ` ${words}`), `  ${basename(state.input.cwd)}`];
  const right = [styled("dim", `Ralph, run ${state.runId}`)];
  const full = [...left, styled("dim", `  ${state.agent.label}`)];
  const fitting = [full, left].find((row) => widthOf([...row, ...right]) + 2 <= width);
  return fitting ? spread(fitting, right, width) : left;
}

function describePhase(state: State, isStopping: boolean): [Line, string] {
  if (state.phase === "ended") return ["■", "Ended"];
  if (state.phase === "interrupted") return [styled("red", "✗"), "Interrupted"];
  if (isStopping) return [styled("red", "■"), "Stopping"];
  if (state.phase === "paused") return [styled("yellow", "‖"), "Paused"];
  if (state.isPausing) return [styled("yellow", "‖"), "Pausing"];
  if (state.awaitsPerson) return [styled("yellow", "?"), "Waiting for you"];
  return waitOf(state) ? [styled("yellow", "○"), "Waiting"] : [styled("green", "●"), "Running"];
}

export function meters({ state, estimator }: ScreenModel, now: number, width: number): Row[] {
  const { maxIterations, maxTimeMs, maxTokens } = state.settings;
  const { tokens } = spentSoFar(state);
  const limits = [
    meter("Iterations", state.iterations, maxIterations, String),
    meter("Time", runTime(state, now), maxTimeMs, clock),
    cost(state),
    ...(tokens > 0 || maxTokens > 0 ? [meter("Tokens", tokens, maxTokens, compact)] : []),
  ];
  const ideas = state.optimization ? ideasChart(state.optimization, width) : [];
  return [...progress(state, estimator.remaining(state, now), width), ...ideas, ...flow(limits, width)];
}

function progress(state: State, left: Estimate | null, width: number): Row[] {
  const { done, open, blocked } = countTasks(withoutHeldWork(state).tasks);
  const total = done + open + blocked;
  if (total === 0) return [];
  const words = [
    styled("bold", `${done} of ${count(total, "task")} done`),
    ...(blocked > 0 ? [", ", styled("red", `${blocked} blocked`)] : []),
  ];
  const cells = Math.max(BAR_CELLS.least, Math.min(BAR_CELLS.most, Math.floor(width * 0.3)));
  const filled = Math.max(Math.min(done, 1), Math.floor((cells * done) / total));
  const bar = [styled("green", "━".repeat(filled)), styled("dim", "┄".repeat(cells - filled))];
  return flow([bar, words, ...(left ? [[styled("dim", describeEstimate(left))]] : [])], width, "  ");
}

function describeEstimate({ ms, costUsd }: Estimate): string {
  const time = ms < 60_000 ? "under a minute" : `about ${duration(Math.round(ms / 60_000) * 60_000)}`;
  return `${time}${costUsd === null ? "" : ` and ${dollars(costUsd)}`} to go`;
}

function meter(label: string, used: number, limit: number, show: (amount: number) => string): Row {
  const isNear = limit > 0 && used >= limit * NEAR_A_LIMIT;
  return [
    styled("dim", `${label} `),
    show(used),
    styled("dim", limit > 0 ? ` of ${show(limit)}` : ""),
    styled("red", isNear ? " !" : ""),
  ];
}

function cost(state: State): Row {
  const spend = spentSoFar(state);
  const { costUsd, unknownCalls, estimatedCalls, subscription } = spend;
  const { cap, used } = costLimit(state.settings.maxCostUsd, spend);
  if (costUsd === null) {
    const isComing = state.agent.reportsCost && unknownCalls === 0;
    const limit = state.agent.reportsCost && cap > 0 ? `, cap ${dollars(cap)}` : "";
    return [styled("dim", "Cost "), isComing ? "not known yet" : "unknown", styled("dim", limit)];
  }
  const isPartlyCapped = cap > 0 && used !== costUsd;
  const notes = [
    isPartlyCapped && `${dollars(costUsd)} with the subscription's`,
    subscription && !isPartlyCapped && "API-equivalent",
    estimatedCalls > 0 && "estimated",
    unknownCalls > 0 && `unknown for ${count(unknownCalls, "call")}`,
  ].filter(Boolean);
  return [...meter("Cost", cap > 0 ? used : costUsd, cap, dollars), notes.length > 0 ? ` (${notes.join(", ")})` : ""];
}
