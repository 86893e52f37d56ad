import { GitHubServer } from "../tasks/trackers/github-server.js";
import { addRemote, test as base } from "../tasks/trackers/support.js";
import { filesFor, issuesOn, setScene, titlesFor, withDefaults } from "./scene.js";

export { expect } from "../support/test.js";

/** Gives a test `together(names)`: a project that suits these choices, and the ways to run Ralph there with them. */
export const test = base.extend({
  together: async ({ tracked }, use) => {
    const spare = await new GitHubServer().start();
    await use(async (chosen) => {
      const names = withDefaults(chosen);
      const isLinear = names.includes("linear");
      const { server, sandpit: p } = await tracked(isLinear ? "Linear" : "GitHub", titlesFor(names), filesFor(names));
      const github = isLinear ? spare : server;
      addRemote(p);
      Object.assign(p.env, github.env);
      const pulls = () =>
        github.pulls.map(({ draft, state, head }) => ({ isDraft: draft, state, branch: head.replace("acme:", "") }));
      // The remote is a folder, so its address names no repository.
      const forgeFlags = names.includes("issues") || names.includes("pr") ? ["--repo", "acme/shed"] : [];
      return setScene(names, { p, source: ["--tasks", "github"], forgeFlags, issues: issuesOn(server), pulls });
    });
    spare.close();
  },
}).concurrent;
