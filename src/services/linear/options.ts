import { text } from "../../core/setting-kinds.ts";
import { type Filters, label, type TokenVariable } from "../../tasks/trackers/definition.ts";

export const TOKENS: TokenVariable[] = ["RALPH_LINEAR_API_KEY", "LINEAR_API_KEY"];

export const options = {
  label,
  team: { ...text("KEY", "the key or name of a team"), help: "only Linear issues of this team" },
  project: { ...text("NAME", "the name of a project"), help: "only Linear issues in this project" },
};

export type LinearFilters = Filters<typeof options>;
