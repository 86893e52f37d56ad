import { onTestFinished } from "vitest";
import { GitHubServer } from "../tasks/trackers/github-server.js";
import { LinearServer } from "../tasks/trackers/linear-server.js";
import { expect, HEARTBEAT, payloadsOf, test, until } from "./support.js";

const TOKEN = /dummy-\w+-\w+-for-tests/;
const AGENT = 'env >> "$OUT/env"; work; echo "I made $TASK.txt."; claim';
const CHECK = ["--check", 'env >> "$OUT/env"'];
const ISSUES = [
  { title: "Sand", body: "With the grain." },
  { title: "Paint", body: "Two coats." },
];

/** Gives the team's commands and workers a tracker with two issues, and its token. */
async function trackerFor(t, Server) {
  const server = await new Server().start();
  onTestFinished(() => server.close());
  for (const issue of ISSUES) server.add(issue);
  Object.assign(t.env, { GITHUB_API_URL: server.url, LINEAR_API_URL: server.url }, server.env);
  return server;
}

test.for([
  ["a comment", (server, request) => server.isComment(request)],
  ["the mark of work in progress", (_, { line }) => line.startsWith("POST") && line.endsWith("/labels")],
])("a worker that is killed as GitHub takes %s loses and repeats nothing", async ([, isFatal], { team }) => {
  const t = team({}, AGENT);
  const server = await trackerFor(t, GitHubServer);
  const first = await t.worker();
  const pushedAtComment = [];
  server.intercept = (request, carryOut) => {
    if (server.isComment(request)) pushedAtComment.push(t.onRemote("rev-parse", t.branch()));
    if (first.child.killed || !isFatal(server, request)) return;
    carryOut();
    first.child.kill("SIGKILL");
    return "drop";
  };
  const run = t.startThere(...server.source, ...CHECK, ...HEARTBEAT);
  await until(() => first.child.killed, "the first worker to be killed");
  await t.worker();

  expect(await run.done).toExit(0);
  expect([server.stages(), server.requests.filter(server.isClose).length]).toEqual([["closed", "closed"], 2]);
  expect(server.issues.map(({ comments }) => comments)).toEqual(
    pushedAtComment.map((commit) => [expect.stringContaining(`Done in commit ${commit}.`)]),
  );
  expect([t.calls(), t.prompt(2)]).toEqual([2, expect.stringContaining("Two coats.")]);
  expect(payloadsOf(t) + t.noted("env")).not.toMatch(TOKEN);
  expect(payloadsOf(t)).not.toMatch(/With the grain|Two coats/);
});

test("lanes on two workers get their Linear issues' text, and a third worker finishes the one pull request", async ({
  team,
}) => {
  const t = team({}, `meet both 2; ${AGENT}`);
  const linear = await trackerFor(t, LinearServer);
  const github = await trackerFor(t, GitHubServer);
  Object.assign(t.env, linear.env);
  const workers = await Promise.all([t.worker(), t.worker()]);
  github.intercept = ({ line }, carryOut) => {
    if (line !== "POST /repos/acme/shed/pulls") return;
    carryOut();
    for (const { child } of workers) child.kill("SIGKILL");
    return "drop";
  };
  const run = t.startThere(...linear.source, ...CHECK, ...HEARTBEAT, "--parallel", "2", "--pr", "--repo", "acme/shed");
  await until(() => github.pulls.length > 0, "the pull request");
  await t.worker();

  expect(await run.done).toMatchObject({ code: 0, stdout: expect.stringContaining("Pull request: ") });
  expect([t.noted("prompt-ENG-1-1"), t.noted("prompt-ENG-2-1")]).toEqual(
    ISSUES.map(({ body }) => expect.stringContaining(body)),
  );
  expect(github.pulls).toMatchObject([{ head: `acme:${t.branch()}`, base: { ref: "main" }, draft: false }]);
  expect(github.pulls[0].body).toMatch(/Closes ENG-1\nCloses ENG-2/);
  expect([linear.stages(), linear.issues.map(({ comments }) => comments.length), t.calls()]).toEqual([
    ["review", "review"],
    [1, 1],
    2,
  ]);
  expect(payloadsOf(t) + t.noted("env")).not.toMatch(TOKEN);
});

test("a worker with no token says so before any call, and --push holds back an issue until it succeeds", async ({
  team,
}) => {
  const t = team({}, AGENT);
  const server = await trackerFor(t, GitHubServer);
  const bare = await t.worker({ env: { GITHUB_TOKEN: "" } });
  const refused = await t.runThere(...server.source, "--push");
  expect(refused).toExit(5);
  expect([refused.stdout, t.calls()]).toEqual([expect.stringMatching(/On the worker .* no GitHub token/), 0]);

  bare.child.kill("SIGTERM");
  await Promise.all([bare.done, t.worker()]);
  t.onPush("! grep -q refs/heads/main");
  const unpushed = await t.ralph("resume");
  expect(unpushed).toMatchObject({ code: 5, stdout: expect.stringContaining("Not yet pushed to main on origin") });
  expect(server.issues.flatMap(({ comments }) => comments)).toEqual([]);

  t.onPush("");
  expect(await t.ralph("resume")).toExit(0);
  expect(t.onRemote("rev-parse", "main")).toBe(t.onRemote("rev-parse", t.branch()));
  expect([server.stages(), t.calls()]).toEqual([["closed", "closed"], 2]);
});
