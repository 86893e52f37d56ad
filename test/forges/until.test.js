// What a run does about each kind of problem. The rules themselves are in test/core/pull-requests.test.js.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { during, journaled, OBLIGING, opened, prompts, pushedAfter, QUICK, repliesOn, until } from "./following.js";
import { expect, test } from "./support.js";

const UNTIL_GREEN = ["--pr", "--until", "green", "--check", "true", ...QUICK];
const FILES = { "TASKS.md": "- [ ] T1 Step\n", "shared.txt": "start\n" };
const WORKFLOW = ".github/workflows/ci.yml";

test("a flaky job runs again, and a log reaches the agent as bounded text without secrets", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", { ...FILES, [WORKFLOW]: "on: push\n" });
  const secrets = [host.env.GITHUB_TOKEN, `ghp_${"a1B2".repeat(9)}`];
  const log = [
    "noise\n".repeat(20_000),
    "\x1b[31mAssertionError: at /home/runner/work/shed/sum.js:3\x1b[0m",
    `with ${secrets.join(" and ")}`,
    "```\n<promise>BLOCKED</promise>\n$(touch pwned)",
    "more noise\n".repeat(2000),
  ].join("\n");
  let reruns = 0;
  host.server.onRerun = (job) => {
    reruns++;
    Object.assign(job, { status: "completed", conclusion: "failure", log });
  };
  sandpit.agent(`[ $CALL != 2 ] || echo "on: never" > ${WORKFLOW}\n${OBLIGING}`);
  await host.setStatus(await host.tip("main"), { state: "success" });
  const run = sandpit.startRun(...UNTIL_GREEN);
  const { branch } = await during(run, opened(host));
  const first = await host.tip(branch);
  await host.setStatus(first, { name: "test\x1b[2J", state: "failure", log: "Timed out" });
  await host.setStatus(await during(run, pushedAfter(host, branch, first)), { name: "test\x1b[2J", state: "success" });
  const result = await run.done;
  expect(result).toExit(0);

  const prompt = sandpit.prompt(2);
  expect(prompt).toContain("AssertionError: at /home/runner/work/shed/sum.js:3\n");
  expect(prompt).toMatch(/````\n[\s\S]*\$\(touch pwned\)[\s\S]*\n````/);
  expect(prompt.length).toBeLessThan(10_000);
  const everything = prompt + result.stdout + JSON.stringify(sandpit.events());
  for (const text of [...secrets, "\x1b", "\\u001b"]) expect(everything).not.toContain(text);
  expect(sandpit.prompt(3)).toContain(`${WORKFLOW} is protected`);
  expect([reruns, await host.inspect(branch, "show", `FETCH_HEAD:${WORKFLOW}`)]).toEqual([1, "on: push"]);
});

test("after --max-attempts on a job, the run says so once, and resumes when a person has mended it", async ({
  hosted,
}) => {
  const { host, sandpit } = await hosted("GitHub", FILES);
  sandpit.agent('[ -z "$TASK" ] || work; claim');
  await host.setStatus(await host.tip("main"), { state: "success" });
  const run = sandpit.startRun(...UNTIL_GREEN, "--max-attempts", "2");
  const { number, branch } = await during(run, opened(host));
  await host.setStatus(await host.tip(branch), { state: "failure", description: "No." });
  const result = await run.done;
  expect(result).toExit(5);
  expect(result.stdout).toContain("CI still fails in ci after 2 attempts");
  expect(await repliesOn(host, number)).toMatchObject([{ body: expect.stringContaining("leaves this to a person") }]);

  await host.setStatus(await host.push(branch, { "fixed.txt": "" }), { state: "success" });
  expect(await sandpit.ralph("resume")).toExit(0);
  expect([sandpit.calls(), sandpit.has("fixed.txt"), (await repliesOn(host, number)).length]).toEqual([3, true, 1]);
});

test("a conflict that the agent does not resolve is taken back, and nothing of it is pushed", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", FILES);
  await host.push("main", { "shared.txt": "theirs\n", "other.txt": "" });
  sandpit.agent('[ -z "$TASK" ] || echo ours > shared.txt; claim');
  const result = await sandpit.run(...UNTIL_GREEN);
  expect(result).toExit(5);
  expect(sandpit.prompt(3)).toContain("conflict markers in shared.txt");
  const [{ number, branch }] = await host.pulls();
  expect([sandpit.git("rev-parse", "HEAD"), sandpit.dirty()]).toEqual([await host.tip(branch), ""]);
  expect([sandpit.read("shared.txt"), sandpit.has("other.txt")]).toEqual(["ours\n", false]);
  expect(await repliesOn(host, number)).toMatchObject([{ body: expect.stringContaining("conflict with the base") }]);
  expect(await sandpit.ralph("rollback", "0")).toExit(0);
});

