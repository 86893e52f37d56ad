import type { Evidence } from "./evidence.ts";
import type { State } from "./state.ts";

/** An agent wrote this for a person, in an `<attention>` tag. It is one line of limited length, and must stay text. */
export interface AttentionNote {
  /** The task is null for the prompt or a repair. */
  task: string | null;
  iteration: number;
  text: string;
}

const MOST_FOR_A_TASK = 5;
const MOST_NOTES = 100;

/** Adds the note of an iteration, if it has one. A note that is repeated is kept once, and the oldest make room. */
export function withAttention({ attention = [] }: State, iteration: number, evidence: Evidence): Partial<State> {
  const [task, text] = [evidence.claims.subject, evidence.signals.attention];
  if (!text) return {};
  const kept = attention.filter((note) => note.task === task && note.text !== text).slice(1 - MOST_FOR_A_TASK);
  const others = attention.filter((note) => note.task !== task || kept.includes(note));
  return { attention: [...others, { task, iteration, text }].slice(-MOST_NOTES) };
}

/** Returns a note as one line that begins with its task. */
export function describeAttention({ task, iteration, text }: AttentionNote): string {
  return `${task ?? `Iteration ${iteration}`}: ${text}`;
}
