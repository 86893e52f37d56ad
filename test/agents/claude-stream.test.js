import { describe, expect, test } from "vitest";
import { Allowance } from "../../src/agents/allowance.ts";
import { ClaudeStream } from "../../src/agents/claude/stream.ts";
import { loadPricer } from "../../src/agents/prices.ts";

const price = await loadPricer();

const init = (apiKeySource) => ({ type: "system", subtype: "init", apiKeySource });
const retry = (error) => ({ type: "system", subtype: "api_retry", error });
const limits = (rate_limit_info) => ({ type: "rate_limit_event", rate_limit_info });
const result = (fields) => ({ type: "result", subtype: "success", is_error: false, ...fields });
const USAGE = { input_tokens: 1000, cache_read_input_tokens: 200, cache_creation_input_tokens: 0, output_tokens: 10 };
const answer = (id, model = "claude-sonnet-4-5") => ({ type: "assistant", message: { id, model, usage: USAGE } });
/** The two events of a request that failed for good. */
const apiError = (error, api_error_status, text, terminal_reason = "api_error") => [
  { type: "assistant", error, message: { id: "made-up", content: [{ type: "text", text }] } },
  result({ is_error: true, result: text, api_error_status, terminal_reason }),
];

function read(events, { code = 1, stopped = null, stderr = "", granted = [], settings = {} } = {}) {
  let usage = null;
  const onUsage = (latest) => {
    usage = latest;
  };
  const stream = new ClaudeStream({ onActivity() {}, onUsage }, price, new Allowance(settings));
  for (const event of events) stream.add(typeof event === "string" ? event : JSON.stringify(event));
  return { ...stream.reply({ code, stopped }, stderr, granted), usage, isOver: stream.isOver };
}

describe("no failure", () => {
  test.for([
    ["prose about a limit", [result({ result: "You've hit your limit · resets 5pm" })]],
    ["a retry that worked", [retry("rate_limit"), answer("1"), result({ result: "Done." })]],
    ["lines that are no events", ["warning", "{torn", '{"type":"new"}', result({ result: "Done." })]],
    ["overage refused", [limits({ status: "allowed", overageStatus: "rejected" }), result({ result: "Done." })]],
    ["a denied tool in auto mode", [result({ is_error: true, terminal_reason: "completed", result: "See /login." })]],
  ])("%s", ([, events]) => {
    expect(read(events)).toMatchObject({ failure: null, message: events.at(-1).result });
  });

  test.for(["error_max_budget_usd", "error_max_turns"])("cut short by %s", (subtype) => {
    expect(read([answer("1"), result({ subtype, is_error: true })])).toMatchObject({ failure: null, message: "" });
  });

  test.for(["timeout", "idle-timeout", "cancel"])("stopped by the runner: %s", (stopped) => {
    expect(read([result({ is_error: true, terminal_reason: "aborted_tools" })], { stopped }).failure).toBeNull();
  });
});

describe("a passing fault", () => {
  test.for([
    ["server_error", 500, "API Error: 500"],
    ["server_error", 529, "API Error: 529"],
    ["server_error", null, "API Error: Connection refused"],
    ["rate_limit", 429, "Server is temporarily limiting requests (not your usage limit)"],
  ])("%s %s", ([error, status, message]) => {
    expect(read(apiError(error, status, message))).toMatchObject({
      message: "",
      failure: { kind: "passing", message, outage: status ? "service" : "network" },
    });
  });

  test.for([
    [[answer("1")], null, "a signal ended it"],
    [[answer("1")], 143, "it exited with 143 and no result"],
    [[result({ is_error: true, terminal_reason: "aborted_tools", errors: ["[x]"] })], 0, "something interrupted it"],
  ])("an end that the runner did not ask for: %#", ([events, code, message]) => {
    expect(read(events, { code }).failure).toEqual({ kind: "passing", message });
  });

  test("while extra usage pays, a used-up allowance is not the cause", () => {
    const overage = limits({ status: "rejected", resetsAt: 2e9, isUsingOverage: true });
    const events = [overage, ...apiError("server_error", 500, "API Error: 500")];
    expect(read(events, { settings: { allowOverage: true } }).failure.kind).toBe("passing");
  });
});

