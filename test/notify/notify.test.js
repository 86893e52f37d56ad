import { statSync } from "node:fs";
import { join } from "node:path";
import { Session } from "../plugin/support.js";
import { expect, HOSTILE, journalText, noted, notifySend, SECRET, taskList, test, until } from "./support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const notices = (p) => p.events().flatMap(({ type, text }) => (type === "notice" ? text : []));

test("a question, a block, a gate and the end are each told once, across a resume", async ({ project, webhook }) => {
  const hook = await webhook();
  const p = project({ "TASKS.md": `${taskList(3)}  - gate: human\n` }).agent(`case $CALL in
    1) echo "<question>Which one? I have $MY_API_KEY</question>";;
    2) echo 'No database. <promise>BLOCKED</promise>';;
    *) work; claim;; esac`);
  p.env.MY_API_KEY = "a-key-of-some-length";
  expect(await p.run("--notify", hook.address, "--pass-env", "MY_API_KEY")).toExit(5);
  expect(hook.types().toSorted()).toEqual(["gate", "question", "run-ended", "task-blocked"]);
  const told = Object.fromEntries(hook.news().map((each) => [each.type, each]));
  expect(told.question).toMatchObject({
    project: "project",
    title: "Ralph in project: A question",
    text: "The agent asks, about T1 Step 1: Which one? I have [MY_API_KEY]",
    next: 'ralph answer "YOUR ANSWER"',
    task: { id: "T1" },
  });
  expect(told.gate.next).toBe("ralph approve");
  expect(told["task-blocked"].text).toContain("No database.");
  expect(told["run-ended"]).toMatchObject({ outcome: "blocked", verified: false });

  await p.ralph("answer", "That one");
  expect(await p.ralph("resume", "--approve", "first")).toExit(5);
  expect(hook.types().slice(4).toSorted()).toEqual(["approval", "run-ended"]);
});

test("a hostile title stays text for every target and every hook", async ({ project, webhook }) => {
  const [json, slack, discord, ntfy] = await Promise.all([webhook(), webhook(), webhook(), webhook()]);
  const p = project({ "prd.json": JSON.stringify({ userStories: [{ id: "T1", title: HOSTILE, passes: false }] }) });
  p.agent("echo '<promise>BLOCKED</promise>'");
  const desktop = notifySend(p);
  const targets = [
    ...[json.address, `slack:${slack.address}`, `discord:${discord.address}`],
    ...[`ntfy:${ntfy.address.replace("//", "//me:p%40ss@")}?priority=4`, "desktop", 'cmd:cat >> "$OUT/told"'],
  ];
  const hooks = ["--before-iteration", 'cat >> "$OUT/hooks"', "--after-iteration", 'cat >> "$OUT/hooks"'];
  expect(await p.run(...hooks, ...targets.flatMap((target) => ["--notify", target]))).toExit(5);
  expect(p.has("pwned")).toBe(false);

  const blocked = (list) => list.find((each) => JSON.stringify(each).includes("everyone"));
  for (const { task } of [blocked(json.news()), blocked(noted(p, "told")), ...noted(p, "hooks")])
    expect(task).toEqual({ id: "T1", title: HOSTILE });

  const { text } = blocked(slack.news());
  expect(text).toContain("&lt;!channel&gt;");
  const { content, allowed_mentions } = blocked(discord.news());
  expect(allowed_mentions).toEqual({ parse: [] });
  for (const message of [text, content]) expect(message.split("```")).toEqual(["", expect.any(String), ""]);

  const { url, headers, body } = blocked(ntfy.requests);
  expect(Object.fromEntries(url.searchParams)).toEqual({ priority: "4", title: "Ralph in project: A task is blocked" });
  expect(headers.authorization).toBe(`Basic ${btoa("me:p@ss")}`);
  expect(body.replaceAll("\u200b", "")).toContain(HOSTILE);

  const [option, dashes, title, notice] = blocked(desktop());
  expect([option, dashes, title]).toEqual(["--app-name=Ralph", "--", "Ralph in project: A task is blocked"]);
  expect(notice).toContain(String.raw`&lt;b&gt;&amp;amp;&lt;/b&gt; \\074`);
  for (const message of [text, content, body, notice]) expect(message).not.toMatch(/@everyone|:\/\/|evil\.test/);
});

