import { readFileSync, writeFileSync } from "node:fs";
import { describe } from "vitest";
import { Server } from "./server.js";
import { DILIGENT, DOWN, expect, test, until } from "./support.js";

describe.for(["GitHub", "Linear"])("%s", (name) => {
  test("250 issues over several pages, through a rate limit", async ({ tracked }) => {
    const seeds = Array.from({ length: 250 }, (_, at) => ({ title: `Step ${at + 1}`, body: null }));
    Object.assign(seeds[240], { labels: ["P1"], priority: 1 });
    const { server, sandpit, run, worked, commentCounts } = await tracked(name, seeds);
    if (name === "GitHub") server.add({ title: "A pull request", isPull: true, labels: ["P0"] });
    let lists = 0;
    let limitEndsAt = 0;
    const early = [];
    server.intercept = (request) => {
      if (Date.now() < limitEndsAt) early.push(request.line);
      if (!server.isList(request) || ![2, 8].includes(++lists)) return;
      limitEndsAt = Date.now() + 1900;
      return server.limit(2);
    };
    const result = await run("--max-iterations", "2");
    expect(result).toExit(2);
    expect(result.stdout).toContain(`${name}'s rate limit is reached`);
    expect(early).toEqual([]);
    expect(worked()).toEqual([241, 1]);
    expect((await sandpit.status()).tasks).toEqual({ done: 2, open: 248, blocked: 0 });
    expect(commentCounts().filter(Boolean)).toEqual([1, 1]);
  });

  test.for(["resume", "run"])(
    "an outage between commit and close is made up for by `ralph %s`",
    async (command, { tracked }) => {
      const { server, sandpit, run, worked, commentCounts } = await tracked(name, ["Sand", "Paint"]);
      let down = false;
      server.intercept = (request) => {
        down ||= server.isClose(request);
        return down && DOWN;
      };
      const first = await run();
      expect(first).toExit(0);
      expect(first.stdout).toContain(`Not yet sent to ${name}: the updates of ${server.id(1)}, ${server.id(2)}.`);
      expect([server.stages(), commentCounts()]).toEqual([
        ["started", "open"],
        [1, 0],
      ]);

      server.intercept = () => {};
      const second = await (command === "run" ? run() : sandpit.ralph("resume"));
      expect(second).toExit(0);
      expect(second.stdout).not.toContain("Not yet sent");
      expect([worked(), server.stages(), commentCounts()]).toEqual([
        [1, 2],
        ["closed", "closed"],
        [1, 1],
      ]);
    },
  );

  test("a comment whose answer is lost is not posted again", async ({ tracked }) => {
    const { server, run, commentCounts } = await tracked(name, [{ title: "Sand", comments: Array(120).fill("+1") }]);
    server.intercept = (request, carryOut) => server.isComment(request) && carryOut() && "drop";
    expect(await run()).toExit(0);
    expect([server.stages(), commentCounts()]).toEqual([["closed"], [121]]);
  });

  test("a crash just after the comment repeats nothing", async ({ tracked }) => {
    const { server, run, start, worked, commentCounts } = await tracked(name, ["Sand", "Paint"]);
    const { child, done } = start();
    server.intercept = (request, carryOut) =>
      server.isComment(request) && carryOut() && child.kill("SIGKILL") && "drop";
    expect((await done).signal).toBe("SIGKILL");
    server.intercept = () => {};
    expect(await run()).toExit(0);
    expect([worked(), server.stages(), commentCounts()]).toEqual([
      [1, 2],
      ["closed", "closed"],
      [1, 1],
    ]);
  });

  test("a list that lags behind a close does not have the issue done twice", async ({ tracked }) => {
    const { server, run, worked } = await tracked(name, ["Sand"]);
    let first;
    server.intercept = (request, carryOut) => {
      if (server.isList(request)) first ??= carryOut();
      return server.isList(request) && first;
    };
    expect(await run()).toExit(0);
    expect(worked()).toEqual([1]);
  });

  test("an issue that is deleted meanwhile holds nothing up", async ({ tracked }) => {
    const { server, sandpit, start } = await tracked(name, ["Sand"]);
    sandpit.agent(`touch "$OUT/working"; await go; ${DILIGENT}`);
    const { done } = start();
    await sandpit.agentReaches("working");
    server.issues[0].state = "deleted";
    sandpit.signalAgent("go");
    const result = await done;
    expect(result).toExit(0);
    expect(result.stdout).toContain(`${server.id(1)} was deleted`);
    expect(result.stdout).not.toContain("Not yet sent");
  });

  test("a start is refused with a wrong token, none, a long limit or another server", async ({ tracked }) => {
    const { server, sandpit, run } = await tracked(name, ["Sand"]);
    const variable = name === "Linear" ? "LINEAR_API_KEY" : "GITHUB_TOKEN";
    for (const token of ["a-wrong-secret", "two-secret\nlines", ""]) {
      const result = await sandpit.start(["run", "--agent-cmd", "agent", ...server.source], {
        env: { [variable]: token },
      }).done;
      expect(result).toExit(64);
      expect(result.stderr).toContain(variable);
      expect(result.stderr).not.toContain("secret");
    }
    server.intercept = () => server.limit(3600);
    expect(await run()).toMatchObject({ code: 64, stderr: expect.stringMatching(/resets in (1h|59m)/) });
    server.intercept = () => ({ body: "<html>Sign in</html>" });
    expect(await run()).toMatchObject({ code: 64, stderr: expect.stringContaining("does not answer as") });
    expect(sandpit.calls()).toBe(0);
  });
});

