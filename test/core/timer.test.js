import { expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { apply } from "../../src/core/fold.ts";
import { readSignals } from "../../src/core/signals.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { verdictOn } from "../../src/core/verdict.ts";

const MINUTE = 60_000;
const RULE = { text: "COMPLETE", bare: false, guessed: false };
const files = { tree: "a", head: null, index: null, checkPrint: "a", workPrint: "a" };

/** A prompt on a timer, whose agent changes nothing. Times are in minutes. */
function timer(choices) {
  const settings = { ...defaultSettings("model"), ...choices };
  const input = { endsOnPromise: true, goal: null, tracker: null };
  let state = apply(null, { type: "run-started", input, settings, agent: {}, at: 0 });
  const record = (minute, fact) => {
    state = apply(state, { ...fact, at: minute * MINUTE });
  };
  const survey = { type: "surveyed", files, idlePrint: "a", accepted: { files, checks: [] }, projectChecks: [] };
  record(0, survey);
  return {
    record,
    survey: (minute) => record(minute, survey),
    tick(from, to, message = "") {
      const iteration = state.iterations + 1;
      record(from, { type: "iteration-started", iteration, job: { kind: "prompt" } });
      record(to, { type: "agent-finished", iteration, reply: { message, failure: null, denied: [] }, usage: NO_USAGE });
      const claims = { subject: null, claimed: [], evaded: [] };
      const signals = readSignals(message, RULE);
      const evidence = { files, idlePrint: "a", signals, claims, checks: [], objections: [], projectChecks: [] };
      record(to, { type: "iteration-assessed", evidence, verdict: verdictOn(state, evidence) });
      record(to, { type: "iteration-landed", files, deferred: [] });
    },
    next(minute) {
      const step = decide(state, minute * MINUTE);
      return step.wait ? step.wait.until / MINUTE : (step.ending?.reason ?? step.kind);
    },
  };
}

test("ticks go from start to start, and a long one is followed by one and no more", () => {
  const run = timer({ every: 10 * MINUTE });
  expect(run.next(0)).toBe("iterate");
  run.tick(0, 3);
  expect(run.next(3)).toBe(10);
  run.tick(10, 45);
  expect(run.next(45)).toBe("iterate");
  run.tick(45, 46);
  expect(run.next(46)).toBe(55);
});

test("a day's sleep of the machine is followed by one tick, and uses up no run time", () => {
  const run = timer({ every: 10 * MINUTE });
  run.tick(0, 1);
  run.record(1441, { type: "machine-slept", ms: 1440 * MINUTE });
  run.record(1441, { type: "wait-ended" });
  run.survey(1441);
  expect(run.next(1441)).toBe("iterate");
  run.tick(1441, 1442);
  expect(run.next(1442)).toBe(1451);
});

test.for([
  [2, 10],
  [9, 12],
])("beside a delay of %i minutes, the next tick is at %i", ([delay, next]) => {
  const run = timer({ every: 10 * MINUTE, delayMs: delay * MINUTE });
  run.tick(0, 3);
  expect(run.next(3)).toBe(next);
});

test("a run does not wait for a tick that its time limit forbids", () => {
  const run = timer({ every: 60 * MINUTE, maxTimeMs: 30 * MINUTE });
  run.tick(0, 1);
  expect(run.next(1)).toBe("The next tick is in 59m, past the time limit of 30m.");
});

test.for([
  ["Nothing yet.\n<wait>15m</wait>", 15],
  ["Nothing yet. <wait> 1m30s </wait>", 1.5],
  ["<wait>5m</wait>\r\nOr rather:\r\n<wait>20m</wait>\r\n", 20],
  ["<wait>5s</wait>", 1],
  ["<wait>0</wait>", 1],
  ["<wait>3d</wait>", 60],
  [`<wait>${"9".repeat(400)}h</wait>`, 60],
  ["Nothing yet.", 10],
  ["<wait>a while</wait>", 10],
  ["I could say <wait>15m</wait> here", 10],
  ["```\n<wait>15m</wait>\n```", 10],
  ["> <wait>15m</wait>", 10],
])("with --every auto, %j waits %d minutes from the end of the tick", ([message, minutes]) => {
  const run = timer({ every: "auto" });
  run.tick(0, 3, message);
  expect(run.next(3)).toBe(3 + minutes);
});

test("a wait that cannot be read is a near miss, and a fixed timer takes no notice of one that can", () => {
  expect(readSignals("<wait>15 minutes</wait>", RULE).nearMiss).toBe(true);
  expect(readSignals("<wait>15m</wait>", RULE).nearMiss).toBe(false);
  const run = timer({ every: 10 * MINUTE });
  run.tick(0, 3, "<wait>30m</wait>");
  expect(run.next(3)).toBe(10);
});
