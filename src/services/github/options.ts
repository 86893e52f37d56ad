import { numeric, text, toggle } from "../../core/setting-kinds.ts";
import { type Filters, label, type TokenVariable, type TrackerOptions } from "../../tasks/trackers/definition.ts";

export const TOKENS: TokenVariable[] = ["RALPH_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"];
export const ENTERPRISE_TOKENS: TokenVariable[] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

export const options = {
  label,
  repo: {
    ...text("OWNER/NAME", "a repository, as OWNER/NAME", /^[\w-]+\/(?!\.\.?$)[\w.-]+$/),
    help: "the GitHub repository (default: the git remote's)",
  },
  milestone: {
    ...numeric<string | number, string>(text("TITLE", "the title or number of a milestone", /^[^\0]+$/), String),
    help: "only GitHub issues in this milestone",
  },
  assignee: { ...text("LOGIN", "a GitHub login"), help: "only GitHub issues that are assigned to this user" },
  "from-anyone": {
    ...toggle,
    storedAs: "fromAnyone",
    summary: "written by anyone",
    notForPlan: true,
    help: "also GitHub issues that nobody with write access wrote or labelled",
  },
} as const satisfies TrackerOptions;

export type GitHubFilters = Filters<typeof options>;
