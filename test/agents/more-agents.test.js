// What is particular to Copilot, Qwen Code, Cline, Kilo, Droid and pi. test/real/ runs the CLIs themselves.
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createAgent, defaultAgent, installedAgents, refuseMissingAgent } from "../../src/agents/agents.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { applyChoices } from "../../src/engine/settings/choices.ts";
import { credentialRules } from "../../src/system/sandbox/credential-stores.ts";
import { expect, test } from "../support/test.js";
import { DIALECTS } from "./dialects.js";
import { callAgent, standIn } from "./support.js";

const { acp, pi, qwen } = DIALECTS;
const settingsFor = (agent) => applyChoices(defaultSettings("claude"), { agent });
const END_TURN = { answer: { result: { stopReason: "end_turn" } } };
const REFUSED = { ask: { toolCallId: "t", kind: "execute", rawInput: { command: "curl x" } } };

test("none of them takes the default from an agent that Ralph knew before", ({ project }) => {
  const p = project();
  for (const name of ["qwen", "cline"]) standIn(p, name, []);
  expect(defaultAgent(p.env)).toBe("qwen");
  standIn(p, "amp", []);
  expect(defaultAgent(p.env)).toBe("amp");
});

test("a program with a common name is picked only if it is from the agent's package, or is named", ({ project }) => {
  const p = project();
  for (const name of ["pi", "copilot", "kilo", "droid"]) standIn(p, name, []);
  expect(installedAgents(p.env)).toEqual([]);
  expect(() => refuseMissingAgent(settingsFor("claude"), p.dir, p.env)).toThrow(
    /No agent is installed.*qwen, cline\.$/,
  );
  expect(() => refuseMissingAgent(settingsFor("pi"), p.dir, p.env)).not.toThrow();

  const folder = join(p.base, "node_modules/@earendil-works/pi-coding-agent");
  mkdirSync(folder, { recursive: true });
  renameSync(join(p.bin, "pi"), join(folder, "cli.js"));
  symlinkSync(join(folder, "cli.js"), join(p.bin, "pi"));
  expect(installedAgents(p.env)).toEqual(["pi"]);
});

test.for(["cline", "droid"])("%s tells nothing of what it uses, so a cap is refused", (name, { project }) => {
  const { env } = project();
  expect(createAgent(settingsFor(name), env).info.billing).toContain("reports no cost");
  expect(() => createAgent({ ...settingsFor(name), maxCostUsd: 5 }, env)).toThrow("--max-cost cannot be held");
  expect(() => createAgent({ ...settingsFor(name), maxTokens: 5 }, env)).toThrow("--max-tokens cannot be held");
});

test.for([
  ["copilot", ["COPILOT_GITHUB_TOKEN"]],
  ["qwen", ["ANTHROPIC_API_KEY", "DASHSCOPE_API_KEY", "OPENAI_API_KEY"]],
  ["cline", ["CLINE_API_KEY"]],
  ["kilo:openai/gpt-5.5", ["KILO_API_KEY", "OPENAI_API_KEY"]],
  ["droid", ["FACTORY_API_KEY"]],
  ["pi:anthropic/claude-opus-5", ["ANTHROPIC_API_KEY"]],
  ["pi:github-copilot/gpt-5.5", ["COPILOT_GITHUB_TOKEN"]],
])("%s keeps only %j", ([agent, kept], { project }) => {
  const keys = ["ANTHROPIC", "CLINE", "DASHSCOPE", "FACTORY", "KILO", "OPENAI"].map((each) => `${each}_API_KEY`);
  const names = [...keys, "COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN", "AWS_SECRET_ACCESS_KEY"].sort();
  const env = { ...project().env, ...Object.fromEntries(names.map((name) => [name, `the-secret-of-${name}`])) };
  const { withheld } = createAgent(settingsFor(agent), env).info;
  expect(names.filter((name) => !withheld.includes(name))).toEqual(kept);
});

test("an agent that stops at a refusal is told to go on, but not for ever", async ({ project }) => {
  const p = project();
  standIn(p, "qwen", [REFUSED, END_TURN, { hear: true }, qwen.end("Done without it.")]);
  expect(await callAgent(p, "qwen")).toMatchObject({ message: "Done without it.", denied: ["curl"], failure: null });
  expect(JSON.parse(p.noted("heard")).params.prompt[0].text).toContain("Go on without it.");

  const again = project();
  standIn(again, "qwen", [Array(20).fill([REFUSED, END_TURN, { hear: true }]), REFUSED, END_TURN]);
  expect(await callAgent(again, "qwen")).toMatchObject({ message: "", failure: null });
  expect(again.noted("heard").split("\n")).toHaveLength(20);
});

test("Qwen Code's system settings are carried over", async ({ project }) => {
  const p = project();
  p.env.QWEN_CODE_SYSTEM_SETTINGS_PATH = join(p.home, "system.json");
  writeFileSync(join(p.home, "system.json"), '{ "permissions": { "deny": ["WebFetch"] }, "proxy": "http://proxy" }');
  writeFileSync(join(p.bin, "qwen"), '#!/bin/sh\ncat "$QWEN_CODE_SYSTEM_SETTINGS_PATH" > "$OUT/given"', {
    mode: 0o755,
  });
  await callAgent(p, "qwen@high");
  expect(JSON.parse(p.noted("given"))).toMatchObject({
    proxy: "http://proxy",
    model: { reasoningEffort: "high" },
    permissions: { deny: expect.arrayContaining(["WebFetch"]) },
  });
});