test("each target that fails is told of once, and the run succeeds", async ({ project, webhook }) => {
  const [elsewhere, closed] = await Promise.all([webhook(), webhook()]);
  const broken = await webhook((response) => response.writeHead(500).end(SECRET));
  const moved = await webhook((response) => response.writeHead(307, { location: elsewhere.address }).end());
  closed.close();
  const p = project({ "TASKS.md": `${taskList(1)}  - gate: human\n` }).agent("work; claim");
  const targets = [broken.address, `slack:${moved.address}`, `ntfy:${closed.address}`, "desktop", "cmd:exit 3"];
  const run = p.startRun("--wait-for-human", ...targets.flatMap((target) => ["--notify", target]));
  await run.prints("Waiting for a person");
  await p.ralph("approve");
  const result = await run.done;
  expect(result).toExit(0);
  expect(broken.types()).toEqual(["gate", "run-ended"]);
  expect(elsewhere.requests).toEqual([]);
  expect(notices(p).toSorted()).toEqual([
    "Could not notify Slack: it answered 307, a redirect, which is not followed.",
    expect.stringContaining("Could not notify a command: it failed with exit 3; its output is in "),
    "Could not notify a webhook: it answered 500.",
    "Could not notify ntfy: it failed with ECONNREFUSED.",
    "Could not notify the desktop: notify-send is not installed.",
  ]);
  expect(result.stdout + result.stderr).not.toMatch(/s3cr3t|127\.0\.0\.1/);
});

test("no address is printed, journalled, listed among the processes or inherited", async ({ project, webhook }) => {
  const hook = await webhook();
  const p = project(ONE_TASK).agent('env > "$OUT/env"; /bin/ps axww > "$OUT/ps"; work; claim');
  p.env.MY_HOOK = `${hook.address}/from-env\n`;
  const flags = [`--notify=${hook.address}`, "--notify", "env:MY_HOOK", "--notify", `cmd:: ${hook.address}`];
  const results = await Promise.all([p.run("--dry-run", ...flags), p.run("--dry-run", "--json", ...flags)]);
  expect(results[0].stdout).toMatch(/Notifies +a webhook, a webhook at \$MY_HOOK, a command/);
  results.push(await p.run("--json", ...flags));
  for (const result of results) expect(result).toExit(0);
  expect(hook.requests.map(({ url }) => url.pathname).toSorted()).toEqual([`/${SECRET}`, `/${SECRET}/from-env`]);
  for (const text of [JSON.stringify(results), journalText(p), p.noted("env"), p.noted("ps")])
    expect(text).not.toContain(hook.address);
  expect(statSync(join(p.runFolder(), "notify-secrets.json")).mode & 0o777).toBe(0o600);
});

test.for([
  [["--notify", `htps://example.test/${SECRET}`], "", "Give desktop, cmd:COMMAND"],
  [["--notify", `example.test/${SECRET}`], "", "may be a secret"],
  [["--notify", `teams:https://example.test/${SECRET}`], "", "slack:, discord: or ntfy:"],
  [[`--notfy=https://example.test/${SECRET}`], "", "unknown option"],
  [["--approve", `https://example.test/${SECRET}`], "", "--approve cannot be"],
  [["--notify", "env:UNSET"], "", "UNSET, which notify names, is not set"],
  [["--notify", "env:MISTYPED"], "", "does not hold an address"],
  [[], `notify = https://example.test/${SECRET}`, "line 1"],
  [[], `notify = [\n  "example.test/${SECRET}\n]`, "line 2"],
  [[], `notify = { url = "https://example.test/${SECRET}" }`, "notify in ralph.config.toml cannot be"],
  [[], `"https://example.test/${SECRET}" = true`, "unknown key"],
])("the refusal of %j %j does not repeat the address", async ([flags, config, cause], { project }) => {
  const p = project({ ...ONE_TASK, "ralph.config.toml": config });
  p.env.MISTYPED = `example.test/${SECRET}`;
  const result = await p.run("--dry-run", ...flags);
  expect(result).toExit(64);
  expect(result.stderr).toContain(cause);
  expect(result.stdout + result.stderr).not.toContain(SECRET);
});

