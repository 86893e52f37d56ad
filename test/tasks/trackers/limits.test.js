// What GitHub and Linear refuse or drop.

import { github } from "../../../src/services/github/definition.ts";
import { Git } from "../../../src/system/git/git.ts";
import { retryUntil } from "../../../src/system/http/http.ts";
import { comments } from "../../../src/tasks/trackers/comments.ts";
import { addRemote, expect, taskList, test } from "./support.js";

const TWO = { "TASKS.md": taskList(2) };
const PR = ["--pr", "--repo", "acme/shed"];
const file = ({ server, sandpit }, ...flags) =>
  sandpit.ralph("plan", "--to", ...server.source.slice(1), "--yes", ...flags);
const refusal = (text) => ({ code: 64, stderr: expect.stringContaining(text) });
const withPermissions = (permissions) => ({ body: { default_branch: "main", has_issues: true, permissions } });

test.for([
  ["--label", "ralph"],
  ["--milestone", "Spring"],
  ["--assignee", "writer"],
])("without push access to GitHub, %s files nothing", async (flags, { tracked }) => {
  const project = await tracked("GitHub", [], TWO);
  const { server } = project;
  server.intercept = ({ path }) => path === "/repos/acme/shed" && withPermissions({ pull: true, push: false });
  expect(await file(project, ...flags)).toMatchObject(refusal(`GitHub would drop ${flags[0]}`));
  expect(server.issues).toEqual([]);
});

test("where GitHub does not show the permissions, filing stops at the first dropped label", async ({ tracked }) => {
  const project = await tracked("GitHub", [], TWO);
  const { server } = project;
  server.intercept = (request) => {
    if (server.isCreate(request)) request.body.labels = [];
    return request.path === "/repos/acme/shed" && withPermissions({ pull: false, push: false });
  };
  expect(await file(project, "--label", "ralph")).toMatchObject(refusal("filed #1, and dropped the label ralph"));
  expect(server.issues).toHaveLength(1);
});

test("the issue after the 80th in a minute waits for that minute's end", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub");
  const stop = new AbortController();
  const retry = retryUntil(stop.signal, (text) => stop.abort(text));
  const creator = await github.openCreator({ repo: "acme/shed", labels: [] }, new Git(sandpit.dir, sandpit.env), retry);
  const create = (stamp) => creator.create({ title: "Sand", body: stamp, stamp }, []);
  for (let number = 1; number <= 80; number++) await create(`stamp${number}`);
  await expect(create("last")).rejects.toThrow("stopped");
  expect(stop.signal.reason).toContain("GitHub's rate limit is reached");
  expect(server.issues).toHaveLength(80);
});

test("a comment fits GitHub whatever the agent said, and keeps its stamp", () => {
  const message = "`".repeat(100_000);
  for (const { text, stamp } of [comments.done({ message }, "abc"), comments.blocked("run", message)]) {
    expect(text.length).toBeLessThanOrEqual(65_536);
    expect(text).toContain(stamp);
  }
});

test("a pull request that would be too long loses Ralph's lists, and no other text", async ({ tracked }) => {
  const { server, sandpit, run } = await tracked("GitHub", ["Sand", "Paint"]);
  addRemote(sandpit);
  expect(await run("--pr", "--max-iterations", "1")).toExit(2);
  const [pull] = server.pulls;
  const note = "n".repeat(65_536 - pull.body.length);
  pull.body = note + pull.body;
  expect(await sandpit.ralph("resume", "--max-iterations", "2")).toExit(0);
  expect(pull.body.length).toBeLessThanOrEqual(65_536);
  expect(pull.body.startsWith(note)).toBe(true);
  expect(pull.body.match(/^Closes .*/gm)).toEqual(["Closes #1", "Closes #2"]);

  pull.body = "n".repeat(65_536);
  const full = await sandpit.ralph("resume");
  expect(full).toExit(5);
  expect(full.stdout).toContain("Shorten the description");
});

test("a very long question is cut in the pull request", async ({ tracked }) => {
  const { server, sandpit } = await tracked("GitHub", [], TWO);
  addRemote(sandpit);
  sandpit.agent(`work; [ $TASK = T1 ] && claim || node -p '"<question>" + "why ".repeat(20000) + "</question>"'`);
  expect(await sandpit.run(...PR)).toExit(5);
  expect(server.pulls[0].body).toMatch(/^.{0,6000}$/s);
});

test("Linear's own explanation of a refusal is shown", async ({ tracked }) => {
  const project = await tracked("Linear", [], TWO);
  const extensions = { type: "usage limit exceeded", userPresentableMessage: "Your workspace has too many issues." };
  const body = { errors: [{ message: "Usage limit exceeded", extensions }] };
  project.server.intercept = (request) => project.server.isCreate(request) && { status: 400, body };
  expect(await file(project)).toMatchObject(refusal("Usage limit exceeded: Your workspace has too many issues"));
});

test("a label group of Linear's is refused, with the labels in it", async ({ tracked }) => {
  const project = await tracked("Linear", [], TWO);
  const nodes = [
    { id: "kind", name: "Kind", isGroup: true },
    { id: "bug", name: "Bug", isGroup: false, parent: { id: "kind" } },
  ];
  const answer = { body: { data: { it: { nodes, pageInfo: { hasNextPage: false } } } } };
  project.server.intercept = ({ body }) => body.query.includes("issueLabels") && answer;
  for (const result of [await project.run("--label", "kind"), await file(project, "--label", "kind")])
    expect(result).toMatchObject(refusal("Name one of its labels: Bug."));
  expect(await file(project, "--label", "bug")).toExit(0);
});
