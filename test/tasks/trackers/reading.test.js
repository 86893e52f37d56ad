import { namedBlockers } from "../../../src/services/forges/blockers.ts";
import { priorityOf } from "../../../src/services/forges/issue.ts";
import { limitIn } from "../../../src/services/github/api.ts";
import { findLogin } from "../../../src/services/github/login.ts";
import { Git } from "../../../src/system/git/git.ts";
import { parseRemote } from "../../../src/system/git/remotes.ts";
import { GITHUB_TOKEN } from "./github-server.js";
import { expect, test } from "./support.js";

const titles = ({ tasks }) => tasks.map(({ title }) => title);

test("GitHub: only issues that a writer wrote, or labelled after the last edit, are taken", async ({ tracked }) => {
  const { server, sandpit, run, preview } = await tracked("GitHub");
  const stranger = (title, label, labeller, change) => {
    const { number } = server.add({ title, by: "stranger", body: "Seen.<!-- unseen -->" });
    if (label) server.label(number, label, labeller);
    change?.(number);
  };
  stranger("labelled by a writer", "ready", "writer");
  server.add({ title: "by a writer", by: "writer" });
  stranger("edited by a writer", "ready", "writer", (number) => server.edit(number, { body: "Better." }, "owner"));
  stranger("labelled again", "bug", "writer", (number) => {
    server.edit(number, { body: "New." }, "stranger");
    server.label(number, "ready", "writer");
  });
  stranger("commented on", "bug", "writer", (number) =>
    Object.assign(server.issues[number - 1], { updatedAt: server.now() }),
  );
  server.add({ title: "by a collaborator who only reads", by: "reader" });
  server.add({ title: "by a deleted account", by: null });
  stranger("unlabelled");
  stranger("labelled by a template", "ready", "stranger");
  stranger("labelled by a reader", "ready", "reader");
  stranger("labelled by a bot", "ready", "helper[bot]");
  stranger("turned down", "wontfix", "owner");
  stranger("edited since", "ready", "writer", (number) => server.edit(number, { body: "Worse." }, "stranger"));
  stranger("renamed", "ready", "writer", (number) => server.edit(number, { title: "renamed since" }, "stranger"));

  const taken = ["labelled by a writer", "by a writer", "edited by a writer", "labelled again", "commented on"];
  expect(titles(await preview())).toEqual(taken);
  expect(titles(await preview("--label", "ready"))).toEqual([taken[0], taken[2], taken[3]]);
  expect((await preview("--from-anyone")).tasks).toHaveLength(14);
  expect((await run("--max-iterations", "1")).stdout).toContain("Passed over 9 issues that nobody with write access");
  expect(sandpit.prompt(1)).toContain("Seen.\n");
  expect(sandpit.prompt(1)).not.toContain("unseen");
});

test("GitHub: a token that cannot tell who may write is refused", async ({ tracked }) => {
  const { server, run } = await tracked("GitHub", ["Sand"]);
  server.intercept = ({ path }) =>
    path.endsWith("/permission") && { status: 403, body: { message: "Must have push access" } };
  expect(await run()).toMatchObject({ code: 64, stderr: expect.stringContaining("--from-anyone") });
});

test("GitHub: blockers are dependencies, sub-issues and lines, if they are open", async ({ tracked }) => {
  const { sandpit } = await tracked(
    "GitHub",
    [
      "Sand",
      { title: "Closed", state: "closed" },
      { title: "Depends", after: [1, 2] },
      { title: "Parent", children: [2, 3] },
      { title: "Named", body: "Blocked by #1, #2 and #5" },
      { title: "Far", body: "Depends on: far/away#8" },
      { title: "Pull", isPull: true },
      { title: "After a pull", body: "blocked by #7" },
    ],
    { "ralph.config.toml": 'repo = "acme/shed"\n' },
  );
  const tasks = JSON.parse((await sandpit.ralph("tasks", "github", "--json")).stdout);
  expect(tasks.map(({ id, status, dependsOn }) => `${id} ${status} ${dependsOn}`.trim())).toEqual([
    "#1 open",
    "#3 open #1",
    "#4 open #3",
    "#5 open #1",
    "#6 blocked far/away#8",
    "#8 blocked #7",
  ]);
  expect((await sandpit.ralph("tasks", "github")).stdout).toContain("[ ] #1 Sand");
});