describe("the CLI's own retries", () => {
  const waits = (retry_delay_ms, error_status = 529) => ({ ...retry("server_error"), error_status, retry_delay_ms });
  const threeMinutes = [waits(60_000), waits(60_000), waits(60_000)];

  test.for([
    ["go on for two minutes", threeMinutes.slice(1), false],
    ["are then given up", threeMinutes, true],
    ["go on while the call has work to lose", [answer("1"), ...threeMinutes], false],
    ["are forgotten once one works", [...threeMinutes, answer("1")], false],
  ])("%s", ([, events, isOver]) => {
    expect(read(events).isOver).toBe(isOver);
  });

  test("a long retry-after is handed to the run", () => {
    const before = Date.now();
    const { isOver, failure, usage } = read([waits(1_800_000, 429)], { stopped: "dismissed" });
    expect([isOver, failure.outage, usage.costUsd]).toEqual([true, "service", 0]);
    expect(failure.retryAt).toBeGreaterThanOrEqual(before + 1_800_000);
  });

  test.for([
    ["timeout", [answer("1"), waits(1000)], "service"],
    ["idle-timeout", [waits(1000, null)], "network"],
    ["idle-timeout", [waits(1000), answer("1")], undefined],
    ["cancel", [waits(1000)], undefined],
  ])("a %s during them is the outage's doing: %#", ([stopped, events, outage]) => {
    expect(read(events, { stopped }).failure?.outage).toBe(outage);
  });
});

describe("a subscription's windows", () => {
  const used = (utilization) =>
    limits({ status: "allowed", unifiedWindows: { five_hour: { utilization, resetsAt: 4e9 } } });
  const overage = limits({ status: "rejected", rateLimitType: "five_hour", resetsAt: 4e9, isUsingOverage: true });
  const done = result({ result: "Done." });

  test.for([
    [used(0.29), { usedPercent: 29 }],
    [overage, { usedPercent: 100, isOverage: true }],
    [
      limits({ status: "allowed_warning", rateLimitType: "seven_day_opus", utilization: 0.8, resetsAt: 4e9 }),
      { usedPercent: 80, isForModel: true },
    ],
  ])("a call that finishes reports them: %#", ([event, window]) => {
    const { failure, windows } = read([event, done], { settings: { maxUsage: 10 } });
    expect([failure, windows]).toEqual([null, [{ ...window, resetsAt: 4e12 }]]);
  });

  test.for([
    ["overage stops a call", [used(0.9), overage], {}, true],
    ["unless it is allowed", [overage], { allowOverage: true }, false],
    ["a call that begins over --max-usage is stopped", [used(0.8)], { maxUsage: 80 }, true],
    ["one that passes it may finish", [used(0.7), used(0.9)], { maxUsage: 80 }, false],
  ])("%s", ([, events, settings, stops]) => {
    const { isOver, failure } = read(events, { settings, stopped: "dismissed" });
    expect([isOver, failure.kind === "limit"]).toEqual([stops, stops]);
  });
});

describe("a usage limit", () => {
  test("the event's reset time wins over the text's", () => {
    const events = [
      limits({ status: "rejected", resetsAt: 2e9 }),
      ...apiError("rate_limit", 429, "limit · resets 1am"),
    ];
    expect(read(events).failure).toMatchObject({ kind: "limit", resetsAt: 2e12 });
  });

  test.for([
    "Claude AI usage limit reached|1753077600",
    "5-hour limit reached ∙ resets 2am",
    "You've hit your limit · resets 5pm (Europe/Vilnius)",
    "You've hit your weekly limit · resets Sep 14 at 8pm (America/Chicago)",
    "You're out of extra usage · resets 9pm",
  ])("%s", (message) => {
    expect(read(apiError("", null, message)).failure).toEqual({ kind: "limit", message, resetsAt: expect.any(Number) });
  });
});

