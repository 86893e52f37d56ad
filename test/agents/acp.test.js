import { expect, test } from "../support/test.js";
import { DIALECTS } from "./dialects.js";
import { callAgent, standIn } from "./support.js";

const { acp } = DIALECTS;
const run = (command) => ({ kind: "execute", rawInput: { command } });
const edit = (path) => ({ kind: "edit", locations: [{ path }] });

function play(p, steps, options) {
  standIn(p, acp.program, steps);
  return callAgent(p, acp.agent, options);
}

/** Whether each tool was allowed, and the rules that were named. */
async function ask(p, tools, options) {
  const asks = tools.map((tool, at) => ({ ask: { toolCallId: String(at), ...tool } }));
  const { denied } = await play(p, [asks, acp.end("Done.")], options);
  return { answers: p.noted("answers").replaceAll("_once", "").split("\n"), denied };
}

test.for([
  [edit("src/a.js"), []],
  [edit("/srv/data/a.txt"), ["/srv/data/"]],
  [run("npm test 2>&1 | tail -5 && git commit -m 'Fix `a`; b'"), []],
  [{ kind: "execute", title: "git status; curl x" }, ["curl"]],
  [{ ...run(["/bin/zsh", "-lc", "npm test"]), title: "npm test" }, []],
  [run("PORT=1 npm start"), ["PORT=1 npm"]],
  [run("echo \"it's $(curl x)'\""), ["Bash"]],
  [run("if git diff --quiet; then echo clean; fi"), []],
  [run("case a in a) curl x;; esac"), ["curl"]],
  [run(String.raw`echo $'\''; curl x; echo \'`), ["curl"]],
  [run(`echo \${ curl x; }`), ["Bash"]],
  [run("ls() { git status; }; ls"), ["Bash"]],
  [run("git status; echo 'unclosed"), ["Bash"]],
  [{ kind: "fetch" }, ["tool:fetch"]],
])("standard permissions and %j", async ([tool, denied], { project }) => {
  expect(await ask(project(), [tool])).toEqual({ answers: [denied.length > 0 ? "reject" : "allow"], denied });
  expect(await ask(project(), [tool], { settings: { allow: denied } })).toEqual({ answers: ["allow"], denied: [] });
});

test("a read-only call may only read", async ({ project }) => {
  const tools = [{ kind: "read" }, edit("a.js"), run("git status"), {}];
  expect(await ask(project(), tools, { readOnly: true, settings: { permissions: "full" } })).toEqual({
    answers: ["allow", "reject", "reject", "reject"],
    denied: [],
  });
});

test("an agent that writes without asking fails a read-only call", async ({ project }) => {
  const reply = await play(project(), [acp.edit("a.js"), acp.end("Approved.")], { readOnly: true });
  expect(reply).toMatchObject({
    message: "",
    failure: { kind: "fatal", message: expect.stringContaining("without asking") },
  });
});

test("a model is asked for, and a reported cost is preferred to its price", async ({ project }) => {
  const p = project();
  const spent = { update: { sessionUpdate: "usage_update", used: 900, cost: { amount: 0.25, currency: "USD" } } };
  const settings = { agent: { name: "acp", command: acp.program, model: "gpt-5.5" } };
  const { usage } = await play(p, [spent, acp.end("Done.")], { settings });
  expect(usage).toMatchObject({ tokens: 1250, contextTokens: 900, costUsd: 0.25, estimated: false });
  expect(JSON.parse(p.noted("requests").split("\n").at(-1)).params).toEqual({ sessionId: "s", modelId: "gpt-5.5" });
});

test("a turn that reaches the agent's own bound is no failure", async ({ project }) => {
  const steps = [acp.say("Half a th"), { answer: { result: { stopReason: "max_tokens" } } }];
  expect(await play(project(), steps)).toMatchObject({ message: "", failure: null });
});

test("a program that does not speak the protocol fails", async ({ project }) => {
  expect((await callAgent(project(), "acp:cat")).failure.kind).toBe("fatal");
  expect((await callAgent(project(), "acp:echo Hello")).failure).toMatchObject({
    message: expect.stringContaining("exited with 0"),
  });
});
