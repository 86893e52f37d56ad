import type { TokenVariable } from "../../tasks/trackers/definition.ts";

export const TOKENS: TokenVariable[] = ["RALPH_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"];
export const ENTERPRISE_TOKENS: TokenVariable[] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