test("a crash between landing and noting it does not have the issue done twice", async ({ tracked }) => {
  const { server, sandpit, run, start, worked, commentCounts } = await tracked("GitHub", ["Sand"]);
  sandpit.agent(`cp "$RALPH_HOME"/projects/*/outbox-*.json "$OUT/"; ${DILIGENT}`);
  const { child, done } = start();
  server.intercept = (request) => server.isComment(request) && child.kill("SIGKILL") && "drop";
  await done;
  server.intercept = () => {};
  sandpit.sh('cp "$OUT"/outbox-*.json "$RALPH_HOME"/projects/*/');
  const journal = readFileSync(sandpit.journalFile(), "utf8");
  writeFileSync(sandpit.journalFile(), /^[\s\S]*"iteration-landed".*\n/.exec(journal)[0]);
  expect(await run()).toExit(0);
  expect([worked(), server.stages(), commentCounts()]).toEqual([[1], ["closed"], [1]]);
});

test("`ralph cancel` takes back the mark that a killed run left", async ({ tracked }) => {
  const { server, sandpit, start } = await tracked("GitHub", ["Sand"]);
  sandpit.agent("hang");
  const { child, done } = start();
  await sandpit.agentReaches("hanging");
  child.kill("SIGKILL");
  await done;
  await sandpit.allGone();
  expect(await sandpit.ralph("cancel")).toExit(0);
  expect(server.stages()).toEqual(["open"]);
});

test.for([
  ["a rate limit", (server) => server.limit(89)],
  ["an answer that never comes", () => "hang"],
])("a stop ends the wait for %s, and the update is kept", async ([, trouble], { tracked }) => {
  const { server, sandpit, start, worked, commentCounts } = await tracked("GitHub", ["Sand"]);
  server.intercept = (request) => server.isComment(request) && trouble(server);
  const { child, done } = start();
  await until(() => server.requests.some(server.isComment), "the comment");
  child.kill("SIGINT");
  const result = await done;
  expect(result).toExit(130);
  expect(result.stdout).toContain("Not yet sent to GitHub: the updates of #1.");
  expect(server.requests.filter(server.isComment).length).toBeLessThan(3);
  server.intercept = () => {};
  expect(await sandpit.ralph("resume")).toExit(0);
  expect([worked(), commentCounts()]).toEqual([[1], [1]]);
});

test("an update that is refused holds up no other", async ({ tracked }) => {
  const { server, run } = await tracked("GitHub", ["Sand", "Paint"]);
  const locked = { status: 403, body: { message: "Unable to create comment because issue is locked." } };
  server.intercept = ({ line }) => line.endsWith("/1/comments") && line.startsWith("POST") && locked;
  const { stdout } = await run();
  expect(stdout).toContain("issue is locked");
  expect(stdout).toContain("Not yet sent to GitHub: the updates of #1.");
  expect(server.stages()).toEqual(["started", "closed"]);
});

test("a rollback during an outage says what is unsent, and the issue is done again", async ({ tracked }) => {
  const { server, sandpit, run, worked } = await tracked("GitHub", ["Sand"]);
  expect(await run()).toExit(0);
  server.intercept = () => server.limit(3600);
  expect(await sandpit.ralph("rollback", "0")).toExit(0);
  expect(sandpit.events()).toContainEqual(
    expect.objectContaining({ text: "Not yet sent to GitHub: the updates of #1." }),
  );
  expect(await sandpit.ralph("resume")).toExit(0);
  server.intercept = () => {};
  expect(await sandpit.ralph("resume")).toExit(0);
  expect([worked(), server.stages()]).toEqual([[1, 1], ["closed"]]);
  expect(server.issues[0].comments.map((text) => text.slice(0, 8))).toEqual(["Done in ", "The work", "Done in "]);
});

test.for([
  ["a link", (url) => ({ body: [], headers: { link: `<${url}/page>; rel="next"` } })],
  ["a redirect", (url) => ({ status: 307, headers: { location: `${url}/moved` } })],
])("the token does not follow %s to another server", async ([, pointTo], { tracked, onTestFinished }) => {
  const other = await new Server().start();
  onTestFinished(() => other.close());
  const { server, run } = await tracked("GitHub", ["Sand"]);
  server.intercept = (request) => server.isList(request) && pointTo(other.url);
  expect(await run()).toMatchObject({ code: 64, stderr: expect.stringContaining("the token is not for there") });
  expect(other.requests).toEqual([]);
});

test("a renamed repository is followed, with each request's method", async ({ tracked }) => {
  const { server, sandpit, commentCounts } = await tracked("GitHub", ["Sand"]);
  server.intercept = ({ path, query }) =>
    path.includes("/hut") && { status: 301, headers: { location: `${path.replace("/hut", "/shed")}?${query}` } };
  expect(await sandpit.run("--tasks", "github", "--repo", "acme/hut")).toExit(0);
  expect([server.stages(), commentCounts()]).toEqual([["closed"], [1]]);
});
