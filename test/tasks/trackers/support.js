import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import { chooseTracker } from "../../../src/engine/settings/tracker.ts";
import { openTracker } from "../../../src/services/trackers.ts";
import { Git } from "../../../src/system/git/git.ts";
import { retryUntil } from "../../../src/system/http/http.ts";
import { Mirror } from "../../../src/tasks/trackers/mirror.ts";
import { Outbox } from "../../../src/tasks/trackers/outbox.ts";
import { reconcile } from "../../../src/tasks/trackers/reconcile.ts";
import { test as base } from "../../support/test.js";
import { GitHubServer } from "./github-server.js";
import { LinearServer } from "./linear-server.js";

export { expect, taskList, until } from "../../support/test.js";

const SERVERS = { GitHub: GitHubServer, Linear: LinearServer };
export const DOWN = { status: 503, body: { message: "Service Unavailable" } };
/** An agent that notes each task that it is given, and does it. */
export const DILIGENT = 'echo "$TASK" >> "$OUT/tasks"; work; echo "I made $TASK.txt."; claim';

/**
 * Gives a test `tracked(name, seeds, files, options)`: a project and a tracker with these issues. Both trackers' addresses are
 * that server's, so that nothing can fall back on the real ones.
 */
export const test = base.extend({
  tracked: async ({ project }, use) => {
    const servers = [];
    await use(async (name, seeds = [], files = {}, options = {}) => {
      const server = await new SERVERS[name]().start();
      servers.push(server);
      for (const seed of seeds) server.add(typeof seed === "string" ? { title: seed } : seed);
      const sandpit = project(files, options).agent(DILIGENT);
      Object.assign(sandpit.env, { GITHUB_API_URL: server.url, LINEAR_API_URL: server.url }, server.env);
      return {
        server,
        sandpit,
        run: (...args) => sandpit.run(...server.source, ...args),
        start: (...args) => sandpit.startRun(...server.source, ...args),
        preview: async (...args) =>
          JSON.parse((await sandpit.run(...server.source, "--dry-run", "--json", ...args)).stdout),
        /** The numbers of the issues that the agent was given, in order. */
        worked: () => sandpit.noted("tasks").match(/\d+/g).map(Number),
        commentCounts: () => server.issues.map(({ comments }) => comments.length),
      };
    });
    for (const server of servers) server.close();
  },
}).concurrent;

/** Everything that Ralph has stored, as one text. */
export function records(sandpit) {
  return readdirSync(sandpit.env.RALPH_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8"))
    .join("\n");
}

/** Adds a bare repository as `origin`. Gives a way to run git in it. */
export function addRemote(sandpit) {
  const remote = join(sandpit.base, "remote.git");
  sandpit.git("init", "-q", "--bare", remote);
  sandpit.git("remote", "add", "origin", remote);
  sandpit.git("push", "-q", "-u", "origin", "main");
  return (...args) => sandpit.git("--git-dir", remote, ...args);
}

/** For `taskSourceContract`. The source is a run's copy of the issues, read over HTTP again when one is added. */
export async function mirrorOf(choices, env, openIssue, seeds) {
  const folder = mkdtempSync(join(inject("scratch"), "tracker-"));
  const git = new Git(folder, env);
  const choice = await chooseTracker(choices, git);
  const tracker = await openTracker(choice, git, retryUntil());
  const source = new Mirror(join(folder, "issues.json"));
  const add = async (...added) => {
    for (const { after = [], ...seed } of added) await openIssue({ ...seed, after: after.map((at) => at + 1) });
    const knowledge = { git, outbox: new Outbox(folder, choice), before: source.issues, givenUp: [] };
    source.issues = (await reconcile(tracker, knowledge)).issues;
  };
  await add(...seeds);
  return { source, add };
}

const sourceFactory = (name, choices) => async (seeds) => {
  const server = await new SERVERS[name]().start();
  onTestFinished(() => server.close());
  return mirrorOf(choices, server.env, (issue) => server.add(issue), seeds);
};

export const makeGitHubSource = sourceFactory("GitHub", { tasks: "github", repo: "acme/shed" });
export const makeLinearSource = sourceFactory("Linear", { tasks: "linear", team: "ENG" });
