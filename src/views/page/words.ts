// Every state has a word and a sign besides its colour.
import type { Group, Request, Result, Tone } from "../report/model.ts";

export interface Look {
  word: string;
  sign: string;
  tone: Tone;
}

export const RESULTS: Record<Result, Look> = {
  accepted: { word: "Accepted", sign: "✓", tone: "good" },
  refused: { word: "Refused", sign: "✕", tone: "bad" },
  rejected: { word: "Rejected", sign: "✕", tone: "bad" },
  "gave-up": { word: "Gave up", sign: "!", tone: "bad" },
  idle: { word: "Idle", sign: "–", tone: "warn" },
  asked: { word: "Asked", sign: "?", tone: "warn" },
  held: { word: "Held", sign: "?", tone: "warn" },
  running: { word: "Running", sign: "●", tone: "busy" },
  queued: { word: "Queued", sign: "»", tone: "busy" },
  interrupted: { word: "Interrupted", sign: "/", tone: "plain" },
  failed: { word: "Call failed", sign: "!", tone: "plain" },
};

const ROLLED_BACK: Look = { word: "Rolled back", sign: "↺", tone: "plain" };

export const STATUSES: Record<NonNullable<Group["status"]>, Look> = {
  done: { word: "Done", sign: "✓", tone: "good" },
  blocked: { word: "Blocked", sign: "!", tone: "bad" },
  waiting: { word: "Needs you", sign: "?", tone: "warn" },
  "in-progress": { word: "In progress", sign: "●", tone: "busy" },
  open: { word: "Open", sign: "○", tone: "plain" },
  optional: { word: "Optional", sign: "○", tone: "plain" },
  dropped: { word: "Dropped", sign: "–", tone: "plain" },
};

export const CHECKS: Record<"passed" | "failed" | "not run", Look> = {
  passed: { word: "passed", sign: "✓", tone: "good" },
  failed: { word: "failed", sign: "✕", tone: "bad" },
  "not run": { word: "not run", sign: "–", tone: "plain" },
};

export const SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", warn: "!", busy: "●", plain: "–" };

export const NEEDS: Record<Request["kind"], string> = {
  question: "The agent asks",
  approval: "Work waits for your approval",
  gate: "A task waits for you to release it",
};

export function lookOf({ result, rolledBack }: { result: Result; rolledBack: boolean }): Look {
  return rolledBack ? ROLLED_BACK : RESULTS[result];
}
