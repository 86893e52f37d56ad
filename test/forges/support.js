import { findRepo, openForge } from "../../src/services/forges.ts";
import { Git } from "../../src/system/git/git.ts";
import { retryUntil } from "../../src/system/http/http.ts";
import { test as base } from "../support/test.js";
import { DILIGENT } from "../tasks/trackers/support.js";
import { GiteaHost } from "./gitea-host.js";
import { GitHubHost } from "./github-host.js";

export { expect, until } from "../support/test.js";

const HOSTS = { GitHub: GitHubHost, Gitea: GiteaHost };
export const FORGES = Object.keys(HOSTS);

/**
 * Gives a test `hosted(name, files, options)`: a project whose `origin` is a new repository on that forge. `host` acts
 * there as other people do, in the same way on each forge (see host.js). `connect(env)` gives Ralph's own `Forge`.
 */
export const test = base.extend({
  hosted: async ({ project }, use) => {
    const hosts = [];
    await use(async (name, files = {}, options = {}) => {
      const sandpit = project(files, options).agent(DILIGENT);
      const host = await new HOSTS[name](sandpit).start(options);
      hosts.push(host);
      const connect = async (env = {}) => {
        const git = new Git(sandpit.dir, { ...sandpit.env, ...env });
        return openForge(git, (await findRepo(git)).repo, retryUntil());
      };
      return { host, sandpit, connect };
    });
    for (const host of hosts) host.close();
  },
}).concurrent;