describe("a fatal failure", () => {
  test.for([
    ["authentication_failed", 401, "Refused", "log in"],
    ["", 403, "Forbidden", "log in"],
    ["", null, "Not logged in · Please run /login", "log in"],
    ["", null, "OAuth token has expired", "log in"],
    ["", null, "Invalid API key", "log in"],
    ["billing_error", 400, "Refused", "add credit"],
    ["", null, "You've hit your monthly spend limit", "add credit"],
    ["", null, "You're out of usage credits", "add credit"],
    ["unknown", 400, "You have reached your specified API usage limits.", "add credit"],
    ["model_not_found", 404, "No such model", "--model"],
  ])("%s %s %s", ([error, status, message, fix]) => {
    const { failure } = read([answer("1"), ...apiError(error, status, message)]);
    const credit = fix === "add credit" && { isOutOfCredit: true };
    expect(failure).toEqual({ kind: "fatal", message, fix: expect.stringContaining(fix), ...credit });
  });

  test.for([
    [400, "api_error", "correct what it names"],
    [400, "prompt_too_long", "shorten the prompt"],
    [413, "image_error", "shorten the prompt"],
  ])("a rejected request is fatal only as the first: %i %s", ([status, reason, fix]) => {
    const events = apiError("invalid_request", status, "Rejected", reason);
    expect(read(events).failure).toMatchObject({ kind: "fatal", fix: expect.stringContaining(fix) });
    expect(read([answer("1"), ...events]).failure.kind).toBe("passing");
  });

  test("a bad flag, which costs nothing", () => {
    expect(read([], { stderr: "error: unknown option '--new'" })).toMatchObject({
      failure: { kind: "fatal", message: "error: unknown option '--new'" },
      usage: { costUsd: 0 },
    });
  });

  test("a rejected key is given up at once, and a token that can be renewed after a second try", () => {
    const rejected = retry("authentication_failed");
    expect(read([init("ANTHROPIC_API_KEY"), rejected], { stopped: "dismissed" })).toMatchObject({
      isOver: true,
      failure: { kind: "fatal" },
    });
    expect(read([init("none"), rejected]).isOver).toBe(false);
    expect(read([init("none"), rejected, answer("1"), rejected]).isOver).toBe(false);
    expect(read([init("none"), rejected, rejected]).isOver).toBe(true);
  });
});

describe("usage", () => {
  const modelUsage = (costBasis) => ({
    large: { inputTokens: 1, outputTokens: 20, cacheReadInputTokens: 300, cacheCreationInputTokens: 4000, costBasis },
    small: { inputTokens: 50_000 },
  });

  test("the result's totals replace the estimate", () => {
    const { usage } = read([answer("1"), result({ total_cost_usd: 0.5, modelUsage: modelUsage("list") })]);
    expect(usage).toEqual({ tokens: 54_321, contextTokens: 1200, costUsd: 0.5, estimated: false, subscription: false });
  });

  test("the CLI's price for a model that it does not know is an estimate", () => {
    expect(read([result({ total_cost_usd: 0.5, modelUsage: modelUsage("unknown") })]).usage.estimated).toBe(true);
  });

  test("with no result, each request is priced once, or the cost is unknown", () => {
    const { usage } = read([answer("1"), answer("1"), answer("2")]);
    expect(usage).toMatchObject({ tokens: 2420, costUsd: expect.closeTo(0.00642, 8), estimated: true });
    expect(read([answer("1", "my-own-model")]).usage).toMatchObject({ tokens: 1210, costUsd: null });
  });

  test.for([
    ["none", false, true],
    ["none", true, false],
    ["ANTHROPIC_API_KEY", false, false],
  ])("key %s, extra usage %s: subscription %s", ([key, isUsingOverage, subscription]) => {
    expect(read([init(key), limits({ status: "allowed", isUsingOverage })]).usage.subscription).toBe(subscription);
  });
});

describe("the rules that a denial names", () => {
  const NEEDS = "This command requires approval";
  test.for([
    [{ command: "docker build ." }, NEEDS, ["Bash(docker:*)"]],
    [{ command: "ls && cd a && ./run.sh" }, "The following part requires approval: ./run.sh", ["Bash(./run.sh:*)"]],
    [
      { command: "npm test && a 'b, c' | d" },
      "parts require approval: npm test && a 'b, c', d",
      ["Bash(a:*)", "Bash(d:*)"],
    ],
    [{ command: "timeout 5 docker ps" }, NEEDS, ["Bash(docker:*)"]],
    [{ command: "env A=1 npm test" }, NEEDS, ["Bash(env A=1 npm:*)"]],
    [{ command: "npm test" }, NEEDS, ["Bash"]],
    [{ command: "docker $X" }, "A variable in this command can't be checked before it runs", ["Bash"]],
    [{ command: "git tag a" }, "Permission to use Bash with command git tag a has been denied.", []],
    [{ file_path: "/notes/a.md" }, "Not granted", ["Edit(//notes/a.md)"]],
    [{ file_path: "/notes/[a].md" }, "Not granted", ["Write"]],
  ])("%j", ([tool_input, message, rules]) => {
    const permission_denials = [{ tool_name: tool_input.command ? "Bash" : "Write", tool_use_id: "1", tool_input }];
    const reason = { type: "system", subtype: "permission_denied", tool_use_id: "1", message };
    expect(read([reason, result({ permission_denials })], { granted: ["Bash(npm:*)"] }).denied).toEqual(rules);
  });
});
