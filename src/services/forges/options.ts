import { numeric, text, toggle } from "../../core/setting-kinds.ts";
import { type Filters, label, type TrackerOptions } from "../../tasks/trackers/definition.ts";

export const options = {
  label,
  repo: {
    ...text("OWNER/NAME", "a repository, as OWNER/NAME", /^[\w-][\w.-]*\/(?!\.\.?$)[\w.-]+$/),
    help: "the GitHub or Gitea repository (default: the git remote's)",
  },
  milestone: {
    ...numeric<string | number, string>(text("TITLE", "the title or number of a milestone", /^[^\0]+$/), String),
    help: "only GitHub or Gitea issues in this milestone",
  },
  assignee: { ...text("LOGIN", "a login"), help: "only GitHub or Gitea issues that are assigned to this user" },
  "from-anyone": {
    ...toggle,
    storedAs: "fromAnyone",
    summary: "written by anyone",
    notForPlan: true,
    help: "also GitHub or Gitea issues that nobody with write access wrote or labelled",
  },
} as const satisfies TrackerOptions;

export type IssueFilters = Filters<typeof options>;