test("GitHub: filters, the remote's repository and gh's login", async ({ tracked }) => {
  const seeds = [
    { title: "A", milestone: 4 },
    { title: "B", assignee: "owner" },
    { title: "C", labels: ["a b", "c"] },
  ];
  const { sandpit, run, preview } = await tracked("GitHub", seeds);
  expect(titles(await preview("--milestone", "spring"))).toEqual(["A"]);
  expect(titles(await preview("--assignee", "@me"))).toEqual(["B"]);
  expect(titles(await preview("--label", "a b", "--label", "c"))).toEqual(["C"]);
  expect(await run("--milestone", "Autumn")).toMatchObject({ code: 64, stderr: expect.stringContaining("Spring") });
  expect(await run("--label", "typo")).toMatchObject({ code: 64, stderr: expect.stringContaining('no label "typo"') });
  sandpit.git("remote", "add", "origin", "git@localhost:acme/shed.git");
  sandpit.write({ "../bin/gh": `#!/bin/sh\necho ${GITHUB_TOKEN}\n` });
  delete sandpit.env.GITHUB_TOKEN;
  expect((await sandpit.ralph("tasks", "github")).stdout).toContain("3 open");
});

test("Linear: priority with none last, filters, and more blockers than a page holds", async ({ tracked }) => {
  const { sandpit, preview } = await tracked("Linear", [
    { title: "None", labels: ["Bug", "Shed"] },
    { title: "Low", priority: 4, project: "Garden", state: "backlog", labels: ["Bug"] },
    { title: "Urgent", priority: 1, related: [1, 1, 1, 1, 1, 1], after: [2, 4], children: [4, 4, 4, 4, 4, 7] },
    { title: "Done", state: "closed" },
    { title: "Triage", state: "triage" },
    { title: "Elsewhere", team: "OPS", labels: ["Bug"] },
    { title: "Also none" },
    { title: "A colleague's", state: "started" },
  ]);
  const all = await preview();
  expect(titles(all)).toEqual(["Urgent", "Low", "None", "Also none"]);
  expect(all.tasks[0].dependsOn).toEqual(["ENG-2", "ENG-7"]);
  expect(titles(await preview("--project", "garden"))).toEqual(["Low"]);
  expect(titles(await preview("--label", "bug", "--label", "shed"))).toEqual(["None"]);
  for (const [flags, cause] of [
    [[], "several teams: ENG, OPS"],
    [["--team", "X"], 'no team "X"'],
    [["--project", "X"], 'no project "X"'],
  ])
    expect(await sandpit.run("--tasks", "linear", ...flags)).toMatchObject({
      code: 64,
      stderr: expect.stringContaining(cause),
    });
});

test.for(["GitHub", "Linear"])("%s: more than 1000 issues are refused", async (name, { tracked }) => {
  const { run } = await tracked(name, Array(1001).fill("Step"));
  expect(await run()).toMatchObject({ code: 64, stderr: expect.stringContaining("More than 1000 open issues") });
});

test.for([
  ["--tasks github --repo acme/shed --team ENG", "--team goes only with --tasks linear"],
  ["--tasks linear --milestone Spring", "--milestone goes only with --tasks github"],
  ["--label bug", "--label goes only with --tasks github or --tasks linear"],
  ["--tasks github --repo acme/shed --pick agent", "--pick agent needs a task file"],
  ["--tasks github", "No git remote here names a GitHub repository"],
  ["--tasks github --repo acme/other", "GitHub has no repository acme/other"],
])("ralph run %s is refused", async ([flags, cause], { tracked }) => {
  const { sandpit } = await tracked("GitHub", ["Sand"], { "TASKS.md": "- [ ] Sand\n" });
  expect(await sandpit.run(...flags.split(" "))).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
});

test("the settings file's filters lapse when a flag names another source", async ({ tracked }) => {
  const files = { "TASKS.md": "- [ ] Sand\n", "ralph.config.toml": 'tasks = "github"\nlabel = ["ralph"]\n' };
  const { sandpit } = await tracked("GitHub", [], files);
  expect(await sandpit.run("--tasks", "TASKS.md", "--dry-run")).toExit(0);
});

