import { execFile, execFileSync, spawn } from "node:child_process";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { installRalph, PLUGIN } from "../plugin/support.js";
import { bash, calls, fail, say, USAGE, use, write } from "./model-api.js";
import { CLAUDE, expect, taskList, test, until } from "./support.js";

const DONE = say("<promise>DONE</promise>");
const TOKENS = Object.values(USAGE).reduce((sum, tokens) => sum + tokens);
/** review.test.js has the loop with proof and its reviewer. */
const LOOP = "/ralph-loop:ralph-loop --proof off";

/** One headless session, which may edit files and run `touch`. `done` resolves to what it printed. */
function startClaude(p, typed, flags = ["--plugin-dir", PLUGIN]) {
  installRalph(p);
  const args = ["-p", "--permission-mode", "acceptEdits", "--allowedTools", "Bash(touch:*)", ...flags];
  let child;
  const done = new Promise((resolve) => {
    child = execFile(CLAUDE, args, { cwd: p.dir, env: p.env }, (_, stdout, stderr) => resolve(stdout + stderr));
  });
  p.running.add(child);
  child.stdin.end(typed);
  return { child, done };
}

const claude = (...args) => startClaude(...args).done;
/** All the text of a request. A hook's may come in a message of any role. */
const textOf = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text ?? "")))
    .join("\n");

test("installed from a clone, it gets past a false promise with the failing check, and ends on the true one", async ({
  project,
  withClaude,
}) => {
  const check = 'node:assert").equal(require("./api.js")(), "hello world"';
  const p = project({ "package.json": '{"scripts": {"test": "node check.js"}}', "check.js": `require("${check});\n` });
  const api = (text) => write(join(p.dir, "api.js"), `module.exports = () => "${text}";\n`);
  const readLog = (request) =>
    use("Read", { file_path: [...textOf(request).matchAll(/whole output is in (\S+)/g)].at(-1)[1] });
  const model = await withClaude(p, calls([api("goodbye"), DONE, readLog, api("hello world"), DONE]));

  const [origin, clone] = [join(p.base, "origin"), join(p.base, "clone")];
  for (const name of ["plugin", ".claude-plugin"])
    cpSync(join(PLUGIN, "..", name), join(origin, name), { recursive: true });
  p.sh(`cd "${origin}" && git init -q && git add -A && git commit -qm plugin && git clone -q . "${clone}"`);
  const plugin = (...args) => execFileSync(CLAUDE, ["plugin", ...args], { cwd: p.dir, env: p.env, encoding: "utf8" });
  for (const folder of [clone, join(clone, "plugin")])
    expect(plugin("validate", folder)).toContain("Validation passed");
  // A marketplace in a folder is run where it lies. One from git is copied, so git is told that the clone is this address.
  const url = "https://localhost/afk-ralph.git";
  p.git("config", "--global", `url.file://${clone}.insteadOf`, url);
  plugin("marketplace", "add", url);
  plugin("install", "ralph-loop@afk-ralph");
  const [{ installPath }] = JSON.parse(plugin("list", "--json"));
  expect(installPath).toContain(join(p.home, ".claude/plugins/cache"));
  for (const source of [clone, join(p.home, ".claude/plugins/marketplaces/afk-ralph")])
    rmSync(join(source, "plugin/hooks/hook.sh"));

  await claude(p, `${LOOP} "Build a hello world API" --completion-promise "DONE" --max-iterations 10`, []);
  expect(await p.status()).toMatchObject({
    outcome: "complete",
    verified: true,
    iterations: 2,
    tokens: 5 * TOKENS,
  });
  expect(model.requests.map((request) => textOf(request).includes("'goodbye' == 'hello world'"))).toEqual([
    false,
    false,
    true,
    true,
    true,
  ]);
  expect(model.requests[3].results.at(-1)).toEqual({ failed: false, text: expect.stringContaining("AssertionError") });
  expect([p.read("api.js"), p.dirty()]).toEqual([expect.stringContaining("hello world"), ""]);
});

