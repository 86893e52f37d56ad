import { mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readConfigFile } from "../../src/engine/settings/config-file.ts";
import { expect, taskList, test } from "../support/test.js";

const WRITTEN = ["CLAUDE.md", "milestone-steps.md", "ralph.config.toml", "way-of-working.md"];
const NO_GIT = { git: false };
const listing = (p) => readdirSync(p.dir).sort();
const contents = (p) => p.sh("find . -type f -not -path './.git/*' | sort | while read f; do ls -li $f; cat $f; done");
const dryRun = async (p, ...args) => {
  const run = await p.ralph("run", "--dry-run", "--json", ...args);
  expect(run).toExit(0);
  return JSON.parse(run.stdout);
};

test("an empty folder gets a repository and four files, with no commit; a second time changes nothing", async ({
  project,
}) => {
  const p = project({}, NO_GIT);
  const first = await p.ralph("init", "--yes");
  expect(first).toExit(0);
  expect(first.stdout).toMatch(/ralph plan "IDEA".*ralph doctor.*ralph run.*No agent is installed/s);
  expect(listing(p)).toEqual([".git", ...WRITTEN]);
  expect([p.git("rev-list", "--all"), p.git("ls-files")]).toEqual(["", ""]);

  const before = contents(p);
  const second = await p.ralph("init", "--yes");
  expect(second).toExit(0);
  expect(second.stdout).toContain("Nothing is missing");
  expect(contents(p)).toBe(before);
});

test.for([
  ["node", { "package.json": '{"scripts": {"lint": "biome ci", "test": "vitest"}}' }, ["npm run lint", "npm test"]],
  ["python", { "pyproject.toml": "[tool.pytest]", "tests/test_a.py": "" }, ["python3 -m pytest -v"]],
  ["go", { "go.mod": "module shop" }, ["go build ./...", "go vet ./...", "go test ./... -v"]],
  ["rust", { "Cargo.toml": "[package]" }, ["cargo build", "cargo test"]],
])("in a %s project it names the checks, and they stay detected", async ([stack, files, checks], { project }) => {
  const p = project(files);
  const { stdout } = await p.ralph("init", "--yes");
  expect(stdout).toMatch(new RegExp(`Stack +${stack}\n`));
  for (const check of checks) expect(p.read("CLAUDE.md")).toContain(`\`${check}\``);
  expect(await dryRun(p, "Go")).toMatchObject({ checks, settings: { checks: null } });
  expect(p.subjects()).toEqual(["start"]);

  const before = contents(p);
  expect(await p.ralph("init", "--yes")).toExit(0);
  expect(contents(p)).toBe(before);
});

test("files in any letter case, and links that lead nowhere, are kept", async ({ project }) => {
  const p = project({ "claude.MD": "mine", "Way-Of-Working.md": "mine", "prompt.md": "mine" });
  symlinkSync("gone.md", join(p.dir, "Milestone-Steps.md"));
  symlinkSync("gone.toml", join(p.dir, "ralph.config.toml"));
  const before = [listing(p), contents(p)];
  const init = await p.ralph("init", "--yes", "--template", "tdd", "--model", "opus");
  expect(init).toExit(0);
  expect(init.stdout).toMatch(/because the prompt is prompt\.md.*Set model there yourself/s);
  expect([listing(p), contents(p)]).toEqual(before);
  expect(readlinkSync(join(p.dir, "ralph.config.toml"))).toBe("gone.toml");
});

test.for([[{ "prd.json": "{}" }], [{ ".ralph/fix_plan.md": "" }], [{ "ralph.config.toml": 'tasks = "github"' }]])(
  "no list is written beside %j",
  async ([files], { project }) => {
    const p = project(files);
    expect(await p.ralph("init")).toExit(0);
    expect([p.has("milestone-steps.md"), p.has("way-of-working.md")]).toEqual([false, true]);
  },
);

test.for([
  [["--agent", "codex"], {}, ["AGENTS.md"]],
  [["--agent", "gemini"], {}, ["GEMINI.md"]],
  [["--agent-cmd", "cat"], {}, ["AGENTS.md"]],
  [[], { "ralph.config.toml": 'agent = "gemini"' }, ["GEMINI.md"]],
  [["--agent", "claude"], { "AGENTS.md": "mine" }, ["AGENTS.md"]],
])("with %j and %j, the rules are %j", async ([flags, files, rules], { project }) => {
  const p = project(files);
  expect(await p.ralph("init", "--yes", ...flags)).toExit(0);
  expect(listing(p).filter((name) => /^[A-Z]+\.md$/.test(name))).toEqual(rules);
});

test("the rules are for the agent that is installed, and that choice stays out of the settings", async ({
  project,
}) => {
  const p = project().agent("", "gemini");
  expect(await p.ralph("init")).toExit(0);
  expect([p.has("GEMINI.md"), readConfigFile(p.dir), p.calls()]).toEqual([true, {}, 0]);
});

test("in a folder of a repository, it starts no other", async ({ project }) => {
  const p = project();
  mkdirSync(join(p.dir, "api"));
  expect(await p.start(["init"], { cwd: join(p.dir, "api") }).done).toExit(0);
  expect(readdirSync(join(p.dir, "api")).sort()).toEqual(WRITTEN);
});

