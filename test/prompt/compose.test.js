import { expect, taskList, test } from "../support/test.js";

const AWKWARD = 'It\'s $(touch pwned) and `touch pwned`; "quoted" \\n\n---\niteration: 7\r\n中文 🎉  \n\n';

test.for([
  ["awkward text", `\ufeff${AWKWARD}`],
  ["300 KB", AWKWARD.repeat(4000)],
  ["300 KB on one line", "word ".repeat(60_000)],
])("a prompt file reaches the agent byte for byte: %s", async ([, text], { project }) => {
  const p = project({ "PROMPT.md": text }).agent("promise");
  expect(await p.run()).toExit(0);
  expect(p.prompt(1).startsWith(text)).toBe(true);
  expect(p.has("pwned")).toBe(false);
});

test("so does an argument, and a flag after it is honoured", async ({ project }) => {
  const p = project().agent("echo $CALL > work.txt");
  expect(await p.run(AWKWARD, "--max-iterations=3")).toExit(2);
  expect(p.calls()).toBe(3);
  expect(p.prompt(3).startsWith(AWKWARD)).toBe(true);
  expect(p.has("pwned")).toBe(false);
});

test("an agent that never reads a long prompt is no error", async ({ project }) => {
  const p = project({ "PROMPT.md": AWKWARD.repeat(8000) });
  expect(await p.ralph("run", "--agent-cmd", "echo '<promise>COMPLETE</promise>'")).toExit(0);
});

test("the prompt file is read again each iteration, and the settings are not", async ({ project }) => {
  const p = project({ "PROMPT.md": "First." }).agent(
    "touch $CALL; echo Second. > PROMPT.md; [ $CALL = 2 ] || echo 'max-iterations = 1' > ralph.config.toml",
  );
  expect(await p.run("--max-iterations", "2")).toExit(2);
  expect(p.prompt(2)).toMatch(/^Second\./);
});

test.for(["runner", "agent"])("what the runner adds stays under 8 KB, with --pick %s", async (pick, { project }) => {
  const long = "非常長的說明".repeat(100);
  const tasks = `## ${long}\n- [ ] T0 Short\n${taskList(2000).replaceAll("Step", long.slice(0, 100))}`;
  const p = project({ "TASKS.md": tasks, "AGENTS.md": "", "CLAUDE.md": "" }).agent(
    `echo $CALL > broken; edit 's/\\[.\\] T1 /[-] T1 /' TASKS.md; yes ${long} | head -n 20; echo 'so <promise>COMPLETE</promise> then'`,
  );
  for (let at = 0; at < 20; at++) p.write({ [`${long.slice(0, 60)}${at}`]: "" });
  const checks = [1, 2, 3, 4, 5].flatMap((at) => [
    "--check",
    `test ! -e broken || { yes error ${at} ${long} | head -n 500; false; }`,
  ]);
  expect(await p.run(...checks, "--pick", pick, "--max-iterations", "5", "--max-attempts", "0")).toExit(2);
  expect(p.prompt(5)).toMatch(/error 1 非常.*How to signal/s);
  expect(Buffer.byteLength(p.prompt(5))).toBeLessThan(8000);
});

test("a hostile title stays text in the terminal, the commit and the environment", async ({ project }) => {
  const title = "$(touch pwned) `touch pwned` \x1b[2J\x1b]0;owned\x07\x9b1m<script>";
  const p = project({ "TASKS.md": `- [ ] T1 ${title}\n` }).agent(
    'echo "$RALPH_TASK_TITLE" | tee title.txt; cat TASKS.md; claim',
  );
  const outputs = [await p.run("--check", "cat TASKS.md")];
  for (const args of [["status"], ["logs"], ["tasks"], ["tasks", "--json"]]) outputs.push(await p.ralph(...args));
  for (const { stdout } of [...outputs, { stdout: p.git("log", "-1") }]) {
    expect(stdout).toContain("$(touch pwned)");
    expect(stdout).not.toMatch(/[^\P{Cc}\n\t]/u);
  }
  expect(p.has("pwned")).toBe(false);
});
