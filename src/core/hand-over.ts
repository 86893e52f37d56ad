import { describeResult } from "./attempts.ts";
import { resultOf } from "./checks.ts";
import { withoutTags } from "./signals.ts";
import type { PastIteration, State } from "./state.ts";
import type { TrackedTask, Try } from "./tasks.ts";
import { clipStart } from "./text.ts";

/** A hand-over is what a person needs in order to take a blocked task over. */
export interface HandOver {
  task: TrackedTask;
  reason: string;
  tries: Try[];
  lastFailure: Try["failure"];
  /** The suggestions are the agent's last message, since its last attempt asks what it would suggest. */
  suggestions: string;
  /** This ref holds the task's work. */
  shelf: string | null;
  /** This command tries the task again. */
  retry: string;
}

const MOST_TRIES = 10;
const LONGEST_MESSAGE = 4000;

export function handOvers({ tasks, ending }: Pick<State, "tasks" | "ending">): HandOver[] {
  const retry = reopensBlocked({ ending }) ? "ralph resume" : "ralph resume --retry";
  return tasks.flatMap((task) => {
    const { block, tries, status } = task;
    if (!block || status !== "blocked") return [];
    const { reason, shelf, next } = block;
    const lastFailure = tries.findLast(({ failure }) => failure)?.failure ?? null;
    const suggestions = tries.at(-1)?.said ?? "";
    return { task, reason, tries, lastFailure, suggestions, shelf, retry: next ?? retry };
  });
}

/** If the run stopped for a person, a `resume` means that one has acted, so the blocked tasks are reopened. */
export function reopensBlocked({ ending }: Pick<State, "ending">): boolean {
  return ending?.outcome === "blocked" || ending?.outcome === "stalled";
}

export function withTry(tries: Try[], past: Pick<PastIteration, "number" | "reply" | "assessment" | "cutoff">): Try[] {
  if (!past.assessment) return tries;
  const { evidence, verdict } = past.assessment;
  const command = verdict.refusals.find((each) => each.command !== null)?.command;
  const check = evidence.hook ?? (command ? resultOf(evidence.checks, command) : undefined);
  const result = describeResult(past).replace(/^was /, "");
  const said = withoutTags(past.reply?.message ?? "").trim();
  const failure = check ? { command: check.command, excerpt: check.excerpt, log: check.log } : null;
  return [...tries, { iteration: past.number, result, said: clipStart(said, LONGEST_MESSAGE), failure }].slice(
    -MOST_TRIES,
  );
}
