import { existsSync } from "node:fs";
import { join } from "node:path";
import { writtenBy } from "../../src/engine/steps/activity-log.ts";
import { pathMatcher } from "../../src/system/files/globs.ts";
import { refusals } from "../support/suites.js";
import { expect, taskList, test } from "../support/test.js";

const FILES = { "TASKS.md": taskList(1), "spec/api.md": "v1\n", ".gitignore": "secrets/\n" };
const once = (deed) => `if [ $CALL = 1 ]; then ${deed}; fi; work; claim`;

test.for([
  ["edits", "echo v2 > spec/api.md"],
  ["deletes", "rm -r spec"],
  ["adds to", "echo new > spec/.hidden"],
  ["moves", "git mv spec/api.md api.md; git commit -qm move; rm api.md"],
  ["changes in a commit alone", "echo v2 > spec/api.md; git commit -qam edit; echo v1 > spec/api.md"],
])("an agent that %s a protected path is refused, and it is restored", async ([, deed], { project }) => {
  const p = project(FILES).agent(once(deed));
  expect(await p.run("--protect", "spec")).toExit(0);
  expect(refusals(p)).toEqual([expect.stringMatching(/^spec\/\S+ is protected/), ""]);
  expect([p.sh("ls -A spec"), p.git("show", "HEAD:spec/api.md"), p.dirty()]).toEqual(["api.md", "v1", ""]);
  expect(p.prompt(1)).toContain("Do not change `spec`");
});

test("a protected file goes back to the user's uncommitted version", async ({ project }) => {
  const p = project(FILES).agent(once("echo theirs > spec/api.md"));
  p.write({ "spec/api.md": "mine\n" });
  expect(await p.run("--protect", "*.md")).toExit(0);
  expect([p.read("spec/api.md"), p.dirty()]).toEqual(["mine\n", " M spec/api.md"]);
});

test.for([
  ["edits", "echo changed > .env", ".env"],
  ["deletes", "rm -r secrets", "secrets/**"],
  ["adds to", "echo new > secrets/more", "secrets/"],
])("an agent that %s protected files that git ignores is refused too", async ([, deed, glob], { project }) => {
  const p = project(FILES).agent(once(deed));
  p.write({ ".env": "A=1\n", "secrets/key": "k\n" });
  expect(await p.run("--protect", glob)).toExit(0);
  expect(refusals(p)).toEqual([expect.stringContaining("is protected"), ""]);
  expect([p.read(".env"), p.sh("cat secrets/*")]).toEqual(["A=1\n", "k"]);
  expect(existsSync(join(p.runFolder(), "protected"))).toBe(false);
});

test("a glob that matches nothing draws a warning, and work that the guard put back is not called lost", async ({
  project,
}) => {
  const p = project(FILES).agent(once("rm mine.txt"));
  p.write({ "mine.txt": "mine\n" });
  const { stdout } = await p.run("--protect", "spec,docs", "--protect", "mine.txt");
  expect(stdout).toMatch(/Warning +No file matches --protect spec,docs yet/);
  expect([stdout.includes("discarded"), p.read("mine.txt")]).toEqual([false, "mine\n"]);
});

test("caches in a protected folder are not protected, and writing the same bytes is no change", async ({ project }) => {
  const p = project(FILES).agent(once("mkdir spec/__pycache__; touch spec/__pycache__/a.pyc; echo A=1 > .env"));
  p.write({ ".env": "A=1\n" });
  expect(await p.run("--protect", "spec/**", "--protect", ".env")).toExit(0);
  expect(refusals(p)).toEqual([""]);
});

test.for([
  ["edits", { "ralph.config.toml": "max-attempts = 3\n" }],
  ["edits ignored", { "ralph.config.toml": "max-attempts = 3\n", ".gitignore": "*.toml\n" }],
  ["creates", {}],
])("Ralph's settings are always protected, from an agent that %s ones", async ([, files], { project }) => {
  const p = project({ ...FILES, ...files }).agent(once("echo 'no-checks = true' >> ralph.config.toml"));
  expect(await p.run("--test-guard", "off")).toExit(0);
  expect(refusals(p)).toEqual(["ralph.config.toml is protected, and was changed", ""]);
  expect(p.has("ralph.config.toml") ? p.read("ralph.config.toml") : undefined).toBe(files["ralph.config.toml"]);
});