test("settings that cannot be read are named and kept", async ({ project }) => {
  const p = project({ "ralph.config.toml": "max-cots = 3" });
  const init = await p.ralph("init");
  expect(init).toExit(0);
  expect(init.stdout).toContain('Did you mean "max-cost"?');
  expect(p.read("ralph.config.toml")).toBe("max-cots = 3");
});

test.for([
  [["--template", "constructor"], /no template.*new-project, tdd, bugfix, refactor, migration/s],
  [["--agent", "clod"], /no agent "clod"/],
  [["--fallback", "clod"], /no agent "clod"/],
  [["--permissions", "all"], /one of standard, full/],
])("%j is refused, and nothing is written", async ([flags, message], { project }) => {
  const p = project({}, NO_GIT);
  const init = await p.ralph("init", "--yes", ...flags);
  expect(init).toExit(64);
  expect(init.stderr).toMatch(message);
  expect(listing(p)).toEqual([]);
});

test.for([
  [[], {}],
  [["--agent", "codex:big", "--allow", "a", "--allow", "b"], { agent: "codex:big", allow: ["a", "b"] }],
  [["--model", "opus", "--fallback", "amp"], { model: "opus", fallback: "amp" }],
  [["--agent-cmd", 'say "a\\b" #\nmore'], { "agent-cmd": 'say "a\\b" #\nmore' }],
])("the settings hold %j, and each commented line works once uncommented", async ([flags, saved], { project }) => {
  const p = project({ "go.mod": "module shop" });
  expect(await p.ralph("init", "--yes", ...flags)).toExit(0);
  expect(readConfigFile(p.dir)).toEqual(saved);

  const lines = p.read("ralph.config.toml").split("\n");
  const uncomment = (wanted) => {
    const text = lines.map((line) => (wanted(line) ? line.replace(/^# ?/, "") : line)).join("\n");
    p.write({ "ralph.config.toml": text });
    return Object.keys(readConfigFile(p.dir));
  };
  const suggestions = lines.filter((line) => line.startsWith("# "));
  expect(suggestions.length).toBeGreaterThan(9);
  expect(suggestions.map((line) => line.split(" ")[1])).toEqual(
    expect.arrayContaining(["approve", "notify", "parallel"]),
  );
  for (const one of suggestions) expect(uncomment((line) => line === one)).toContain(one.split(" ")[1]);
  expect(uncomment(() => true)).toHaveLength(suggestions.length + Object.keys(saved).length);
  // The sandbox's tools are not on this PATH.
  uncomment((line) => !line.startsWith("# sandbox"));
  expect((await dryRun(p, "Go")).settings).toMatchObject({ checks: { length: 3 }, timeoutMs: 3_600_000 });
});

test("a run straight after it calls no agent, and names `ralph plan`", async ({ project }) => {
  const p = project().agent("promise");
  await p.ralph("init", "--yes");
  for (const flags of [[], ["--tasks", "milestone-steps.md"]]) {
    const run = await p.run(...flags);
    expect(run).toExit(64);
    expect(run.stderr).toMatch(/milestone-steps\.md is empty.*ralph plan "IDEA"/s);
  }
  expect(p.calls()).toBe(0);
  expect((await p.ralph("tasks")).stdout).toBe("milestone-steps.md has no tasks.\n");
});

test.for([
  ["below its comment", (p) => ({ "milestone-steps.md": `${p.read("milestone-steps.md")}\n- [ ] T1 Step 1\n` })],
  ["in another list", () => ({ "TASKS.md": taskList(1) })],
])("tasks written %s are run, and the sample is not", async ([, files], { project }) => {
  const p = project().agent("work; claim");
  await p.ralph("init", "--yes");
  p.write(files(p));
  expect(await p.run()).toExit(0);
  expect([p.calls(), p.has("T1.txt")]).toEqual([1, true]);
});

test("prose below the comment is a free-form plan", async ({ project }) => {
  const p = project();
  await p.ralph("init", "--yes");
  p.write({ "milestone-steps.md": `${p.read("milestone-steps.md")}Add a login.\n` });
  expect((await dryRun(p)).input).toMatchObject({ tasksFile: "milestone-steps.md", endsOnPromise: true });
});

test.for(["new-project", "tdd", "bugfix", "refactor", "migration"])(
  "the template %s is caught unfilled, and then runs as a prompt with the usual promise",
  async (name, { project }) => {
    const p = project().agent("touch made; promise");
    const init = await p.ralph("init", "--yes", "--template", name, "--agent-cmd", "agent");
    expect(p.read("PROMPT.md")).toMatch(/## Done when.*## Way out/s);
    const unfilled = await p.ralph("doctor");
    expect(unfilled).toExit(1);
    expect(unfilled.stdout).toContain("PROMPT.md still has a template's blanks");

    p.write({ "PROMPT.md": p.read("PROMPT.md").replace(/\[FILL IN: [^\]]*\]/g, "this") });
    const filled = await p.ralph("doctor");
    expect(filled).toExit(0);
    expect(filled.stdout).toMatch(/^ok +work /m);
    expect(await p.ralph(.../ralph (run.*)/.exec(init.stdout)[1].split(" "))).toExit(0);
    expect(p.events()[0].input).toMatchObject({ tasksFile: null, promise: { text: "COMPLETE", guessed: false } });
    expect(p.prompt(1)).not.toContain("The plan is in");
  },
);
