// What every agent promises the loop. A command has no events, so the second half does not hold for one.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { expect, taskList, test } from "../support/test.js";
import { DIALECTS } from "./dialects.js";
import { callAgent, standIn } from "./support.js";

const DONE = "<promise>TASK_DONE</promise>";
const KEY = "a-key-that-must-stay-secret";

describe.for(Object.entries(DIALECTS))("%s", ([name, dialect]) => {
  const { agent = name, program = name } = dialect;
  const play = (p, steps, call = {}) => {
    standIn(p, program, [dialect.begin(call.prompt ?? "Do it."), steps]);
    return callAgent(p, agent, call);
  };

  test("takes a task to exit 0, and leaves nothing in the project or in its settings", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(1) });
    standIn(p, program, [{ file: "work.txt", content: "done\n" }, dialect.end(DONE)]);
    expect(await p.ralph("run", "--agent", agent)).toExit(0);
    expect([p.tracked(), p.dirty()]).toEqual([["TASKS.md", "work.txt"], ""]);
    expect(readdirSync(p.home).filter((each) => each !== ".cache")).toEqual([".gitconfig"]);
    expect(readdirSync(join(p.runFolder(), "for-agent"))).toEqual([]);
  });

  test("gets the prompt byte for byte, and its echo is no part of the message", async ({ project }) => {
    const p = project();
    const prompt = `Say 'it' "all" $(now) \`完成\`\n---\n${"x".repeat(300_000)}\n${DONE}`;
    expect(await play(p, dialect.end("Not yet."), { prompt })).toMatchObject({ message: "Not yet.", failure: null });
    expect(JSON.parse(p.noted("started.json")).prompt).toBe(prompt);
  });

  test("prose about limits and logins in a success is no failure", async ({ project }) => {
    const message = "Fixed: 401 Invalid API key; You've hit your usage limit · resets 5pm";
    expect(await play(project(), [{ err: message }, dialect.end(message)])).toMatchObject({ message, failure: null });
  });

  test("a crash is a passing fault, and its cost is not taken to be nothing", async ({ project }) => {
    const { failure, usage } = await play(project(), [dialect.say("Working."), { exit: 3 }]);
    expect(failure).toMatchObject({ kind: "passing", message: expect.stringContaining("exited with 3") });
    expect(usage?.costUsd ?? null).toBeNull();
  });

  test("one that lingers after its result is ended, and the result is kept", async ({ project }) => {
    const p = project();
    const reply = await play(p, [dialect.end(DONE), { hang: true }], { hurried: true });
    expect(reply).toMatchObject({ message: DONE, failure: null });
    expect(p.survivors()).toEqual([]);
  });

  test("a stop is no failure, and leaves nothing alive", async ({ project }) => {
    const p = project();
    const reply = await play(p, [{ err: "Busy." }, { hang: true }], { onActivity: (_, cancel) => cancel() });
    expect(reply).toMatchObject({ message: "", failure: null });
    expect(p.survivors()).toEqual([]);
  });

  test("a key that it repeats is redacted, even in pieces", async ({ project }) => {
    const p = project();
    p.env.OPENAI_API_KEY = KEY;
    const reply = await play(p, dialect.end(`Is ${KEY} ok`));
    expect(reply.message).toBe("Is [OPENAI_API_KEY] ok");
    expect(JSON.stringify(reply)).not.toContain(KEY);
  });

  if (name === "cmd") return;

  test("gives its messages, tools, tokens and cost, and only the last message is final", async ({ project }) => {
    const noise = [{ out: "A warning" }, { out: "{torn" }, { out: { type: "new-kind" } }];
    const steps = [
      dialect.say(DONE),
      dialect.edit("/p/a.js"),
      noise,
      dialect.run("npm test"),
      dialect.end("Half way."),
    ];
    const { message, activities, usage } = await play(project(), steps);
    expect(message).toBe("Half way.");
    expect(activities).toMatchObject([
      { kind: "text", text: DONE },
      { kind: "tool", writes: ["/p/a.js"] },
      { kind: "tool-result", failed: false },
      { kind: "tool", shell: true, detail: "npm test" },
      { kind: "tool-result", failed: false },
      { kind: "text", text: "Half way." },
    ]);
    const { costUsd } = dialect.cost;
    expect(usage).toMatchObject({ tokens: 1250, ...dialect.cost, costUsd: costUsd && expect.closeTo(costUsd, 8) });
  });

  test("a signal from before its last tool is not final", async ({ project }) => {
    const reply = await play(project(), [dialect.say(DONE), dialect.run("npm test"), dialect.end("")]);
    expect(reply).toMatchObject({ message: "", failure: null });
  });

  test("holds --max-tokens", async ({ project }) => {
    const p = project({ "TASKS.md": taskList(2) });
    standIn(p, program, [{ file: "work.txt", content: "more\n" }, dialect.end(DONE)]);
    expect(await p.ralph("run", "--agent", agent, "--max-tokens", "1000")).toExit(3);
    expect(await p.status()).toMatchObject({ iterations: 1, tokens: 1250 });
  });

  test.for([
    [401, "Refused.", { kind: "fatal", fix: expect.stringContaining("log in") }],
    [400, "Your credit balance is too low.", { kind: "fatal", fix: expect.stringContaining("add credit") }],
    [
      429,
      "You hit your spend cap set in your workspace.",
      { kind: "fatal", fix: expect.stringContaining("spend limit") },
    ],
    [403, "Your seat type doesn't include usage.", { kind: "fatal", fix: expect.stringContaining("plan") }],
    [429, "Over the limit. Try again in 2 hours 5 minutes.", { kind: "limit" }],
    [429, "Quota exceeded: check your plan and billing details. Please retry in 3.5s.", { outage: "service" }],
    [500, "Internal server error.", { kind: "passing", outage: "service" }],
  ])("classifies %i %s", async ([status, said, failure], { project }) => {
    const before = Date.now();
    const reply = await play(project(), [dialect.say(DONE), dialect.fail(status, said)]);
    expect(reply).toMatchObject({ message: "", failure });
    if (failure.kind !== "limit") return;
    expect(reply.failure.resetsAt - 7_500_000).toSatisfy((read) => before <= read && read <= Date.now());
  });
});
