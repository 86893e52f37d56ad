import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stackTools } from "../../src/gates/stacks/detect.ts";
import { callAgent } from "../agents/support.js";
import { AGENTS, test } from "./agents.js";
import { bash, calls, say, use, write } from "./model-api.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const FILES = { "TASKS.md": taskList(1), "package.json": '{ "scripts": { "test": "echo passed" } }\n', "sub/file": "" };

/** Programs that no stack allows. */
function withTools(p) {
  for (const name of ["docker", "lint", "other"]) writeFileSync(join(p.bin, name), "#!/bin/sh\n", { mode: 0o755 });
  return p;
}

/** Has the agent try each command in one iteration, and gives those that did not succeed. */
async function refusedOf(commands, { p, withClaude, flags = [] }) {
  const replies = commands.map((command) => (typeof command === "string" ? bash(command) : command));
  const api = await withClaude(p, calls([...replies, write(join(p.dir, "work.txt"), "done\n"), TASK_DONE]));
  expect(await p.ralph("run", ...flags)).toExit(0);
  const { results } = api.requests.at(-1);
  expect(results).toHaveLength(commands.length + 1);
  return commands.filter((_, at) => results[at].failed);
}

test("the ways that models test and commit are allowed", async ({ project, withClaude }) => {
  const p = project(FILES);
  const commands = [
    "npm test 2>&1 | tail -20",
    'npm test > out.log 2>&1; echo "exit $?"',
    "CI=1 npm test",
    `git add -A && git commit -m "$(cat <<'EOF'\nOne (of three)\n\nWith "quotes" and \`code\`.\nEOF\n)"`,
    "git commit --allow-empty -F - <<'EOF'\nTwo\n\nWith a body.\nEOF",
    `cd ${p.dir} && git commit --allow-empty -m Three`,
    "git -C sub status",
    "cd sub && npm test",
  ];
  expect(await refusedOf(commands, { p, withClaude })).toEqual([]);
  expect(p.subjects().slice(1, 4)).toEqual(["One (of three)", "Two", "Three"]);
});

test("any check can be run as written, and allows nothing else", async ({ project, withClaude }) => {
  const p = withTools(project(FILES));
  const checks = [
    "lint a,b 'c, d' \"e f\"",
    "lint '(x) Bash y(' 'back\\slash'",
    "LEVEL=2 lint env",
    "CI=1 lint ci",
    "lint out > /dev/null 2>&1",
    "lint one && lint two || { echo 'it failed; see above'; exit 1; }",
    "if lint three; then lint four; fi",
    "lint piped | sh && lint after",
    "lint $(echo sub) other",
    "lint *.md",
  ];
  const parts = ["lint two --more", "lint out", "lint a,b 'c, d' \"e f\" 2>&1 | tail -5", "lint five"];
  const others = ["other", "lint", "lint a", "lint '(z)'", "lint env", "sh -c other", "lint README.md"];
  const flags = [...checks, "(cd sub && lint five)"].flatMap((check) => ["--check", check]);
  expect(await refusedOf([...checks, ...parts, ...others], { p, withClaude, flags })).toEqual(others);
});

test("--allow takes a program, a command or the CLI's own rules", async ({ project, withClaude }) => {
  const p = withTools(project(FILES));
  const flags = ["docker", "lint --fix", "Bash(other a:*),Bash(other b)"].flatMap((rule) => ["--allow", rule]);
  const allowed = ["docker build .", "lint --fix src", "other a 1", "other b"];
  const others = ["lint src", "other b 1"];
  expect(await refusedOf([...allowed, ...others], { p, withClaude, flags })).toEqual(others);
});

test("the user's own Claude Code settings still allow and deny", async ({ project, withClaude }) => {
  const p = withTools(project(FILES));
  const permissions = { allow: ["Bash(docker:*)"], deny: ["Bash(git tag:*)"] };
  p.write({ "../home/.claude/settings.json": JSON.stringify({ permissions }) });
  const denied = ["git tag v1", "git add -A && git tag v2", write(join(p.dir, ".claude/notes.md"), "")];
  expect(await refusedOf(["docker build .", ...denied], { p, withClaude })).toEqual(denied);
  // No `--allow` would help with these.
  expect(p.events().flatMap(({ reply }) => reply?.denied ?? [])).toEqual([]);
});

