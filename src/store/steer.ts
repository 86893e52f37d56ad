// Any process can steer a run. Each function posts to the run's mailbox, or throws an error with the reason.
import { UsageError } from "../core/errors.ts";
import { isFinished } from "../core/events.ts";
import { type Need, needsOf } from "../core/needs.ts";
import type { State } from "../core/state.ts";
import { count, shellQuote, some } from "../core/text.ts";
import { post } from "./mailbox.ts";

export interface SteeredRun {
  folder: string;
  state: State;
}

export type AskResult = "replied" | "later";

/** A selector picks one need among several. A web page gives the iteration, since what it shows may be out of date. */
export interface NeedSelector {
  task?: string;
  iteration?: number;
}

const LONGEST_TEXT = 10_000;

export function tell({ folder, state }: SteeredRun, text: string): void {
  if (isFinished(state.ending?.outcome)) {
    throw new UsageError(
      `Run ${state.runId} is ${state.ending?.outcome === "complete" ? "complete" : "finished"}, so no iteration would hear that.`,
      "Add a task and start a new run, or keep it for every later run with `ralph sign`.",
    );
  }
  post(folder, { type: "person-told", text: checkedText(text) });
}

export function answer({ folder, state }: SteeredRun, text: string, about: NeedSelector = {}): Need {
  const questions = needsOf(state).filter((need) => need.kind === "question");
  const need = onlyQuestion(questions, about);
  post(folder, { type: "person-answered", iteration: need.iteration, text: checkedText(text) });
  return need;
}

export function reject({ folder, state }: SteeredRun, reason: string, about: NeedSelector = {}): Need {
  const needs = needsOf(state);
  const need = needs.find((each) => each.kind === "approval" && isAbout(each, about));
  if (need?.kind !== "approval") {
    throw new UsageError(
      "No work is held for approval, so there is none to reject.",
      needs.some(({ kind }) => kind === "gate")
        ? "A task behind a gate has not started. To skip it, drop it from the list, as with [-], and `ralph resume`."
        : "To undo work that has landed, use `ralph rollback`.",
    );
  }
  post(folder, { type: "person-rejected", iteration: need.iteration, text: checkedText(reason) });
  return need;
}

/** Says whether a process with this environment was started by one of the run's own agents. */
export function isOwnAgent({ RALPH_ROLE, RALPH_RUN_ID }: NodeJS.ProcessEnv, { runId }: Pick<State, "runId">): boolean {
  return Boolean(RALPH_ROLE) && RALPH_RUN_ID === runId;
}

export function checkedText(text: string): string {
  if (text.trim() === "") throw new UsageError("The text is empty.", "Say something, in quotes.");
  if (text.length <= LONGEST_TEXT) return text;
  throw new UsageError(
    `The text has ${count(text.length, "character")}, and the limit is ${LONGEST_TEXT.toLocaleString("en-US")}.`,
    "Put it in a file of the project, and point to that.",
  );
}

function isAbout(need: Need, { task, iteration }: NeedSelector): boolean {
  const isTask = task === undefined || need.task?.id.toLowerCase() === task.toLowerCase();
  return isTask && (iteration === undefined || (need.kind !== "gate" && need.iteration === iteration));
}

function onlyQuestion<T extends Need>(needs: T[], about: NeedSelector): T {
  const [need, ...others] = needs.filter((each) => isAbout(each, about));
  if (need && others.length === 0) return need;
  const ids = needs.flatMap(({ task }) => task?.id ?? []);
  const choose = ids[0]
    ? `Name one of ${some(ids)}, as in: ralph answer --task ${shellQuote(ids[0])}`
    : "See `ralph status`.";
  if (need) throw new UsageError(`${count(others.length + 1, "task")} wait for you.`, choose);
  throw new UsageError(
    `No question waits for an answer${about.task === undefined ? "" : ` on ${about.task}`}.`,
    choose,
  );
}
