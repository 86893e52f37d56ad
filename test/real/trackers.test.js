import { once } from "node:events";
import { createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { createEmulator } from "emulate";
import { expect, test } from "../support/test.js";
import { addRemote, DILIGENT } from "../tasks/trackers/support.js";

const AGENT = `[ "$RALPH_TASK_TITLE" = Mow ] && echo 'No mower.' && echo '<promise>BLOCKED</promise>' && exit; ${DILIGENT}`;
const tokenOf = (login) => `dummy-token-of-${login}`;

/** Starts an emulator, and a project in which both trackers' addresses are its own. */
async function emulated(service, seed, { project, onTestFinished }) {
  // It listens on every interface.
  const exposed = Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal));
  if (exposed) throw new Error("This test needs a private network namespace: run it with `npm run test:real`.");
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const emulator = await createEmulator({ service, port, seed, baseUrl: `http://127.0.0.1:${port}` });
  onTestFinished(() => emulator.close());

  const sandpit = project().agent(AGENT);
  const token = tokenOf("owner");
  Object.assign(sandpit.env, { GITHUB_API_URL: emulator.url, LINEAR_API_URL: emulator.url });
  Object.assign(sandpit.env, { GITHUB_TOKEN: token, LINEAR_API_KEY: token });
  const call = async (method, path, body, login = "owner") => {
    const headers = { authorization: `Bearer ${tokenOf(login)}`, "content-type": "application/json" };
    const response = await fetch(emulator.url + path, { method, headers, body: JSON.stringify(body) });
    expect(response.status).toBeLessThan(300);
    return response.json();
  };
  return { sandpit, call };
}

async function github(context) {
  const logins = ["owner", "stranger"];
  const seed = {
    tokens: Object.fromEntries(logins.map((login) => [tokenOf(login), { login, scopes: ["repo"] }])),
    github: { users: logins.map((login) => ({ login })), repos: [{ owner: "owner", name: "shed", auto_init: true }] },
  };
  const { sandpit, call } = await emulated("github", seed, context);
  const api = (method, path, ...rest) => call(method, `/repos/owner/shed/${path}`, ...rest);
  const standing = async () =>
    (await api("GET", "issues?state=all"))
      .sort((a, b) => a.number - b.number)
      .map(({ title, state, comments, labels }) =>
        [title, state, comments, ...labels.map(({ name }) => name)].join(" "),
      );
  return {
    sandpit,
    api,
    standing,
    run: (...args) => sandpit.run("--tasks", "github", "--repo", "owner/shed", ...args),
  };
}

test("GitHub: issues are taken by priority, blockers and write access, and closed once", async ({
  project,
  onTestFinished,
}) => {
  const { sandpit, api, standing, run } = await github({ project, onTestFinished });
  await api("POST", "issues", { title: "Sand" });
  await api("POST", "issues", { title: "Paint", body: "Blocked by #1", labels: ["P1"] });
  await api("POST", "issues", { title: "Wax", labels: ["priority:medium"] });
  await api("POST", "issues", { title: "Mow" });
  await api("POST", "issues", { title: "Spam" }, "stranger");
  await api("POST", "issues", { title: "Oil" }, "stranger");
  await api("POST", "issues/6/labels", { labels: ["ready"] });

  const result = await run("--check", "true");
  expect(result).toExit(5);
  expect(result.stdout).toContain("Passed over 1 issue that nobody with write access");
  expect(await run()).toExit(5);
  expect(sandpit.noted("tasks").split("\n")).toEqual(["#3", "#1", "#2", "#6"]);
  expect(await standing()).toEqual([
    "Sand closed 1",
    "Paint closed 1 P1",
    "Wax closed 1 priority:medium",
    "Mow open 1",
    "Spam open 0",
    "Oil closed 1 ready",
  ]);
  expect((await api("GET", "issues/6/comments"))[0].body).toContain(sandpit.git("rev-parse", "HEAD"));
  expect((await api("GET", "issues/4/comments"))[0].body).toContain("No mower.");
});

test("GitHub: --pr on a milestone opens one pull request, and leaves the issue for its merge", async ({
  project,
  onTestFinished,
}) => {
  const { sandpit, api, standing, run } = await github({ project, onTestFinished });
  const remote = addRemote(sandpit);
  const { number: milestone } = await api("POST", "milestones", { title: "Spring" });
  await api("POST", "issues", { title: "Sand", milestone });
  await api("POST", "issues", { title: "Paint" });
  expect(await run("--pr", "--milestone", "Spring")).toExit(0);
  expect(await sandpit.ralph("resume")).toExit(0);
  const pulls = await api("GET", "pulls?state=all");
  expect(pulls).toMatchObject([{ title: "Sand", draft: false, body: expect.stringContaining("\nCloses #1\n") }]);
  expect(remote("rev-parse", pulls[0].head.ref)).toBe(sandpit.git("rev-parse", "HEAD"));
  expect(await standing()).toEqual(["Sand open 1 ralph:in-review", "Paint open 0"]);
});

test("Linear: a team's labelled issues are taken by priority, and completed once", async ({
  project,
  onTestFinished,
}) => {
  const issue = (title, priority, labels = ["Shed"]) => ({ team: "HUT", title, priority, labels, state: "Todo" });
  const linear = {
    users: [{ email: "owner@example.com", name: "Owner", admin: true }],
    teams: [{ key: "HUT", name: "Hut" }],
    labels: [{ name: "Shed", team: "HUT" }],
    issues: [issue("Sand", 0), issue("Paint", 3), issue("Wax", 1), issue("Mow", 2), issue("Other", 1, [])],
    tokens: [{ token: tokenOf("owner"), user: "owner@example.com", scopes: ["read", "write"] }],
  };
  const { sandpit, call } = await emulated("linear", { linear }, { project, onTestFinished });
  const run = () => sandpit.run("--tasks", "linear", "--team", "hut", "--label", "shed", "--check", "true");
  expect(await run()).toExit(5);
  expect(await run()).toExit(5);
  expect(sandpit.noted("tasks").split("\n")).toEqual(["HUT-3", "HUT-2", "HUT-1"]);

  const query =
    '{ issues(filter: { team: { eq: "HUT" } }) { nodes { title state { name } comments { nodes { body } } } } }';
  const { nodes } = (await call("POST", "/graphql", { query })).data.issues;
  expect(nodes.map(({ title, state, comments }) => `${title} ${state.name} ${comments.nodes.length}`)).toEqual([
    "Sand Done 1",
    "Paint Done 1",
    "Wax Done 1",
    "Mow Todo 1",
    "Other Todo 0",
  ]);
  expect(nodes[0].comments.nodes[0].body).toContain(sandpit.git("rev-parse", "HEAD"));
});

test("GitHub: a plan is filed once, and then run in order", async ({ project, onTestFinished }) => {
  const { sandpit, standing, run } = await github({ project, onTestFinished });
  sandpit.write({ "TASKS.md": "- [ ] T1 Paint\n  - depends: T2\n- [ ] T2 Sand\n" });
  const file = () => sandpit.ralph("plan", "--to", "github", "--repo", "owner/shed", "--label", "shed", "--yes");
  expect(await file()).toExit(0);
  expect(await run("--label", "shed")).toExit(0);
  expect(await file()).toExit(0);
  expect(sandpit.noted("tasks")).toBe("#1\n#2");
  expect(await standing()).toEqual(["Sand closed 1 shed", "Paint closed 1 shed"]);
});
