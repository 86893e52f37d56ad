// What only GitHub has.

import { describedRequest, executeGraphql } from "./github-schema.js";
import { expect, test } from "./support.js";

async function withPull(hosted) {
  const { host, connect } = await hosted("GitHub");
  const commit = await host.push("paint", { "shed.txt": "white\n" });
  const [forge, number] = [await connect(), await host.openPull({ branch: "paint" })];
  return { host, server: host.server, forge, commit, number };
}

test("the schemas refuse what GitHub does not describe", () => {
  const request = (method, rawPath, body = null, query = "") => ({
    method,
    rawPath,
    body,
    query: new URLSearchParams(query),
  });
  const merge = (body) => describedRequest(request("PUT", "/repos/a/b/pulls/1/merge", body));
  expect(() => describedRequest(request("GET", "/repos/a/b/pulls/1/threads"))).toThrow("no such request");
  expect(() => describedRequest(request("GET", "/repos/a/b/pulls", null, "limit=5"))).toThrow("no parameter");
  expect(() => merge({ merge_method: "octopus" })).toThrow("allowed values");
  expect(() => merge({ force: true })).toThrow('no field "force"');
  expect(() => merge({})({ body: { merged: "yes" } })).toThrow("must be boolean");
  expect(() => merge({})({ status: 201 })).toThrow("no answer with status 201");
  expect(() => executeGraphql({ query: "{ viewer { shoeSize } }" }, {})).toThrow("shoeSize");
  expect(() => executeGraphql({ query: "{ viewer { login } }" }, { viewer: {} })).toThrow("non-nullable");
});

test("a conflict is not known at first, and a poll that finds nothing new is conditional", async ({ hosted }) => {
  const { server, forge, commit, number } = await withPull(hosted);
  const poll = async () => [await forge.pullRequest(number), await forge.jobs(commit), await forge.threads(number)][0];
  expect([(await poll()).hasConflict, (await poll()).hasConflict]).toEqual([null, false]);
  const statuses = new Set();
  server.intercept = (_, answer) => void statuses.add(answer().status);
  await poll();
  expect([...statuses]).toEqual([304]);
});

test("a job's log comes from another server, which gets no token, and the job runs again", async ({ hosted }) => {
  const { host, forge, commit } = await withPull(hosted);
  const noise = "a line of the installation\n".repeat(30_000);
  await host.setStatus(commit, { name: "test", state: "failure", log: `first\n${noise}expected 2, got ü\n` });
  const [job] = await forge.jobs(commit);
  const log = await forge.jobLog(job);
  expect(log.length).toBeLessThan(512 * 1024);
  expect([...new Set(log.split("\n"))]).toEqual(["a line of the installation", "expected 2, got ü", ""]);
  expect(host.logServer.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  host.logServer.intercept = () => "drop";
  expect(await forge.jobLog(job)).toBe(null);

  expect(await forge.rerunJob(job)).toBe(true);
  const [again] = await forge.jobs(commit);
  expect(again).toMatchObject({ name: "test", status: "pending" });
  expect(again.id).not.toBe(job.id);
  expect([await forge.rerunJob(again), await forge.jobLog(again)]).toEqual([false, null]);
});

test("a workflow stands for jobs that have not started, and its new run replaces its old one", async ({ hosted }) => {
  const { server, forge, commit } = await withPull(hosted);
  const progress = (conclusion) => ({
    commit,
    id: server.newId(),
    status: conclusion ? "completed" : "queued",
    conclusion,
  });
  const addRun = (name, workflow, conclusion, jobs) => {
    const suite = server.newId();
    const own = { name, workflow_id: workflow, event: "pull_request", check_suite_id: suite };
    server.workflowRuns.push({ ...progress(conclusion), ...own });
    for (const [job, result] of Object.entries(jobs))
      server.checkRuns.push({ ...progress(result), name: job, check_suite: { id: suite } });
  };
  addRun("Title", 1, "cancelled", { title: "cancelled" });
  addRun("Title", 1, "success", { title: "success", extra: "skipped" });
  addRun("Linux", 2, "failure", { build: "timed_out" });
  addRun("Windows", 3, null, { build: "success" });
  addRun("Broken", 4, "startup_failure", {});
  addRun("Unapproved", 5, "action_required", {});
  expect((await forge.jobs(commit)).map(({ name, status }) => `${name} ${status}`)).toEqual([
    ...["title passed", "extra passed", "build failed", "build passed"],
    ...["Title passed", "Windows pending", "Broken failed", "Unapproved pending"],
  ]);
});

test("threads are read over several pages, with bots marked and pending reviews left out", async ({ hosted }) => {
  const { host, server, forge, number } = await withPull(hosted);
  const comments = Array.from({ length: 130 }, (_, at) => ({ path: "shed.txt", line: at + 1, body: `Line ${at + 1}` }));
  await host.review(number, { by: "linter[bot]", comments });
  for (const at of [0, 129]) server.resolved.add(server.comments[at].id);
  await host.review(number, { by: "owner", body: "Not sent yet.", comments: [comments[0]] });
  server.reviews.at(-1).state = "PENDING";

  const threads = await forge.threads(number);
  expect(threads).toHaveLength(130);
  expect(threads.filter(({ isResolved }) => isResolved).map(({ line }) => line)).toEqual([1, 130]);
  expect(threads[0].comments).toMatchObject([{ author: { login: "linter[bot]", isBot: true, mayWrite: false } }]);
});

test("a reply and a merge whose answers are lost happen once", async ({ hosted }) => {
  const { host, server, forge, commit, number } = await withPull(hosted);
  await host.review(number, { comments: [{ path: "shed.txt", line: 1, body: "Why?" }] });
  const lost = new Set();
  server.intercept = ({ line }, carryOut) =>
    /\/(?:replies|merge)$/.test(line) && !lost.has(line) && lost.add(line) && carryOut() && "drop";
  await forge.reply(number, (await forge.threads(number))[0], "Because. <!-- a -->", "<!-- a -->");
  await forge.pullRequest(number);
  expect(await forge.merge(number, commit)).toEqual({ status: "merged" });
  expect([lost.size, (await host.comments(number)).length]).toEqual([2, 2]);
});

test.for([
  [{ type: "required_linear_history" }, "squash"],
  [{ type: "pull_request", parameters: { allowed_merge_methods: ["rebase"] } }, "rebase"],
])("the rule %j has it merge by %s", async ([rule, method], { hosted }) => {
  const { server, forge, commit, number } = await withPull(hosted);
  server.rules = [rule];
  await forge.pullRequest(number);
  expect(await forge.merge(number, commit)).toEqual({ status: "merged" });
  expect(server.requests.at(-1).body).toEqual({ sha: commit, merge_method: method });
});

test("a merge queue gets the pull request once", async ({ hosted }) => {
  const { host, server, forge, commit, number } = await withPull(hosted);
  server.hasMergeQueue = true;
  for (const _ of ["first", "next poll"]) expect(await forge.merge(number, commit)).toEqual({ status: "queued" });
  expect(server.requests.filter(({ line }) => line.endsWith("Enqueue"))).toMatchObject([
    { body: { variables: { commit } } },
  ]);
  expect(await host.pulls()).toMatchObject([{ state: "open" }]);
});