test("20 iterations are not cut short, and a promise on the last counts", async ({ project, withClaude }) => {
  const p = project();
  await withClaude(p, ({ turn }) => (turn % 2 === 0 ? bash(`touch file-${turn}`) : turn === 39 ? DONE : say("More.")));
  await claude(p, `${LOOP} Go --completion-promise DONE --max-iterations 20 --check true`);
  expect(await p.status()).toMatchObject({ outcome: "complete", verified: true, iterations: 20 });
}, 300_000);

test.for([
  [undefined, { outcome: "stalled", iterations: 9, reason: expect.stringContaining("used no tool") }],
  ["0", { outcome: "blocked", iterations: 11 }],
])(
  "with no tool call and a block cap of %s, the loop's own ending is recorded",
  { timeout: 300_000 },
  async ([cap, status], { project, withClaude }) => {
    const p = project({ "TASKS.md": taskList(11) });
    const model = await withClaude(p, () => say("BLOCKED: no."));
    p.env.CLAUDE_CODE_STOP_HOOK_BLOCK_CAP = cap;
    await claude(p, LOOP);
    expect(await p.status()).toMatchObject(status);
    expect(model.requests).toHaveLength(status.iterations);
  },
);

test("a prompt arrives unchanged in every iteration, and runs nothing", async ({ project, withClaude }) => {
  const prompt = `Don't "touch" $(touch a) \`touch b\` !\`touch c\`; $1 $& $ARGUMENTS \\n\n---\n\`\`\`!\ntouch d\n\`\`\`\n  iteration: 9\n完成時輸出  兩個空格`;
  const p = project();
  const model = await withClaude(p, calls([say("More."), DONE]));
  await claude(p, `${LOOP} ${prompt} --completion-promise=DONE`);
  expect(model.requests.map((request) => textOf(request).split(`${prompt}\n\n# From Ralph`).length - 1)).toEqual([
    1, 2,
  ]);
  expect(await p.status()).toMatchObject({ outcome: "complete" });
  expect([p.tracked(), p.dirty()]).toEqual([[""], ""]);
});

test("a second session in the folder is unaffected, and a killed one leaves the run interrupted", async ({
  project,
  withClaude,
}) => {
  const p = project();
  const model = await withClaude(p, ({ call }) => (call === 1 ? new Promise(() => {}) : DONE));
  const first = startClaude(p, `${LOOP} Go --completion-promise DONE`);
  await until(() => model.requests.length === 1, "the loop's first request");
  expect(await claude(p, "What is this?")).toBe("<promise>DONE</promise>\n");
  expect(model.requests.map((request) => textOf(request).includes("From Ralph"))).toEqual([true, false]);
  expect(await claude(p, `${LOOP} Go`)).toContain("is live in this folder");
  expect(await p.status()).toMatchObject({ state: "running", iterations: 0 });
  first.child.kill("SIGKILL");
  await first.done;
  expect((await p.status()).state).toBe("interrupted");
});

test("an interrupt cancels the run, with no further prompt", async ({ project, withClaude }) => {
  const p = project();
  const model = await withClaude(p, () => new Promise(() => {}));
  installRalph(p);
  const args = ["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--plugin-dir", PLUGIN];
  const child = spawn(CLAUDE, args, { cwd: p.dir, env: p.env, stdio: ["pipe", "ignore", "ignore"] });
  p.running.add(child);
  const send = (event) => child.stdin.write(`${JSON.stringify(event)}\n`);
  send({ type: "user", message: { role: "user", content: `${LOOP} Go` } });
  await until(() => model.requests.length === 1, "the loop's first request");
  send({ type: "control_request", request_id: "1", request: { subtype: "interrupt" } });
  await until(async () => (await p.status()).state !== "running", "the run to stop");
  expect(await p.status()).toMatchObject({ outcome: "cancelled", reason: expect.stringContaining("Esc") });
});