test("resume keeps a target whose variable it lacks, replaces it, or takes it back", async ({ project, webhook }) => {
  const [first, second] = await Promise.all([webhook(), webhook()]);
  const p = project({ "TASKS.md": taskList(4), "ralph.config.toml": 'notify = "env:MY_HOOK"' }).agent("work; claim");
  const env = { MY_HOOK: first.address };
  expect(await p.start(["run", "--agent-cmd", "agent", "--max-iterations", "1"], { env }).done).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "3", "--notify", second.address)).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "4", "--notify", "none")).toExit(0);
  expect([first, second].map((hook) => hook.news().map(({ next }) => next))).toEqual([
    ["ralph resume --max-iterations 2", "ralph resume --max-iterations 4"],
    ["ralph resume --max-iterations 6"],
  ]);
  expect(journalText(p)).not.toContain(SECRET);
});

test("a live run takes a target from another terminal, and tells it of a long wait", async ({ project, webhook }) => {
  const hook = await webhook();
  const resetsAt = Math.ceil(Date.now() / 1000) + 7200;
  const limit = [
    { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt } },
    { type: "assistant", error: "rate_limit", message: { content: [] } },
    { type: "result", subtype: "success", is_error: true, api_error_status: 429, result: "You have hit your limit" },
  ];
  const p = project(ONE_TASK).agent(limit.map((event) => `echo '${JSON.stringify(event)}'`).join("\n"), "claude");
  const run = p.start(["run", "--agent", "claude"]);
  await run.prints("Waiting for the usage limit");
  expect(await p.start(["resume", "--notify", "env:MY_HOOK"], { env: { MY_HOOK: hook.address } }).done).toExit(0);
  await hook.hears("long-wait");
  await p.ralph("cancel");
  expect(await run.done).toExit(130);
  await until(() => hook.requests.length > 1, "the end");
  expect(hook.types()).toEqual(["long-wait", "run-ended"]);
  expect(hook.news()[0].until).toBeGreaterThanOrEqual(resetsAt * 1000);
});

test("inside Claude Code, targets and hooks work, and a typed address is refused", async ({ project, webhook }) => {
  const hook = await webhook();
  const p = project(ONE_TASK);
  const claude = new Session(p, { MY_HOOK: hook.address });
  const refused = await claude.type(`/ralph-loop --notify ${hook.address}`);
  expect([refused.prompt, refused.told]).toEqual([null, expect.stringContaining("--notify env:VARIABLE")]);

  const hooks = ["before-iteration", "after-iteration", "after-run"];
  await claude.type(
    `/ralph-loop --notify env:MY_HOOK ${hooks.map((name) => `--${name} 'cat >> $OUT/hooks'`).join(" ")}`,
  );
  p.write({ one: "1" });
  await claude.stop("<promise>TASK_DONE</promise>");
  expect(hook.news()).toMatchObject([{ outcome: "complete" }]);
  expect(noted(p, "hooks").map(({ type }) => type)).toEqual(hooks);
});

test("a title that names an issue is told as it was written", async ({ project, webhook }) => {
  const hook = await webhook();
  const title = "fix #12 [skip ci]";
  const p = project({ "TASKS.md": `- [ ] T1 ${title}\n  - gate: human\n` }).agent("true");
  expect(await p.run("--notify", hook.address)).toExit(5);
  const gate = hook.news().find(({ type }) => type === "gate");
  expect(gate).toMatchObject({ task: { title }, text: expect.stringContaining(title) });
});