// Finding a login sends nothing.
test.for([
  ["github.com", { GITHUB_TOKEN: " a\n", GH_TOKEN: "b" }, "https://api.github.com a"],
  ["github.com", { GITHUB_TOKEN: "", GH_TOKEN: "b" }, "https://api.github.com b"],
  ["known.example", { GITHUB_TOKEN: "a" }, "https://known.example/api/v3 login"],
  ["other.example", { GH_HOST: "other.example", GH_ENTERPRISE_TOKEN: "e" }, "https://other.example/api/v3 e"],
  ["other.example", { GITHUB_API_URL: "https://x.example/api/v3/", GH_TOKEN: "b" }, "https://x.example/api/v3 b"],
  ["acme.ghe.com", { GH_HOST: "acme.ghe.com", GH_TOKEN: "b" }, "https://api.acme.ghe.com b"],
  ["acme.ghe.com", { GH_TOKEN: "b" }, "There is no GitHub token for acme.ghe.com."],
  ["other.example", { GITHUB_TOKEN: "a", GH_ENTERPRISE_TOKEN: "e" }, "There is no GitHub token for other.example."],
])("the login for a remote at %s, with %j", async ([host, env, wanted], { project }) => {
  const gh = '#!/bin/sh\n[ "$4" = known.example ] && echo login || echo "$GH_ENTERPRISE_TOKEN$GH_TOKEN"\n';
  const sandpit = project();
  sandpit.write({ "../bin/gh": gh });
  sandpit.git("remote", "add", "origin", `git@${host}:acme/shed.git`);
  const found = await findLogin(new Git(sandpit.dir, { ...sandpit.env, ...env })).then(
    ({ api, token }) => `${api} ${token}`,
    ({ message }) => message,
  );
  expect(found).toBe(wanted);
});

test.for([
  ["https://user:pass@GitHub.com/acme/shed.js.git/", "github.com", "acme/shed.js"],
  ["ssh://git@ssh.github.com:443/acme/shed", "github.com", "acme/shed"],
  ["git@git.example:acme/shed.git", "git.example", "acme/shed"],
  ["https://git.example:8443/a/b/c", "git.example:8443", null],
  ["/srv/shed.git", null, null],
  ["file:///acme/shed", null, null],
])("the remote %s", ([address, host, repo]) => {
  expect(parseRemote(address)).toEqual({ host, repo });
});

test.for([
  [0, ["P0", "urgent", "priority: critical", "priority/critical-urgent"]],
  [1, ["p1", "priority:high", "High Priority", "P-high", "🔥 prio: 1", "P1: important"]],
  [3, ["priority/low"]],
  [10, ["bug", "high", "p2p", "not urgent", "v1", "P100"]],
])("priority %i", ([rank, labels]) => {
  expect(labels.map((label) => priorityOf({ labels: [label] }))).toEqual(labels.map(() => rank));
});

test.for([
  ["- **Blocked by:** #1, #2 and Acme/Shed#3\r\n", ["#1", "#2", "#3"]],
  ["Depends on https://git.example/far/away/issues/4, but see #5", ["far/away#4"]],
  ["This is not blocked by #1.\n> blocked by #2\n```\nblocked by #3\n```\nblocked-by #4", ["#4"]],
  [
    "**Depends on:** [#6](https://github.com/acme/shed/issues/6), [the API](https://github.com/far/away/pull/7)",
    ["#6", "far/away#7"],
  ],
  ["Blocked by #5 (schema, #9), #6 (api) and issue #7 - the docs; `#8`", ["#5", "#6", "#7", "#8"]],
  ["- [ ] Blocked by #6\n1. __Depends on__ <https://github.com/acme/shed/issues/7> #8", ["#6", "#7", "#8"]],
  ["## Blocked by\r\n\r\n- #6\r\n- [ ] The schema (#7)\r\n\r\n## Related\r\n- #8", ["#6", "#7"]],
  ["Blocked by:\n#6\n#7\n\nSee also:\n- #8\n\nDepends on nothing.\n- #9", ["#6", "#7"]],
])("the blockers in %j", ([body, ids]) => {
  expect(namedBlockers(body, "acme/shed")).toEqual(ids);
});

test.for([
  [403, { "retry-after": "7", "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" }, "", 7000],
  [429, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "90", date: new Date(60_000).toUTCString() }, "", 30_000],
  [403, { "x-ratelimit-remaining": "12" }, "You have exceeded a secondary rate limit", 60_000],
  [403, { "x-ratelimit-remaining": "12" }, "Resource not accessible by integration", null],
  [200, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "90" }, "", null],
])("GitHub's wait after %i %j %s", ([status, headers, message, ms]) => {
  expect(limitIn({ status, headers: new Headers(headers), body: { message } })).toBe(ms);
});
