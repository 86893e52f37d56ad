import type { CheckResult } from "../core/checks.ts";
import { UsageError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";

const DENIED = /read-only file system|EROFS|permission denied|EACCES|operation not permitted|EPERM/i;

/**
 * Refuses a check that could never pass because it is confined. `again` runs it once more. Call this only before an agent
 * has worked, since the check would then run that agent's code outside.
 */
export async function refuseConfinedFailure(
  first: CheckResult,
  again: (how: { unconfined: boolean }) => Promise<CheckResult>,
): Promise<void> {
  if (first.passed) return;
  const second = await again({ unconfined: false });
  if (second.passed || !(await again({ unconfined: true })).passed) return;
  const denied = second.excerpt.split("\n").find((line) => DENIED.test(line));
  const said = oneLine(denied ?? second.excerpt, 300);
  throw new UsageError(
    `\`${oneLine(first.command, 100)}\` fails inside the sandbox, and passes outside it${said ? `: ${said}` : ""}.`,
    "Add --allow-write with the path that it needs to write or read, or add --no-sandbox.",
  );
}