test("Qwen Code still finds the machine's defaults", async ({ project }) => {
  const p = project();
  p.env.QWEN_CODE_SYSTEM_SETTINGS_PATH = join(p.home, "system.json");
  standIn(p, "qwen", qwen.end("Done."));
  await callAgent(p, "qwen");
  const { env } = JSON.parse(p.noted("started.json"));
  expect(env.QWEN_CODE_SYSTEM_DEFAULTS_PATH).toBe(join(p.home, "system-defaults.json"));
});

test("Cline's patches are edits, and its list of commands is what is judged", async ({ project }) => {
  const patch = (path) => ({
    kind: "other",
    title: `apply_patch: ${path}`,
    rawInput: { input: `*** Begin Patch\n*** Add File: ${path}\n+done\n*** End Patch` },
  });
  const tools = [
    patch("a.txt"),
    patch("/srv/a.txt"),
    { kind: "execute", title: "run_commands: ls", rawInput: { commands: ["ls", "npm test"] } },
    { kind: "execute", title: "run_commands: curl x", rawInput: { command: "ls", commands: ["curl x"] } },
    { kind: "think", title: "spawn_agent: A part" },
  ];
  const answersTo = async (call) => {
    const p = project();
    standIn(p, "cline", [tools.map((tool, at) => ({ ask: { toolCallId: String(at), ...tool } })), acp.end("Done.")]);
    const { denied } = await callAgent(p, "cline", call);
    return [p.noted("answers").replaceAll("_once", "").replaceAll("\n", " "), denied];
  };
  expect(await answersTo({})).toEqual(["allow reject allow reject reject", ["/srv/", "curl", "tool:spawn_agent"]]);
  expect(await answersTo({ readOnly: true })).toEqual(["reject reject reject reject reject", []]);
});

test.for([
  ["kilo", "your kilo account", undefined],
  ["openai", "your openai subscription", true],
])("Kilo's OAuth login to %s is billed to %s", async ([provider, payer, subscription], { project }) => {
  const p = project();
  const logins = join(p.home, ".local/share/kilo/auth.json");
  mkdirSync(dirname(logins), { recursive: true });
  writeFileSync(logins, JSON.stringify({ [provider]: { type: "oauth" } }));
  const agent = `kilo:${provider}/gpt-5.5`;
  expect(createAgent(settingsFor(agent), p.env).info.billing).toContain(payer);
  standIn(p, "kilo", DIALECTS.opencode.end("Done."));
  expect((await callAgent(p, agent)).usage.subscription || undefined).toBe(subscription);
});

test.for([
  ["pi", "PI_CODING_AGENT_DIR", "models.json"],
  ["cline", "CLINE_DIR", "data/settings/providers.json"],
  ["cline", "CLINE_DATA_DIR", "settings/providers.json"],
  ["droid", "FACTORY_HOME_OVERRIDE", ".factory/auth.v2.key"],
])("%s's keys under %s are hidden from the other agents", ([agent, variable, file], { project }) => {
  const p = project();
  const env = { ...p.env, [variable]: join(p.home, "moved") };
  const path = join(p.home, "moved", file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, "{}");
  const isHiddenFrom = (name) =>
    credentialRules(createAgent(settingsFor(name), env).needs, [], env).some((rule) => rule.path === path);
  expect([agent, "qwen"].map(isHiddenFrom)).toEqual([false, true]);
});

test("Copilot's notices are no part of the message", async ({ project }) => {
  const p = project();
  const notice = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Info: Retrying..." } };
  standIn(p, "copilot", [{ update: notice }, acp.end("Done.")]);
  expect(await callAgent(p, "copilot")).toMatchObject({ message: "Done.", failure: null });
});

test("an ACP agent that offers no such effort is refused before its prompt", async ({ project }) => {
  const p = project();
  standIn(p, acp.program, acp.end("Done."));
  const agent = { name: "acp", command: acp.program, model: null, effort: "high" };
  const { failure } = await callAgent(p, acp.agent, { settings: { agent } });
  expect(failure).toMatchObject({ kind: "fatal", message: expect.stringContaining("no levels of effort") });
  expect(p.noted("requests")).not.toContain("session/prompt");
});

test("pi may write only in the project, and another extension's dialog is dismissed", async ({ project }) => {
  const p = project();
  const dialog = (title, tool) => [
    { out: { type: "extension_ui_request", id: "1", method: "confirm", title, message: JSON.stringify(tool) } },
    { hear: true },
  ];
  const asks = ["a.txt", "~/a.txt", "@/srv/a.txt", "file:///opt/a.txt"].map((path) =>
    dialog("May the agent use this tool?", { name: "write", path }),
  );
  standIn(p, "pi", [asks, dialog("Deploy?", {}), pi.end("Done.")]);
  expect((await callAgent(p, "pi")).denied).toEqual([`${p.home}/`, "/srv/", "/opt/"]);
  const answers = p
    .noted("heard")
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers).toMatchObject([{ confirmed: true }, ...Array(3).fill({ confirmed: false }), { cancelled: true }]);
});
