// Every state has a word and a glyph besides its colour.
import type { Group, Request, Result, Tone } from "../report/model.ts";

export interface Look {
  word: string;
  glyph: string;
  tone: Tone;
}

export const RESULTS: Record<Result, Look> = {
  accepted: { word: "Accepted", glyph: "✓", tone: "good" },
  refused: { word: "Refused", glyph: "✕", tone: "bad" },
  rejected: { word: "Rejected", glyph: "✕", tone: "bad" },
  "gave-up": { word: "Gave up", glyph: "!", tone: "bad" },
  idle: { word: "Idle", glyph: "–", tone: "warn" },
  asked: { word: "Asked", glyph: "?", tone: "warn" },
  held: { word: "Held", glyph: "?", tone: "warn" },
  running: { word: "Running", glyph: "●", tone: "busy" },
  queued: { word: "Queued", glyph: "»", tone: "busy" },
  interrupted: { word: "Interrupted", glyph: "/", tone: "plain" },
  failed: { word: "Call failed", glyph: "!", tone: "plain" },
};

const ROLLED_BACK: Look = { word: "Rolled back", glyph: "↺", tone: "plain" };

export const STATUSES: Record<NonNullable<Group["status"]>, Look> = {
  done: { word: "Done", glyph: "✓", tone: "good" },
  blocked: { word: "Blocked", glyph: "!", tone: "bad" },
  waiting: { word: "Needs you", glyph: "?", tone: "warn" },
  "in-progress": { word: "In progress", glyph: "●", tone: "busy" },
  open: { word: "Open", glyph: "○", tone: "plain" },
  optional: { word: "Optional", glyph: "○", tone: "plain" },
  dropped: { word: "Dropped", glyph: "–", tone: "plain" },
};

export const CHECKS: Record<"passed" | "failed" | "not run", Look> = {
  passed: { word: "passed", glyph: "✓", tone: "good" },
  failed: { word: "failed", glyph: "✕", tone: "bad" },
  "not run": { word: "not run", glyph: "–", tone: "plain" },
};

export const GLYPHS: Record<Tone, string> = { good: "✓", bad: "✕", warn: "!", busy: "●", plain: "–" };

export const NEEDS: Record<Request["kind"], string> = {
  question: "The agent asks",
  approval: "Work waits for your approval",
  gate: "A task waits for you to release it",
};

export function lookOf({ result, rolledBack }: { result: Result; rolledBack: boolean }): Look {
  return rolledBack ? ROLLED_BACK : RESULTS[result];
}
