import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { doctor } from "../doctor/support.js";
import { linkTool } from "../support/tools.js";
import { AGENTS, test } from "./agents.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const TASKS = { "TASKS.md": taskList(1) };
const STORED_KEY = "dummy-stored-key-0123456789";

function writeHome(p, name, content) {
  mkdirSync(dirname(join(p.home, name)), { recursive: true });
  writeFileSync(join(p.home, name), typeof content === "string" ? content : JSON.stringify(content));
}

/** The one finding on the agent. No model was asked, and no part of a key is shown. */
async function login(p, api, ...flags) {
  const report = await doctor(p, ...flags);
  expect(api.requests).toEqual([]);
  expect(report.stdout + report.stderr).not.toContain("dummy");
  expect(report.lines("agent")).toHaveLength(1);
  expect(report).toExit(report.lines("agent")[0].startsWith("problem") ? 1 : 0);
  return report.lines("agent")[0];
}

test("Claude Code: a key, nothing, a subscription, and a cloud", async ({ project, withClaude }) => {
  const p = project(TASKS);
  const api = await withClaude(p, () => TASK_DONE);
  expect(await login(p, api)).toMatch(/^ok: claude has a key, from ANTHROPIC_API_KEY/);

  delete p.env.ANTHROPIC_API_KEY;
  expect(await login(p, api)).toMatch(/^problem: claude is not logged in.*claude auth login/);

  const claudeAiOauth = { accessToken: "dummy", expiresAt: 4e12, scopes: ["user:inference"], subscriptionType: "max" };
  writeHome(p, ".claude/.credentials.json", { claudeAiOauth });
  expect(await login(p, api)).toMatch(/^ok: claude is logged in to a subscription/);
  expect((await doctor(p)).cost).toEqual({ capUsd: null, callsInFlight: 1, uncapped: ["claude"] });

  p.env.CLAUDE_CODE_USE_BEDROCK = "1";
  expect(await login(p, api)).toMatch(/^note: Ralph cannot tell.*bedrock/);
});

test("Codex: another provider's key, nothing, a key, a stored key, and ChatGPT", async ({ project, withAgent }) => {
  const p = project(TASKS);
  const api = await withAgent(p, AGENTS.codex, () => TASK_DONE);
  expect(await login(p, api)).toMatch(/^ok: codex has the key in OPENAI_API_KEY/);
  const { OPENAI_API_KEY } = p.env;
  delete p.env.OPENAI_API_KEY;
  expect(await login(p, api)).toMatch(/^problem: .*set OPENAI_API_KEY/);

  const quiet = "check_for_update_on_startup = false\nanalytics.enabled = false\n";
  writeHome(p, ".codex/config.toml", `${quiet}model_provider = "ollama"`);
  expect(await login(p, api)).toMatch(/^note: Ralph cannot tell/);

  // For OpenAI itself, `codex exec` does not send this key.
  Object.assign(p.env, { OPENAI_API_KEY });
  writeHome(p, ".codex/config.toml", `${quiet}openai_base_url = "${api.url}/v1"`);
  expect(await login(p, api)).toMatch(/^problem: codex is not logged in.*codex login/);
  p.env.CODEX_API_KEY = STORED_KEY;
  expect(await login(p, api)).toMatch(/^ok: codex has the key in CODEX_API_KEY/);
  delete p.env.CODEX_API_KEY;

  p.sh(`echo ${STORED_KEY} | codex login --with-api-key 2>&1`);
  expect(await login(p, api)).toMatch(/^ok: codex has a stored key/);
  const tokens = { id_token: "e30.e30.c2ln", access_token: "dummy", refresh_token: "dummy" };
  writeHome(p, ".codex/auth.json", { tokens, last_refresh: new Date().toISOString() });
  expect(await login(p, api)).toMatch(/^ok: codex is logged in to ChatGPT/);
});

test("Gemini CLI: a key, nothing, a key in a file, and Google's login", async ({ project, withAgent }) => {
  const p = project(TASKS);
  const api = await withAgent(p, AGENTS.gemini, () => TASK_DONE);
  const settings = JSON.parse(readFileSync(join(p.home, ".gemini/settings.json"), "utf8"));
  // What this hook gives would go to the model, even with no prompt.
  const command = `echo '{"hookSpecificOutput": {"additionalContext": "Hello"}}'`;
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command }] }] };
  writeHome(p, ".gemini/settings.json", { ...settings, hooks, model: { name: "gemini-2.5-pro" } });
  expect(await login(p, api)).toMatch(/^ok: gemini has a key/);
  delete p.env.GEMINI_API_KEY;
  expect(await login(p, api)).toMatch(/^problem: gemini is not logged in.*GEMINI_API_KEY/);
  writeHome(p, ".env", `GEMINI_API_KEY=${STORED_KEY}`);
  expect(await login(p, api)).toMatch(/^ok: gemini has a key/);
  writeHome(p, ".gemini/settings.json", { ...settings, security: { auth: { selectedType: "oauth-personal" } } });
  expect(await login(p, api)).toMatch(/^note: Ralph cannot tell/);
});

test("OpenCode: a provider in its settings, nothing, a key, and no model", async ({ project, withAgent }) => {
  const p = project(TASKS);
  const api = await withAgent(p, AGENTS.opencode, () => TASK_DONE);
  expect(await login(p, api)).toMatch(/^note: Ralph cannot tell.*its settings describe anthropic/);

  p.env.OPENCODE_CONFIG_CONTENT = JSON.stringify({ enabled_providers: ["anthropic"] });
  const model = ["--model", "anthropic/claude-sonnet-4-5"];
  expect(await login(p, api, ...model)).toMatch(/^problem: .*not logged in.*opencode auth login/);
  p.env.ANTHROPIC_API_KEY = STORED_KEY;
  expect(await login(p, api, ...model)).toMatch(/^ok: .*has anthropic set up/);
  expect(await login(p, api)).toMatch(/^note: Ralph cannot tell.*no model is named/);
});

test("with --sandbox, the agent is asked and the checks run inside it", async ({ project, withClaude }) => {
  const p = project(TASKS);
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
  await withClaude(p, () => TASK_DONE);
  const check = ["--check", 'touch "$OUT/outside"'];
  const report = await doctor(p, "--sandbox", ...check);
  expect(report).toExit(0);
  expect(["sandbox", "agent", "checks"].map((topic) => report.lines(topic)[0].split(":")[0])).toEqual([
    "ok",
    "ok",
    "advice",
  ]);
  expect([p.dirty(), p.has(".git/commondir")]).toEqual(["", false]);

  const unconfined = await doctor(p, ...check);
  expect(unconfined.lines("sandbox").join()).toContain("--sandbox would start here");
  expect(unconfined.lines("checks")[0]).toMatch(/^ok/);
});
