import { describe, expect, test } from "vitest";
import { awaitAgent, callFinished } from "../../src/core/call-policy.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { HOUR, limitUntil, MINUTE, night, OFFLINE, OVERLOADED, SECOND } from "./night.js";

const choice = (name, model = null) => ({ name, model, command: null });
const SPARE = choice("spare");
const CRASH = { kind: "passing", message: "it exited with 3" };
const NO_CREDIT = { kind: "fatal", message: "Credit balance is too low", fix: "add credit", isOutOfCredit: true };

/** The main agent fails between these times, and any other works. */
const down =
  (failure, from, to) =>
  ({ agent, now }) =>
    agent === "main" && from <= now && now < to ? { failure } : {};
const always = (failure, ms) => () => ({ failure, ms });
const gapsOf = (calls) => calls.slice(1).map(({ at }, index) => (at - calls[index].at) / SECOND);
const workers = (calls) => calls.flatMap(({ agent, failed }) => (failed ? [] : agent));

test("a night with two outages, a usage limit, a kill and a stuck task finishes all that can be finished", async () => {
  const troubles = [
    [OVERLOADED, HOUR, HOUR + 40 * MINUTE],
    [limitUntil(5 * HOUR), 3 * HOUR, 5 * HOUR],
    [OFFLINE, 8 * HOUR, 8 * HOUR + 40 * MINUTE],
  ];
  const { ending, state, events, calls, now } = await night({
    tasks: 100,
    maxIterations: 120,
    stuck: ["T40"],
    after: { T41: "T40", T90: "T89" },
    killedAt: 6.5 * HOUR,
    service: ({ now }) => ({ failure: troubles.find(([, from, to]) => from <= now && now < to)?.[0] }),
  });

  const undone = state.tasks.filter(({ status }) => status !== "done").map(({ id, status }) => `${id} ${status}`);
  expect([ending.outcome, undone]).toEqual(["blocked", ["T40 blocked", "T41 open"]]);
  expect(state.tasks.filter(({ attempts }) => attempts > 0).map(({ id }) => id)).toEqual(["T40"]);
  const finished = events.filter(({ type, reply }) => type === "agent-finished" && !reply.failure).length;
  expect(events.filter(({ type }) => type === "run-interrupted")).toHaveLength(1);
  expect([state.iterations, state.spend.costUsd]).toEqual([finished + 1, finished * 0.25]);
  expect(now).toSatisfy((end) => 11 * HOUR < end && end < 12 * HOUR);
  for (const [, from, to] of troubles) {
    expect(calls.filter(({ at }) => from <= at && at < to).length).toSatisfy((count) => count > 0 && count < 15);
    expect(calls.find(({ at }) => at >= to).at - to).toBeLessThanOrEqual(10 * MINUTE);
  }
});

describe("an outage", () => {
  test("is tried at doubling intervals of ten minutes at most, and uses up no iteration", async () => {
    const { ending, calls } = await night({ maxIterations: 1, service: down(OVERLOADED, 0, 30 * MINUTE) });
    expect(ending.outcome).toBe("complete");
    expect(gapsOf(calls)).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 600, 600]);
  });

  test("is waited out until --max-time, and the state does not grow with it", async () => {
    const [short, long] = await Promise.all(
      [2, 200].map((hours) => night({ maxTimeMs: hours * HOUR, service: always(OVERLOADED) })),
    );
    expect([long.ending.outcome, long.now, long.state.iterations]).toEqual(["budget", 200 * HOUR, 0]);
    const size = ({ state }) => JSON.stringify(state).replace(/\d+/g, "0").length;
    expect(size(long)).toBe(size(short));
  });

  test("obeys retry-after, even past ten minutes", async () => {
    const { calls } = await night({ service: down({ ...OVERLOADED, retryAt: HOUR }, 0, HOUR) });
    expect(gapsOf(calls)).toEqual([3600]);
  });

  test("holds a reviewer up, and the work is not done again", async () => {
    const { ending, calls } = await night({ review: choice("main"), service: down(OFFLINE, MINUTE, HOUR) });
    expect([ending.outcome, calls.filter(({ role }) => role === "work").length]).toEqual(["complete", 1]);
  });

  test.for([
    ["overload before any success", { service: down(OVERLOADED, 0, HOUR) }],
    ["no connection after a success", { tasks: 2, service: down(OFFLINE, MINUTE, HOUR) }],
    ["overload under --no-wait", { waitForReset: false, service: down(OVERLOADED, 0, HOUR) }],
    ["a limit that outlasts its stated reset", { service: down(limitUntil(MINUTE), 0, HOUR) }],
  ])("is waited out: %s", async ([, scenario]) => {
    expect((await night(scenario)).ending.outcome).toBe("complete");
  });
});