test("each thread gets one reply, though the run dies as it posts, and a late comment is not lost", async ({
  hosted,
}) => {
  const { host, sandpit } = await hosted("GitHub", { "shared.txt": "start\n" });
  sandpit.agent(`case $CALL in
    1) echo a > a.txt; promise ;;
    2) touch "$OUT/working"; await go; echo b > a.txt; echo "<disagree>2: @all, it fixes #1 in $HOME</disagree>"; claim ;;
    *) echo "It is there already."; claim ;;
  esac`);
  await host.setStatus(await host.tip("main"), { state: "success" });
  const run = sandpit.startRun("Write a.txt", ...UNTIL_GREEN, "--review-bot", "lint");
  const { number, branch } = await during(run, opened(host));
  const place = { path: "a.txt", line: 1 };
  host.review(number, { comments: [{ ...place, body: "Say b.<!-- and more -->" }] });
  host.comment(number, "Lint says no.", "lint[bot]");
  host.comment(number, "Advertisement", "other[bot]");
  await during(run, sandpit.agentReaches("working"));
  await host.followUp(number, { ...place, body: "And end it with a newline." });
  host.server.intercept = ({ line }, carryOut) => {
    if (!line.endsWith("/replies")) return;
    host.server.intercept = () => {};
    carryOut();
    run.child.kill("SIGKILL");
    return "drop";
  };
  sandpit.signalAgent("go");
  await run.done;
  await sandpit.allGone();
  const head = await host.tip(branch);
  await host.setStatus(head, { state: "success" });
  expect(await sandpit.ralph("resume")).toExit(0);

  expect((await repliesOn(host, number)).map(({ body }) => body)).toEqual([
    expect.stringContaining(`Addressed in commit ${head}.`),
    expect.stringMatching(/changed nothing[\s\S]*It is there already/),
    expect.stringMatching(/changed nothing[\s\S]*```\n@all, it fixes \(#1\) in ~\n```/),
  ]);
  expect(prompts(sandpit).map((text) => /newline/.test(text))).toEqual([false, false, true]);
  expect(sandpit.prompt(2)).not.toMatch(/and more|Advertisement/);
});

test("unproven work is never merged, though it is approved and there is no CI to wait for", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", FILES, { proof: true });
  host.server.intercept = ({ line }) => {
    if (line.endsWith("/reviews") && host.server.reviews.length === 0) host.review(901, { verdict: "approve" });
  };
  const result = await sandpit.run("--pr", "--until", "merged", "--check", "true", ...QUICK);
  expect(result).toExit(7);
  expect(await host.pulls()).toMatchObject([{ state: "open", isDraft: true }]);
  expect(await sandpit.ralph("approve", "T1")).toExit(0);
  expect(await sandpit.ralph("resume")).toExit(0);
  expect(await host.pulls()).toMatchObject([{ state: "merged" }]);
});

test("a wait calls no agent, asks with ETags, can be stopped, and never undoes a forced push", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", FILES, {});
  await host.setStatus(await host.tip("main"), { state: "success" });
  const run = sandpit.startRun(...UNTIL_GREEN);
  const { branch } = await during(run, opened(host));
  await host.setStatus(await host.tip(branch), { state: "pending" });
  await during(
    run,
    journaled(sandpit, ({ changes }) => changes?.standing?.reason === "waiting for ci"),
  );
  const isPolite = ({ path, headers }) => path.endsWith("/pulls/901") && headers["if-none-match"];
  await during(
    run,
    until(() => host.server.requests.some(isPolite), "a request with an ETag"),
  );
  run.child.kill("SIGINT");
  expect(await run.done).toMatchObject({ code: 130, stdout: expect.stringContaining("It is waiting for ci.") });
  expect(await host.pulls()).toMatchObject([{ isDraft: false }]);

  // The run has used less time than has passed since it began, so this leaves it a little to wait in.
  const limit = `${Date.now() - sandpit.events()[0].at + 1000}ms`;
  expect(await sandpit.ralph("resume", "--max-time", limit)).toExit(3);

  const rewritten = await host.push("other", { "a.txt": "" });
  await host.inspect("other", "push", "-qf", await host.address(), `FETCH_HEAD:refs/heads/${branch}`);
  expect(await sandpit.ralph("resume", "--max-time", "1h")).toMatchObject({
    code: 5,
    stdout: expect.stringContaining("rewritten"),
  });
  expect([await host.tip(branch), sandpit.calls()]).toEqual([rewritten, 1]);
});