test("a misspelt flag, help and status reach no model, by the short names too", async ({ project, withClaude }) => {
  const p = project();
  const model = await withClaude(p, calls());
  expect(await claude(p, "/ralph-loop Go --max-iteration 3")).toContain("Did you mean --max-iterations?");
  expect(await claude(p, "/ralph-loop:help")).toContain("/cancel-ralph");
  expect(await claude(p, "/ralph-status")).toContain("There has been no run");
  const running = startClaude(p, "/cancel-ralph");
  rmSync(join(p.bin, "ralph"));
  expect(await running.done).toContain("npm install -g");
  expect(model.requests).toEqual([]);
});

test("a token limit stops Claude within an iteration, and an API error ends the run", async ({
  project,
  withClaude,
}) => {
  const p = project();
  const model = await withClaude(p, ({ call, turn }) =>
    call === 1 ? bash(`touch file-${turn}`) : fail(400, "invalid_request_error", "No."),
  );
  await claude(p, `${LOOP} Go --max-tokens 3000`);
  expect(await p.status()).toMatchObject({ outcome: "budget", iterations: 1 });
  // The transcript can be a request behind.
  expect([3, 4]).toContain(model.requests.length);
  await claude(p, "/ralph-resume --max-tokens 0");
  // A headless session exits without waiting for the hook that would record the error, and may end it half-way.
  await until(async () => (await p.status()).state !== "running", "the run to stop");
  const { state, outcome } = await p.status();
  expect(["agent-error", "interrupted", "cancelled"]).toContain(outcome ?? state);
});

test("most tool calls start no Ralph, and the one after ralph cancel is refused", async ({ project, withClaude }) => {
  const p = project();
  await withClaude(p, async ({ turn }) => {
    if (turn === 12) await p.ralph("cancel");
    return bash(`touch file-${turn}`);
  });
  await claude(p, `${LOOP} Go`);
  expect([p.has("file-11"), p.has("file-12")]).toEqual([true, false]);
  // Without the plugin's own answers, the 13 tool calls alone would start Ralph 13 times.
  expect(p.noted("ralph-starts").split("\n").length).toBeLessThan(13);
});

test("an iteration is not judged while a subagent works, and its tokens count", async ({ project, withClaude }) => {
  const p = project();
  const delegate = use("Agent", { description: "Make it", prompt: "Make a file", subagent_type: "general-purpose" });
  await withClaude(p, async (request) => {
    if (textOf(request).includes("From Ralph")) return [delegate, say("I wait."), DONE][request.turn];
    await until(() => p.sh('cat "$HOME"/.claude/plugins/data/*/*.loop').includes('"promptId":null'), "the wait");
    return request.turn === 0 ? bash("touch made") : say("Made.");
  });
  await claude(p, `${LOOP} Go --completion-promise DONE --check "test -e made"`);
  expect(await p.status()).toMatchObject({ verified: true, iterations: 1, tokens: 5 * TOKENS });
});

test("--fresh gives each iteration a session of its own, which the plugin leaves alone", async ({
  project,
  withClaude,
}) => {
  const p = project();
  const model = await withClaude(p, calls([write(join(p.dir, "a"), "1"), say("More.")], [DONE]));
  for (const args of [
    ["marketplace", "add", join(PLUGIN, "..")],
    ["install", "ralph-loop@afk-ralph"],
  ])
    execFileSync(CLAUDE, ["plugin", ...args], { cwd: p.dir, env: p.env });
  expect(await claude(p, `${LOOP} Go --fresh --completion-promise DONE --check true`, [])).toContain(
    "Complete, and the checks pass",
  );
  expect(model.requests.map(({ call, turn }) => [call, turn])).toEqual([
    [1, 0],
    [1, 1],
    [2, 0],
  ]);
});
