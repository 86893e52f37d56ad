// Every state has a word and a glyph, so that no meaning depends on colour alone.
import type { ProofNote } from "../../core/describe.ts";
import type { CheckRow, Group, Message, PendingNeed, Tone } from "./model.ts";

export interface Appearance {
  word: string;
  glyph: string;
  tone: Tone;
}

export const RESULTS = {
  accepted: { word: "Accepted", glyph: "✓", tone: "good" },
  refused: { word: "Refused", glyph: "✕", tone: "bad" },
  rejected: { word: "Rejected", glyph: "✕", tone: "bad" },
  "sent-back": { word: "Sent back", glyph: "?", tone: "warn" },
  "gave-up": { word: "Gave up", glyph: "!", tone: "bad" },
  idle: { word: "Idle", glyph: "–", tone: "warn" },
  asked: { word: "Asked", glyph: "?", tone: "warn" },
  held: { word: "Held", glyph: "?", tone: "warn" },
  running: { word: "Running", glyph: "●", tone: "busy" },
  queued: { word: "Queued", glyph: "»", tone: "busy" },
  interrupted: { word: "Interrupted", glyph: "/", tone: "plain" },
  failed: { word: "Call failed", glyph: "!", tone: "plain" },
} satisfies Record<string, Appearance>;

export type Result = keyof typeof RESULTS;

const ROLLED_BACK: Appearance = { word: "Rolled back", glyph: "↺", tone: "plain" };

export const STATUSES: Record<NonNullable<Group["status"]>, Appearance> = {
  done: { word: "Done", glyph: "✓", tone: "good" },
  blocked: { word: "Blocked", glyph: "!", tone: "bad" },
  rejected: RESULTS.rejected,
  waiting: { word: "Needs you", glyph: "?", tone: "warn" },
  "in-progress": { word: "In progress", glyph: "●", tone: "busy" },
  open: { word: "Open", glyph: "○", tone: "plain" },
  optional: { word: "Optional", glyph: "○", tone: "plain" },
  dropped: { word: "Dropped", glyph: "–", tone: "plain" },
};

export const CHECKS: Record<CheckRow["result"], Appearance> = {
  passed: { word: "passed", glyph: "✓", tone: "good" },
  failed: { word: "failed", glyph: "✕", tone: "bad" },
  "not run": { word: "not run", glyph: "–", tone: "plain" },
};

export const GLYPHS: Record<Tone, string> = { good: "✓", bad: "✕", warn: "!", busy: "●", plain: "–" };

export const NEEDS: Record<PendingNeed["kind"], string> = {
  question: "The agent asks",
  approval: "Work waits for your approval",
  gate: "A task waits for you to release it",
};

export const MESSAGES: Record<Message["kind"], string> = {
  redo: "You asked for a redo",
  message: "You said",
  answer: "You answered",
  rejection: "You rejected the work",
};

export function appearanceOf({ result, rolledBack }: { result: Result; rolledBack: boolean }): Appearance {
  return rolledBack ? ROLLED_BACK : RESULTS[result];
}

export function proofMark({ isProven }: ProofNote): Appearance {
  return isProven ? { word: "Proven", glyph: "✓", tone: "good" } : { word: "Unproven", glyph: "!", tone: "warn" };
}

/** A task that is done goes by its proof. A job that has neither a task nor a proof has no standing. */
export function standingOf({ status, proof, held }: Group): Appearance | null {
  if (held !== null) return RESULTS.held;
  return proof ? proofMark(proof) : status && STATUSES[status];
}
