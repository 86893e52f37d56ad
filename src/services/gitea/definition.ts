import { defineForge } from "../forges/definition.ts";
import { repoAt, tokenVariables } from "./server.ts";

/** Forgejo is a fork of Gitea, and has the same API. Their tokens look like commit ids, so no pattern can match them. */
export const gitea = defineForge({
  title: "Gitea",
  tokenVariables,
  closingReference: /(?:[\w.-]+\/[\w.-]+)?[#!]\d+|https?:\/\/\S+\/(?:issues|pulls)\/\d+/,
  repoAt,
  async connect(git, repo, retry) {
    const [{ Gitea }, { giteaForge }, { giteaIssues }] = await Promise.all([
      import("./api.ts"),
      import("./forge.ts"),
      import("./issues.ts"),
    ]);
    const api = new Gitea(git.env, repo, retry);
    return { forge: giteaForge(api), issues: (filters) => giteaIssues(api, filters) };
  },
});