test.for([
  ["a program", () => bash("docker build ."), ["Bash(docker:*)"]],
  ["two of three", () => bash('npm test && docker run "a, b" | lint -'), ["Bash(docker:*)", "Bash(lint:*)"]],
  ["a variable", () => bash("PORT=1 npm test"), ["Bash(PORT=1 npm:*)"]],
  ["a wrapper", () => bash("time docker build ."), ["Bash(docker:*)"]],
  ["cd before git", () => bash("cd sub && git commit --allow-empty -m Empty"), ["Bash"]],
  ["a write outside", (p) => write(join(p.out, "new"), ""), ["Edit(/OUT/new)"]],
  ["a read outside", (p) => use("Read", { file_path: join(p.out, "old") }), ["Read(/OUT/old)"]],
])("the --allow that a denial names permits it: %s", async ([, attempt, rules], { project, withClaude }) => {
  const p = withTools(project(FILES));
  writeFileSync(join(p.out, "old"), "text\n");
  const finish = [write(join(p.dir, "work.txt"), "done\n"), TASK_DONE];
  const api = await withClaude(p, calls([attempt(p), say("I was denied.")], [attempt(p), ...finish]));
  expect(await p.ralph("run")).toExit(5);
  expect(p.events().flatMap(({ reply }) => reply?.denied ?? [])).toEqual(
    rules.map((rule) => rule.replace("OUT", p.out)),
  );

  const typed = p.events().at(-1).next;
  expect(await p.ralph(...p.sh(`printf '%s\\n' ${typed}`).split("\n").slice(1))).toExit(0);
  expect(api.requests.at(-1).results.map(({ failed }) => failed)).toEqual([false, false]);
});

test("--permissions full allows any command and any folder, also to root", async ({ project, withClaude }) => {
  const p = withTools(project(FILES));
  const commands = ["(cd sub && docker build $(other))", write(join(p.out, "new"), "")];
  expect(await refusedOf(commands, { p, withClaude, flags: ["--permissions", "full"] })).toEqual([]);
  expect(existsSync(join(p.out, "new"))).toBe(true);
});

/** Each line gives its number to a stack's tool, which notes it. */
const HABITS = [
  "cd sub && mvn N",
  './mvnw N "$PWD/pom.xml" $MAVEN_ARGS',
  'echo $PATH && mvn N 2>&1 | tail -5; echo "exit $?"',
  "./bin/rails N",
  "MIX_ENV=test mix N",
  "test -f none || mvn N",
];
const SHUT = ["other N $HOME", "cd sub && other N", "(other N)", "mvn $(other N)", "echo $PATH | other N"];

test.for(["claude", ...Object.keys(AGENTS)])(
  "%s may run a stack's tools in the usual ways, and no other program in those ways",
  { timeout: 400_000 },
  async (name, { project, withClaude, withAgent }) => {
    const p = project(FILES);
    const noting = `#!/bin/sh\necho "$1" >> '${p.dir}/ran'\n`;
    p.write({ mvnw: noting, "bin/rails": noting });
    for (const program of ["mvn", "mix", "other"]) writeFileSync(join(p.bin, program), noting, { mode: 0o755 });
    // Codex starts a login shell, which sets PATH anew.
    writeFileSync(join(p.home, ".profile"), `PATH='${p.env.PATH}'\n`);
    const cli = AGENTS[name];
    // Codex may run any command, inside its sandbox. Claude Code's shell stays in the folder that a command enters.
    const lines = [...HABITS, ...(name === "codex" ? [] : SHUT)];
    const replies = lines.flatMap((line, at) => {
      const numbered = line.replace(/\bN\b/, at);
      return cli ? cli.shell(numbered) : [bash(numbered), bash(`cd ${p.dir}`)];
    });
    const script = ({ turn }) => replies[turn] ?? say("Tried.");
    await (cli ? withAgent(p, cli, script) : withClaude(p, script));
    await callAgent(p, cli?.agent ?? name, { tools: stackTools(["maven", "ruby", "elixir"], []) });
    const ran = p.read("ran").split("\n");
    expect(lines.filter((_, at) => ran.includes(String(at)))).toEqual(HABITS);
  },
);

test("variables and groups open nothing else to Claude Code", async ({ project, withClaude }) => {
  const p = project(FILES);
  p.write({ "../home/.claude/settings.json": JSON.stringify({ permissions: { deny: ["Bash(npm run deploy:*)"] } }) });
  const allowed = ["(cd sub && npm test) 2>&1 | tail -5", 'npm test -- "$FILE" $MORE'];
  const denied = [
    "(npm run deploy --if-present)",
    "npm run deploy --if-present $MORE",
    "echo $PATH > .npmrc",
    "echo text > $OUT/new",
    "(cd .. && npm --version)",
    "echo $ANTHROPIC_API_KEY",
  ];
  expect(await refusedOf([...allowed, ...denied], { p, withClaude })).toEqual(denied);
});
