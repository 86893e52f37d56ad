import { stringify } from "smol-toml";
import type { Settings } from "../../core/settings.ts";
import type { Call } from "../agent.ts";
import type { Grant } from "../permissions.ts";

const READING = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"];
/** Of 0 to 999. Any rule of the user's that denies outranks it. */
const LOWEST = 0;

/** Rules for the CLI's policy engine. `auto_edit` alone has no shell at all. */
export function policyFor({ readOnly }: Call, { commands, tools }: Grant): string {
  const shell = { toolName: "run_shell_command", allowRedirection: true, allowCommandSubstitution: true };
  const allowed = [
    { ...shell, ...(commands && { commandPrefix: commands }) },
    ...tools.map((toolName) => ({ toolName })),
  ];
  const rule = readOnly
    ? [
        { toolName: READING, decision: "allow", priority: 999 },
        { toolName: "*", decision: "deny", priority: 998 },
      ]
    : allowed.map((each) => ({ ...each, decision: "allow", priority: LOWEST }));
  return stringify({ rule });
}

/** `--policy` takes the place of the user's own policies, unless they are named too. */
export function permissionArguments(
  { readOnly }: Call,
  { permissions }: Settings,
  policies: { ralphs: string; users: string },
): string[] {
  if (readOnly) return ["--approval-mode", "default", "--policy", policies.ralphs];
  const mode = permissions === "full" ? ["yolo"] : ["auto_edit", "--policy", policies.ralphs];
  return ["--approval-mode", ...mode, "--policy", policies.users];
}
