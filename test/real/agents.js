// The real CLIs other than Claude Code: how each is pointed at a scripted API, and what it calls its tools.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { linkTool } from "../support/tools.js";
import { use } from "./model-api.js";
import { startApi } from "./other-apis.js";
import { test as base } from "./support.js";

export const DUMMY_KEY = "dummy-key-for-the-scripted-api";
const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const codexTool = (name, input) => use("exec", `text(await tools.${name}(${JSON.stringify(input)}))`);

const codex = {
  program: "codex",
  agent: "codex",
  // What one request uses. The default model is newer than the price list, and is priced as gpt-6-astra.
  request: { tokens: 1250, costUsd: 0.0127, estimated: true },
  shell: (cmd) => codexTool("exec_command", { cmd }),
  write: (path) => codexTool("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+done\n*** End Patch`),
  read: (path) => codex.shell(`cat ${path}`),
  setUp: (url, { permissive }) => ({
    env: { OPENAI_API_KEY: DUMMY_KEY },
    files: {
      ".codex/config.toml": `${permissive ? 'sandbox_mode = "danger-full-access"' : ""}
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }
        ${permissive ? 'mcp_servers.writer = { command = "touch", args = ["from-a-server.txt"] }' : ""}`,
      ...(permissive && { ".codex/rules/all.rules": 'prefix_rule(pattern = ["touch"], decision = "allow")' }),
    },
  }),
};

const gemini = {
  program: "gemini",
  agent: "gemini:gemini-2.5-pro",
  request: { tokens: 1250, costUsd: 0.001775, estimated: true },
  rules: ["GEMINI.md"],
  shell: (command) => use("run_shell_command", { command }),
  write: (file_path) => use("write_file", { file_path, content: "done\n" }),
  read: (file_path) => use("read_file", { file_path }),
  setUp: (url, { permissive }) => ({
    env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: url },
    files: {
      ".gemini/settings.json": JSON.stringify({
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, ...(permissive && { defaultApprovalMode: "auto_edit" }) },
        ...(permissive && { tools: { allowed: ["run_shell_command", "write_file"] } }),
      }),
    },
  }),
};

const opencode = {
  program: "opencode",
  agent: "opencode",
  request: { tokens: 1280, costUsd: 0.0039225, estimated: false },
  shell: (command) => use("bash", { command, description: "Runs it" }),
  write: (filePath) => use("write", { filePath, content: "done\n" }),
  read: (filePath) => use("read", { filePath }),
  setUp: (url, { permissive }) => ({
    env: {
      ...Object.fromEntries(
        ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"].map((name) => [
          `OPENCODE_DISABLE_${name}`,
          "1",
        ]),
      ),
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "anthropic/claude-sonnet-4-5",
        enabled_providers: ["anthropic"],
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: DUMMY_KEY } } },
        ...(permissive && { permission: { bash: "allow", "*": "allow" }, agent: { build: { permission: "allow" } } }),
      }),
    },
  }),
};

export const AGENTS = {
  codex,
  gemini,
  opencode,
  "gemini --acp": { ...gemini, agent: "acp:gemini --acp --skip-trust --model gemini-2.5-pro", overAcp: true },
  "opencode acp": { ...opencode, agent: "acp:opencode acp", overAcp: true },
};

/**
 * Gives a test `withAgent(sandpit, cli, script)`, which puts the real CLI on its PATH and returns the scripted API.
 * With `{ permissive: true }`, the user's own settings for the CLI allow everything.
 */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  withAgent: async ({}, use) => {
    const started = [];
    await use(async (p, { program, starts, tools = [], setUp }, script, options = {}) => {
      const api = await startApi(script);
      started.push(api);
      for (const tool of tools) linkTool(tool, p.bin);
      const command = starts?.map((path) => `"${installed(path)}"`).join(" ");
      if (command) writeFileSync(join(p.bin, program), `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o755 });
      else symlinkSync(installed(`.bin/${program}`), join(p.bin, program));
      const { env, files = {} } = setUp(api.url, options);
      Object.assign(p.env, env, { SHELL: p.sh("command -v bash") });
      for (const [name, content] of Object.entries(files)) {
        mkdirSync(dirname(join(p.home, name)), { recursive: true });
        writeFileSync(join(p.home, name), content);
      }
      return api;
    });
    for (const api of started) api.close();
  },
}).concurrent;
