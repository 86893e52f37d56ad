import { group, list, numeric, type Setting, text, toggle } from "../../core/setting-kinds.ts";
import { INPUT, SETTINGS } from "../../core/setting-table.ts";

const fixed = true;
const ISSUES = group("Issues", {
  label: { ...list(text("NAME", "the name of a label")), fixed, help: "only issues with this label" },
  repo: {
    ...text("OWNER/NAME", "a repository, as OWNER/NAME", /^[\w-]+\/(?!\.\.?$)[\w.-]+$/),
    fixed,
    help: "the GitHub repository (default: the git remote's)",
  },
  milestone: {
    ...numeric<string | number, string>(text("TITLE", "the title or number of a milestone", /^[^\0]+$/), String),
    fixed,
    help: "only GitHub issues in this milestone",
  },
  assignee: { ...text("LOGIN", "a GitHub login"), fixed, help: "only GitHub issues that are assigned to this user" },
  "from-anyone": { ...toggle, fixed, help: "also GitHub issues that nobody with write access wrote or labelled" },
  team: { ...text("KEY", "the key or name of a team"), fixed, help: "only Linear issues of this team" },
  project: { ...text("NAME", "the name of a project"), fixed, help: "only Linear issues in this project" },
});

/** Ralph's own settings and the trackers', in the order of the help, where the trackers' come after the input's. */
export const OPTIONS = { ...INPUT, ...ISSUES, ...SETTINGS };

export type OptionName = keyof typeof OPTIONS;
export type Option = Setting & { name: OptionName; group: (typeof OPTIONS)[OptionName]["group"] };

/** The same rows as a list. */
export const ALL_OPTIONS = Object.entries(OPTIONS).map(([name, row]) => ({ ...row, name }) as Option);
