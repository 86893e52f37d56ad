import { dirname, resolve } from "node:path";
import type { Settings } from "../../core/settings.ts";
import { isWithin, realPath } from "../../system/files/paths.ts";
import { hidesCommands } from "../../system/process/shell-syntax.ts";
import type { Call } from "../agent.ts";
import { EVERY_COMMAND, type Grant, missingRules, standardGrant } from "../permissions.ts";

export interface Tool {
  kind: string;
  title: string;
  command: string | null;
  paths: string[];
}

const READ_TOOLS = ["read", "search", "think"];
export const WRITE_TOOLS = ["edit", "delete", "move"];

/** Answers a request for permission. `missing` lists the `--allow` rules that would lift a refusal. */
export function decidePermission(tool: Tool, call: Call, settings: Settings): { allowed: boolean; missing: string[] } {
  if (READ_TOOLS.includes(tool.kind)) return { allowed: true, missing: [] };
  if (call.readOnly) return { allowed: false, missing: [] };
  const missing = settings.permissions === "full" ? [] : missingFor(tool, call, standardGrant(settings, call));
  return { allowed: missing.length === 0, missing };
}

function missingFor({ kind, title, command, paths }: Tool, { cwd, checks }: Call, grant: Grant): string[] {
  if (WRITE_TOOLS.includes(kind)) {
    const folders = [cwd, realPath(cwd), ...grant.folders];
    const outside = paths.map((path) => resolve(cwd, path)).filter((path) => !isWithin(path, folders));
    return outside.map((path) => dirname(path).replace(/\/?$/, "/"));
  }
  if (kind !== "execute") return grant.tools.includes(kind) ? [] : [`tool:${kind}`];
  const line = command ?? title;
  if (grant.commands === null || checks.includes(line)) return [];
  return line.trim() === "" || hidesCommands(line) ? [EVERY_COMMAND] : missingRules(line, grant);
}
