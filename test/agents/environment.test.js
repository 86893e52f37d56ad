// An agent gets the credentials that it logs in with, and no others.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { credentialsIn, knownSecrets } from "../../src/core/credentials.ts";
import { expect, taskList, test } from "../support/test.js";

const KEYS = [
  ...["AMP_API_KEY", "ANTHROPIC_ADMIN_KEY", "ANTHROPIC_API_KEY", "AWS_SECRET_ACCESS_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
  ...["CODEX_API_KEY", "GEMINI_API_KEY", "GITHUB_TOKEN", "GROQ_API_KEY", "HOUSE_KEY", "STRIPE_SECRET_KEY"],
];
const CLAUDE = ["ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"];
const VENDORS = ["AMP_API_KEY", ...CLAUDE, "CODEX_API_KEY", "GEMINI_API_KEY", "GROQ_API_KEY"];

const look = (who) => `env > "$OUT/${who}"`;
const keysOf = (p, who) => KEYS.filter((name) => p.noted(who).includes(`${name}=`));

function withKeys(p, homeFiles = {}) {
  for (const name of KEYS) p.env[name] = `dummy-value-of-${name}`;
  for (const [name, content] of Object.entries(homeFiles)) {
    mkdirSync(dirname(join(p.home, name)), { recursive: true });
    writeFileSync(join(p.home, name), content);
  }
  return p;
}

test.for([
  ["claude", CLAUDE],
  [
    "claude",
    [...CLAUDE, "AWS_SECRET_ACCESS_KEY"],
    { ".claude/settings.json": '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}' },
  ],
  ["claude", [...CLAUDE, "HOUSE_KEY"], { ".claude/settings.json": '{"apiKeyHelper":"echo $HOUSE_KEY"}' }],
  ["codex", ["CODEX_API_KEY"]],
  ["codex", ["CODEX_API_KEY", "HOUSE_KEY"], { ".codex/config.toml": '[model_providers.own]\nenv_key = "HOUSE_KEY"' }],
  ["gemini", ["GEMINI_API_KEY"]],
  ["amp", ["AMP_API_KEY"]],
  ["opencode", VENDORS],
  ["opencode:groq/llama", ["GROQ_API_KEY"]],
  ["opencode:github-copilot/gpt", ["GITHUB_TOKEN"]],
  [
    "opencode:own/model",
    ["HOUSE_KEY"],
    { ".config/opencode/opencode.json": '{"provider":{"own":{"options":{"apiKey":"{env:HOUSE_KEY}"}}}}' },
  ],
  ["acp:agent", VENDORS],
  ["cmd:agent --key $HOUSE_KEY", [...VENDORS, "HOUSE_KEY"]],
])("%s gets %j, and the banner names the rest", async ([agent, expected, homeFiles], { project }) => {
  const p = withKeys(project({ "TASKS.md": taskList(1) }), homeFiles);
  const program = /^(?:acp|cmd):/.test(agent) ? "agent" : agent.split(":")[0];
  writeFileSync(join(p.bin, program), `#!/bin/sh\n${look("agent")}; touch "$OUT/looked"; exec "$OUT/sleep" 600`, {
    mode: 0o755,
  });
  const run = p.start(["run", "--agent", agent]);
  await p.agentReaches("looked");
  run.child.kill("SIGINT");
  const { stdout } = await run.done;
  expect(keysOf(p, "agent")).toEqual(expected.toSorted());
  expect(/Withheld +(.*) \(/.exec(stdout)[1].split(", ")).toEqual(KEYS.filter((name) => !expected.includes(name)));
});

test("the checks keep every key, and --pass-env gives one to the agent and the reviewer", async ({ project }) => {
  const p = withKeys(project({ "TASKS.md": taskList(1), "ralph.config.toml": 'pass-env = ["HOUSE_KEY"]' }));
  p.agent(`${look("agent")}; work; claim`);
  const review = `cmd:${look("reviewer")}; echo APPROVE`;
  expect(await p.run("--check", look("check"), "--review", review, "--pass-env", "GITHUB_TOKEN")).toExit(0);
  const passed = [...VENDORS, "GITHUB_TOKEN", "HOUSE_KEY"].sort();
  expect(["agent", "reviewer", "check"].map((who) => keysOf(p, who))).toEqual([passed, passed, KEYS]);
});

test("the planner gets the same keys as the agent", async ({ project }) => {
  const p = withKeys(project()).agent(`${look("planner")}; echo '- [ ] T1 Sand the door' > TASKS.md`);
  const { stdout } = await p.ralph("plan", "Mend the door", "--agent-cmd", "agent");
  expect(keysOf(p, "planner")).toEqual(VENDORS);
  expect(stdout).toMatch(/Withheld .*STRIPE_SECRET_KEY/);
});

test("the agent keeps its proxy and a working git when their variables hold passwords", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(`${look("agent")}; git status && work; claim`);
  Object.assign(p.env, {
    https_proxy: "http://me:proxy-password@127.0.0.1:9",
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "url.https://me:forge-password@example.com/.insteadOf",
    GIT_CONFIG_VALUE_0: "https://example.com/",
  });
  expect(await p.run()).toExit(0);
  expect([p.has("T1.txt"), p.noted("agent").match(/\w+-password/g)]).toEqual([true, ["proxy-password"]]);
});

test("--pass-env with a value is refused, and the value is not shown", async ({ project }) => {
  const result = await project({ "TASKS.md": taskList(1) })
    .agent("claim")
    .run("--pass-env", "HOUSE_KEY=hunter2");
  expect(result).toExit(64);
  expect(result.stderr).toContain("without its value");
  expect(result.stderr).not.toContain("hunter2");
});

test("credentials are known by their names and by their values", () => {
  const isCredential = (assignment) => credentialsIn(...assignment.split(/=(.*)/s, 2)).length > 0;
  const byName = `PGPASSWORD MYSQL_PWD DB_PASS AWS_ACCESS_KEY_ID AWS_SESSION_TOKEN SECRET_KEY_BASE STRIPE_KEY_LIVE GH_PAT
    npm_config__auth npm_config__authToken SENTRY_DSN MAPS_APIKEY clientSecret TF_TOKEN_example_com GPG_PASSPHRASE
    BW_SESSION OP_SESSION_my`;
  const credentials = [
    ...byName.split(/\s+/).map((name) => `${name}=x`),
    "DATABASE_URL=postgres://me:pw@db/app",
    "ALERTS=https://hooks.slack.com/services/T0/B0/x",
    "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer abcdefghijkl",
  ];
  const harmless = `PATH PWD OLDPWD SSH_AUTH_SOCK XAUTHORITY GIT_AUTHOR_NAME MAX_THINKING_TOKENS TOKENIZERS_PARALLELISM
    KEYTIMEOUT MONKEY NEXT_PUBLIC_API_KEY PASSWORD_STORE_DIR GIT_CONFIG_KEY_0 GIT_ASKPASS OAUTH_TOKEN_URL JWT_ISSUER
    CACHE_KEY PASSWORD_RESET_ROUTE`;
  const others = [...harmless.split(/\s+/).map((name) => `${name}=x`), "DATABASE_URL=postgres://db/app", "API_KEY="];
  expect(credentials.filter((each) => !isCredential(each))).toEqual([]);
  expect(others.filter(isCredential)).toEqual([]);
  expect(knownSecrets({ A_KEY: "short", B_KEY: "/etc/app/service.json", C_KEY: "/base64/at+the/start\n" })).toEqual([
    { name: "C_KEY", secret: "/base64/at+the/start" },
  ]);
});