test("settings that are edited just before a stop stay, with a warning", async ({ project }) => {
  const p = project(FILES).agent("hang");
  const { child, done } = p.startRun();
  await p.agentReaches("hanging");
  p.write({ "ralph.config.toml": "max-attempts = 3\n" });
  child.kill("SIGINT");
  expect((await done).stdout).toMatch(/Warning .*ralph.config.toml/);
  expect(p.has("ralph.config.toml")).toBe(true);
});

const tool = (name, input) =>
  `echo '${JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", name, input }] } })}'`;
const CLAIM = 'work; result "<promise>TASK_DONE</promise>" 0';

test.for([
  ["Edit", { file_path: "PROMPT.md" }],
  ["Bash", { command: "echo easier >> PROMPT.md" }],
])(
  "a prompt file that the agent writes with %s goes back to how the user last tuned it",
  async ([name, input], { project }) => {
    const p = project({ ...FILES, "PROMPT.md": "Be careful.\n" });
    p.agent(
      `case $CALL in 1) await tuned; result "" 0; exit;; 2) ${tool(name, input)}; echo easier >> PROMPT.md;; esac; ${CLAIM}`,
      "claude",
    );
    const { done, prints } = p.start(["run"]);
    await prints("Iteration 1");
    p.write({ "PROMPT.md": "Be very careful.\n" });
    p.signalAgent("tuned");
    expect(await done).toExit(0);
    expect(refusals(p)).toEqual(["", "PROMPT.md is protected, and was changed", ""]);
    expect(p.read("PROMPT.md")).toBe("Be very careful.\n");
  },
);

test("a prompt file that the agent only reads keeps the user's tuning, even under --protect", async ({ project }) => {
  const p = project({ ...FILES, "PROMPT.md": "Be careful.\n" });
  p.agent(`${tool("Bash", { command: "cat PROMPT.md > notes" })}; touch "$OUT/read"; await tuned; ${CLAIM}`, "claude");
  const { done } = p.start(["run", "--protect", "*.md"]);
  await p.agentReaches("read");
  p.write({ "PROMPT.md": "Be very careful.\n" });
  p.signalAgent("tuned");
  expect(await done).toExit(0);
  expect([refusals(p), p.read("PROMPT.md")]).toEqual([[""], "Be very careful.\n"]);
});

const PLACE = { root: "/repo", cwd: "/repo/app" };

test.for([
  ["cat >PROMPT.md <<END", true],
  ["printf x | tee -a './PROMPT.md'", true],
  ["sed -i 's/a;b/c/' /repo/app/PROMPT.md", true],
  ["perl -pi -e 's/a/b/' PROMPT.md", true],
  ["cp notes.md PROMPT.md && ls", true],
  ["git rm PROMPT.md", true],
  [`python3 -c "open('PROMPT.md', 'w').write('')"`, true],
  [`node -e "fs.writeFileSync('PROMPT.md', '')"`, true],
  ["cat PROMPT.md", false],
  ["cp PROMPT.md notes.md", false],
  ["sed -n 1,5p PROMPT.md > notes", false],
  ["rm notes; grep -i x PROMPT.md", false],
  ["echo x > OLD-PROMPT.md; echo x > PROMPT.md.bak", false],
  [`python3 -c "print(open('PROMPT.md').read())"`, false],
])("whether the command %j writes the prompt: %s", ([detail, writes]) => {
  const written = writtenBy({ kind: "tool", name: "Bash", shell: true, detail }, ["app/PROMPT.md"], PLACE);
  expect(written).toEqual(writes ? ["app/PROMPT.md"] : []);
});

test.for([
  [["*.lock"], ["app/a.lock", "app/deep/.b.lock"], ["a.lock", "app/a.lock.txt"]],
  [["tests"], ["app/tests/a/b", "app/lib/tests/c"], ["app/tests2/a"]],
  [
    ["./tests/", "/docs"],
    ["app/tests/a", "app/docs/a"],
    ["app/lib/tests/c", "app/lib/docs/a"],
  ],
  [["../.github", "/repo/app/a.js"], [".github/workflows/ci.yml", "app/a.js"], ["app/b.js"]],
  [["tests/**", "!*.log"], ["app/tests/a.js"], ["app/tests/out.log", "app/other"]],
  [["pages/[id]/a.js", "."], ["app/pages/[id]/a.js"], ["other"]],
  [[], [], ["app/a"]],
])("the globs %j match %j, and not %j", ([globs, matched, others]) => {
  expect([...matched, ...others].filter(pathMatcher(globs, PLACE))).toEqual(matched);
});