test.for([
  ["a CLI that only crashes", { service: always(CRASH) }, 31, "failed 6 times"],
  ["no connection before any success", { service: always(OFFLINE) }, 127, "could not connect"],
  ["the same, where the CLI retries by itself", { service: always(OFFLINE, 140 * SECOND) }, 140, "could not connect"],
  ["the same, for the fallback too", { service: always(OFFLINE), fallback: SPARE }, 247, "could not connect"],
  ["no credit", { service: always(NO_CREDIT) }, 0, "Credit balance"],
  ["no credit for the fallback either", { service: always(NO_CREDIT), fallback: SPARE }, 0, "Credit balance"],
  ["a past reset under --no-wait", { service: always(limitUntil(0)), waitForReset: false }, 0, "usage limit"],
])("the run ends soon: %s", async ([, scenario, seconds, words]) => {
  const { ending, now } = await night(scenario);
  expect([ending.outcome, now / SECOND, ending.reason]).toEqual([
    "agent-error",
    seconds,
    expect.stringContaining(words),
  ]);
});

describe("the fallback", () => {
  test("takes over after two minutes, and hands back once the first agent answers", async () => {
    const { calls } = await night({ tasks: 5, fallback: SPARE, service: down(OVERLOADED, 0, 8 * MINUTE) });
    expect(calls.find(({ agent }) => agent === "spare").at).toBe(2 * MINUTE);
    expect(workers(calls)).toEqual(["spare", "spare", "spare", "main", "main"]);
  });

  test("is not called in a short outage", async () => {
    const { calls } = await night({ fallback: SPARE, service: down(OVERLOADED, 0, MINUTE) });
    expect(workers(calls)).toEqual(["main"]);
  });

  test("takes over at once when credit runs out, and the first agent is tried every half hour", async () => {
    const { calls } = await night({ tasks: 16, fallback: SPARE, service: down(NO_CREDIT, 0, 45 * MINUTE) });
    expect([calls[1], calls.filter(({ failed }) => failed).length]).toMatchObject([{ agent: "spare", at: 0 }, 2]);
    expect(workers(calls).at(-1)).toBe("main");
  });

  test.for([
    [NO_CREDIT, limitUntil(HOUR), "spare"],
    [OVERLOADED, NO_CREDIT, "main"],
    [limitUntil(20 * HOUR), OVERLOADED, "spare"],
  ])("when both fail, the run waits for the one that can come back: %#", async ([main, spare, worker]) => {
    const service = ({ agent, now }) => (agent === worker && now >= HOUR ? {} : { failure: { main, spare }[agent] });
    const { ending, calls } = await night({ fallback: SPARE, service });
    expect([ending.outcome, workers(calls)]).toEqual(["complete", [worker]]);
  });
});

describe("a subscription", () => {
  const reporting =
    (...windows) =>
    ({ agent }) =>
      agent === "main" ? { windows } : {};
  const fiveHours = { usedPercent: 80, resetsAt: 5 * HOUR };
  const overage = { usedPercent: 100, resetsAt: 5 * HOUR, isOverage: true };
  const week = { usedPercent: 90, resetsAt: 100 * HOUR };

  test.for([
    ["is used to the end by default", {}, [fiveHours], "complete", false],
    ["is used up to --max-usage", { maxUsage: 81 }, [fiveHours], "complete", false],
    ["is spared from there", { maxUsage: 80 }, [fiveHours], "complete", true],
    ["ends the run there under --no-wait", { maxUsage: 80, waitForReset: false }, [fiveHours], "agent-error", false],
    ["is spared in its longest window too", { maxUsage: 80 }, [fiveHours, week], "budget", false],
    ["gives way to the fallback", { maxUsage: 80, fallback: SPARE }, [fiveHours], "complete", false],
    ["is shared by its models", { maxUsage: 80, fallback: choice("main", "small") }, [fiveHours], "complete", true],
    [
      "has windows for single models",
      { maxUsage: 80, fallback: choice("main", "small") },
      [{ ...fiveHours, isForModel: true }],
      "complete",
      false,
    ],
    ["pays no overage by default", {}, [overage], "complete", true],
    ["pays it with --allow-overage", { allowOverage: true }, [overage], "complete", false],
  ])("%s", async ([, choices, windows, outcome, waits]) => {
    const { ending, now } = await night({ tasks: 2, service: reporting(...windows), ...choices });
    expect([ending.outcome, now > 5 * HOUR]).toEqual([outcome, waits]);
  });
});

test("lanes that meet one outage back off as one, and a success in any of them ends it", async () => {
  const { state: ended } = await night({});
  const { agent } = ended.settings;
  const finish = (state, failure, at) => {
    const inLane = { ...state, lane: 1, call: { agent, usage: NO_USAGE } };
    return { ...inLane, ...callFinished(inLane, { reply: { failure }, usage: NO_USAGE, cutoff: null, ms: 0, at }) };
  };
  const failed = Array.from({ length: 20 }).reduce((state) => finish(state, OVERLOADED, HOUR), ended);
  expect(awaitAgent({ ...failed, failure: null }, HOUR, agent).wait.until).toBe(HOUR + SECOND);
  expect(awaitAgent(finish(failed, null, HOUR), HOUR, agent)).toBe(agent);
});