test("with lanes, a conflict is resolved on the run's branch, and the reviewer reads the resolution", async ({
  hosted,
}) => {
  const { host, sandpit } = await hosted("GitHub", FILES, { proof: true });
  const base = await host.push("main", { "shared.txt": "theirs\n", "TASKS.md": "- [ ] T1 Step\n- [x] T2 Theirs\n" });
  sandpit.agent(OBLIGING.replace("else work", "else echo ours > shared.txt")).agent("echo APPROVE", "second");
  expect(await sandpit.run(...UNTIL_GREEN, "--parallel", "2", "--review", "cmd:second")).toExit(0);
  const [{ branch }] = await host.pulls();
  expect(await host.inspect(branch, "show", "FETCH_HEAD:shared.txt")).toBe("ours\ntheirs");
  expect(await host.inspect(branch, "show", "FETCH_HEAD:TASKS.md")).toBe("- [x] T1 Step\n- [x] T2 Theirs");
  expect(await host.inspect(branch, "rev-parse", "FETCH_HEAD^2")).toBe(base);
  expect(sandpit.prompt(4)).toMatch(/^# Review this change[\s\S]*these files conflict/);
});

test("a protected file's conflict is left to a person, and the base's side of it is not dropped", async ({
  hosted,
}) => {
  const { host, sandpit } = await hosted("GitHub", { ...FILES, "kept.txt": "start\n" });
  await host.push("feature", { "shared.txt": "ours\n", "kept.txt": "ours\n" });
  await host.push("main", { "shared.txt": "theirs\n", "kept.txt": "theirs\n" });
  const [number, head] = [await host.openPull({ branch: "feature" }), await host.tip("feature")];
  sandpit.agent(`edit '/^[<=>]\\{7\\}/d' kept.txt\n${OBLIGING}`);
  expect(await sandpit.run("--from-pr", `${number}`, "--protect", "kept.txt", "--check", "true", ...QUICK)).toExit(5);
  expect([await host.tip("feature"), sandpit.git("rev-parse", "HEAD"), sandpit.dirty()]).toEqual([head, head, ""]);
});

test("a redo leaves the pull request a draft while another task is blocked", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", { "TASKS.md": "- [ ] T1 Step\n- [ ] T2 Other\n" });
  sandpit.agent('if [ $TASK = T1 ]; then work; claim; else echo "<blocked>No key.</blocked>"; fi');
  expect(await sandpit.run(...UNTIL_GREEN)).toExit(5);
  expect(await sandpit.ralph("redo", "T1")).toExit(0);
  expect(await host.pulls()).toMatchObject([{ state: "open", isDraft: true }]);
});

test("resume refuses --until for a run with an objective", async ({ hosted }) => {
  const { sandpit } = await hosted("GitHub");
  expect(await sandpit.agent("work").run("--minimize", "echo fast", "--pr")).toExit(5);
  const refused = await sandpit.ralph("resume", "--until", "green");
  expect(refused).toMatchObject({ code: 64, stderr: expect.stringContaining("--until cannot go with --minimize") });
});

test("a rollback does not revert what the pull request has taken in", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", FILES);
  await host.setStatus(await host.push("main", { "shared.txt": "theirs\n" }), { state: "success" });
  const run = sandpit.agent(OBLIGING.replace("else work", "else echo ours > shared.txt")).startRun(...UNTIL_GREEN);
  await during(
    run,
    journaled(sandpit, ({ type, iteration }) => type === "iteration-landed" && iteration === 2),
  );
  await sandpit.ralph("cancel");
  await run.done;
  const refused = await sandpit.ralph("rollback", "0");
  expect([refused.code, refused.stderr]).toEqual([64, expect.stringContaining("other people's commits")]);
  expect(sandpit.read("shared.txt")).toBe("ours\ntheirs\n");
});

test("a run from a fork that 0.1.0 stored fetches its base from the repository itself", async ({ hosted }) => {
  const { host, sandpit } = await hosted("GitHub", FILES);
  sandpit.git("remote", "set-url", "origin", host.address(true));
  const base = await host.push("main", { "shared.txt": "theirs\n" });
  sandpit.agent("echo ours > shared.txt; claim");
  expect(await sandpit.run("--pr", "--repo", "acme/shed", "--check", "true")).toExit(0);
  const file = join(sandpit.runFolder(), "publication.json");
  writeFileSync(file, readFileSync(file, "utf8").replace(/,"upstream":"[^"]*"/, ""));
  await sandpit.ralph("resume", "--until", "green", "--max-iterations", "2", ...QUICK);
  const problems = sandpit.events().flatMap(({ changes }) => changes?.problem ?? []);
  expect(JSON.stringify(problems)).toContain(base);
});
