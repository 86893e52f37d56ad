import type { TrackerDefinition } from "../../tasks/trackers/definition.ts";
import { ENTERPRISE_TOKENS, options, TOKENS } from "./options.ts";

export const github: TrackerDefinition<typeof options> = {
  title: "GitHub",
  options,
  tokenVariables: (env) => (env.GH_HOST?.trim() ? [TOKENS, ENTERPRISE_TOKENS] : [TOKENS]),
  tokenPattern: /\b(?:gh[pousr]_|github_pat_)\w{16,}/,
  closingReference: /(?:[\w.-]+\/[\w.-]+)?#\d+|GH-\d+|https?:\/\/\S+\/(?:issues|pull)\/\d+/,
  isForge: true,
  resolve: async (filters, git) => ({
    ...filters,
    repo: await (await import("./login.ts")).findRepo(git, filters.repo),
  }),
  open: async (...args) => (await import("./tracker.ts")).githubTracker(...args),
  openCreator: async (...args) => (await import("./creator.ts")).githubCreator(...args),
};
