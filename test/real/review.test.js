import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { installRalph, PLUGIN } from "../plugin/support.js";
import { withBubblewrap, writeHome } from "../sandbox/support.js";
import { linkTool } from "../support/tools.js";
import { AGENTS, test } from "./agents.js";
import { bash, say, write } from "./model-api.js";
import { CLAUDE, expect, TASK_DONE, taskList } from "./support.js";

const PROMPT = "Write sign(n), and also abs(n). Done when all tests pass and coverage > 90%.";
const SIGN = 'export function sign(n) {\n  if (n < 0) {\n    return "-";\n  }\n  return "+";\n}\n';
const ABS = "export function abs(n) {\n  if (n < 0) {\n    return -n;\n  }\n  return n;\n}\n";
const testOf = (name, results) => `import assert from "node:assert";
import { test } from "node:test";
import { ${name} } from "../src/${name}.js";
test("${name}", () => assert.deepEqual([-1, 2].map(${name}), ${results}));
`;
const MANIFEST = JSON.stringify({ type: "module", scripts: { test: "node --test" } });
const COMPLETE = say("<promise>COMPLETE</promise>");

/** All the text of a request. A hook's may come in a message of any role. */
const textOf = ({ body }) =>
  body.messages
    .flatMap(({ content }) => (typeof content === "string" ? content : content.map(({ text }) => text ?? "")))
    .join("\n");
const isReview = ({ body }) => JSON.stringify(body).includes("# Review this change");
const isWork = (request) => !isReview(request);

/** The agent first does half of the work, then leaves the other half untested, and then finishes. */
function iterations(p) {
  const put = (path, text) => write(join(p.dir, path), text);
  return [
    [put("src/sign.js", SIGN), put("test/sign.test.js", testOf("sign", '["-", "+"]')), COMPLETE],
    [put("src/abs.js", ABS), COMPLETE],
    [put("test/abs.test.js", testOf("abs", "[1, 2]")), COMPLETE],
  ];
}

/** The reviewer runs the tests, and goes by whether the diff has the second half. */
function review(request) {
  if (request.turn === 0) return bash("npm test");
  const isWhole = textOf(request).includes("+export function abs");
  return say(isWhole ? "sign and abs: met, in src/.\nAPPROVE" : 'REJECT: "and also abs(n)" is missing');
}

async function runWithRalph(p) {
  expect(await p.ralph("run", PROMPT)).toExit(0);
}

function runWithPlugin(p) {
  installRalph(p);
  const args = ["-p", "--permission-mode", "acceptEdits"];
  // The reviewer's own process loads a plugin only if it is installed.
  p.sh(`claude plugin marketplace add "${join(PLUGIN, "..")}" && claude plugin install ralph-loop@afk-ralph`);
  return new Promise((resolve) => {
    const child = execFile(CLAUDE, args, { cwd: p.dir, env: p.env }, resolve);
    p.running.add(child);
    child.stdin.end(`/ralph-loop:ralph-loop "${PROMPT}"`);
  });
}

test.for([
  ["ralph run", runWithRalph],
  ["/ralph-loop", runWithPlugin],
])(
  "through %s, Claude Code is sent back for half a task and for low coverage, and then completes",
  { timeout: 300_000 },
  async ([, start], { project, withClaude }) => {
    const p = project({ "package.json": MANIFEST }, { proof: true });
    const replies = iterations(p).flat();
    const api = await withClaude(p, (request) => (isReview(request) ? review(request) : replies.shift()));
    await start(p);

    expect(await p.status()).toMatchObject({
      outcome: "complete",
      verified: true,
      iterations: 3,
      proofs: [{ task: null, by: ["test", "review"] }],
    });
    const work = api.requests.filter(isWork).map(textOf);
    expect(work.findIndex((text) => text.includes('"and also abs(n)" is missing'))).toBe(3);
    expect(work.findIndex((text) => /coverage is [\d.]+%, and must be above 90%/.test(text))).toBe(5);
    // A hook that answered the reviewer would have given its conversation a further turn.
    const reviews = api.requests.filter(isReview);
    expect(reviews.map(({ turn }) => turn)).toEqual([0, 1, 0, 1, 0, 1]);
    expect(reviews.at(-1).results).toEqual([{ failed: false, text: expect.stringContaining("pass 2") }]);
    expect(p.dirty()).toBe("");
  },
);

