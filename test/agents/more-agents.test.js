// What is particular to Copilot, Qwen Code, Cline, Kilo, Droid and pi. test/real/ runs the CLIs themselves.
import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createAgent, defaultAgent, installedAgents, refuseMissingAgent } from "../../src/agents/agents.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { applyChoices } from "../../src/engine/settings/choices.ts";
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
  const asks = ["a.txt", "~/a.txt", "@/srv/a.txt"].map((path) =>
    dialog("May the agent use this tool?", { name: "write", path }),
  );
  standIn(p, "pi", [asks, dialog("Deploy?", {}), pi.end("Done.")]);
  expect((await callAgent(p, "pi")).denied).toEqual([`${p.home}/`, "/srv/"]);
  const answers = p
    .noted("heard")
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(answers).toMatchObject([{ confirmed: true }, { confirmed: false }, { confirmed: false }, { cancelled: true }]);
});
