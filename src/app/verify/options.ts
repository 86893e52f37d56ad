import type { Option } from "../../engine/settings/options.ts";

const GROUPS = ["Checks", "Proof", "Guard", "Sandbox"];
const FOR_RETRIES_AND_GOALS = ["on-fail", "max-attempts", "judge"];
const REVIEWER = ["agent", "model", "effort", "pass-env"];
const LIMITS = ["max-cost", "max-tokens", "max-time", "timeout", "idle-timeout", "check-timeout"];
const USAGE_LIMITS = ["max-usage", "allow-overage", "no-wait"];

/** Only these settings count for `ralph verify`, as flags or in the file. Hooks, pushes and the like are left out. */
export function appliesToVerify({ name, group }: Option): boolean {
  return GROUPS.includes(group)
    ? !FOR_RETRIES_AND_GOALS.includes(name)
    : [...REVIEWER, ...LIMITS, ...USAGE_LIMITS].includes(name);
}