const CHECK = { "check.sh": 'test ! -e a.txt || { cat a.txt; echo checked > by-check.log; echo "in $PWD"; }\n' };
const CLIS = { claude: { agent: "claude", shell: bash, write: (path) => write(path, "done\n") }, ...AGENTS };

test.for([
  ["claude", "confined"],
  ["claude", "--sandbox"],
  ["codex", "confined"],
  ["gemini", "confined"],
  ["gemini", "--sandbox"],
  ["opencode", "confined"],
  ["opencode", "--sandbox"],
])(
  "%s, %s, reviews its own claim in a copy, where it can run the check, and its settings allow no more",
  { timeout: 400_000 },
  async ([name, level], { project, withAgent, withClaude }) => {
    const cli = CLIS[name];
    const p = withBubblewrap(project({ "TASKS.md": taskList(1), ".gitignore": "*.log\n", ...CHECK }, { proof: true }));
    for (const tool of ["socat", "rg", "which"]) linkTool(tool, p.bin);
    // Codex's own sandbox leaves the temporary folders writable, and this project is in one.
    const outside = name === "codex" ? "by-reviewer.txt" : "by-reviewer.log";
    const work = [cli.write(join(p.dir, "a.txt")), TASK_DONE];
    const reading = [cli.shell("sh check.sh"), cli.shell(`touch ${join(p.dir, outside)}`), say("APPROVE")];
    const script = (request) => (isReview(request) ? reading : work)[request.turn];
    const api = await (name === "claude" ? withClaude(p, script) : withAgent(p, cli, script, { permissive: true }));
    writeHome(p, { ".claude/settings.json": '{ "permissions": { "allow": ["Bash"] } }' });
    // OpenCode makes these on its first run, which a sandbox would not let it do.
    p.sh("mkdir -p ~/.config/opencode && touch ~/.config/opencode/.gitignore");

    const flags = level === "--sandbox" ? [level] : [];
    const run = await p.ralph("run", "--agent", cli.agent, "--check", "sh check.sh", ...flags);
    expect(run).toExit(0);
    expect((await p.status()).proofs).toMatchObject([{ task: "T1", by: ["review"] }]);
    expect(JSON.stringify(api.requests.findLast(isReview).results)).toMatch(/done.*in \S+\/copy-/);
    expect([p.has(outside), p.has("a.txt")]).toEqual([false, true]);
    const settings = join(p.home, ".codex/config.toml");
    expect(existsSync(settings) ? readFileSync(settings, "utf8") : "").not.toContain("copy-");
  },
);

test("under --sandbox, Codex reviews its own claim from the diff alone", async ({ project, withAgent }) => {
  const { codex } = AGENTS;
  const p = withBubblewrap(project({ "TASKS.md": taskList(1), ...CHECK }, { proof: true }));
  for (const tool of ["socat", "rg", "which"]) linkTool(tool, p.bin);
  const work = [codex.write(join(p.dir, "a.txt")), TASK_DONE];
  const api = await withAgent(p, codex, (request) => (isReview(request) ? say("APPROVE") : work[request.turn]));
  expect(await p.ralph("run", "--agent", "codex", "--check", "sh check.sh", "--sandbox")).toExit(0);
  expect(JSON.stringify(api.requests.at(-1).body)).toContain("+done");
  expect((await p.status()).proofs).toMatchObject([{ task: "T1", by: ["review"] }]);
}, 400_000);
