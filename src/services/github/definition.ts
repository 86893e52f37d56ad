import { parseRemote } from "../../system/git/remotes.ts";
import { defineForge } from "../forges/definition.ts";
import { ENTERPRISE_TOKENS, TOKENS } from "./tokens.ts";

export const github = defineForge({
  title: "GitHub",
  tokenVariables: (env) => (env.GH_HOST?.trim() ? [TOKENS, ENTERPRISE_TOKENS] : [TOKENS]),
  tokenPattern: /\b(?:gh[pousr]_|github_pat_)\w{16,}/,
  closingReference: /(?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+\/(?:issues|pull)\/\d+/,
  // Any host may be a GitHub Enterprise Server.
  repoAt: (address) => parseRemote(address).repo,
  async connect(...args) {
    const [{ GitHub }, { githubForge }, { githubIssues }] = await Promise.all([
      import("./api.ts"),
      import("./forge.ts"),
      import("./issues.ts"),
    ]);
    const api = await GitHub.connect(...args);
    return { forge: githubForge(api), issues: (filters) => githubIssues(api, filters) };
  },
});
