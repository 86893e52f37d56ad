import type { CheckResult } from "../../core/checks.ts";
import { UsageError } from "../../core/errors.ts";
import { oneLine, sentence } from "../../core/text.ts";
import type { Run } from "../context.ts";

const READ_ONLY = /read-only file system|EROFS/i;
const REFUSED_WRITE = "The sandbox refused a command's write";
export const ALLOW_WRITE = "If it needs that path, add --allow-write PATH.";
const DENIED = /read-only file system|EROFS|permission denied|EACCES|operation not permitted|EPERM/i;

/**
 * Refuses a check that could never pass because it is confined. `again` runs it once more. Call this only before an
 * agent has worked, since the check would then run that agent's code outside.
 */
export async function refuseConfinedFailure(
  first: CheckResult,
  again: (how: { unconfined: boolean }) => Promise<CheckResult>,
): Promise<void> {
  if (first.passed || first.timedOut || !(await again({ unconfined: true })).passed) return;
  const denied = first.excerpt.split("\n").find((line) => DENIED.test(line));
  // With no sign of a refusal, the check may have failed by chance.
  if (!denied && (await again({ unconfined: false })).passed) return;
  const said = oneLine(denied ?? first.excerpt, 300);
  throw new UsageError(
    `\`${oneLine(first.command, 100)}\` fails inside the sandbox, and passes outside it${said ? `: ${said}` : ""}.`,
    "Add --allow-write with the path that it needs to write or read, or add --no-sandbox.",
  );
}

/** Warns once in a run of a write that the sandbox refused. A hook or a new tool may cause one after the baseline. */
export function noteRefusedWrite(run: Run, { passed, excerpt }: CheckResult): void {
  const line = !passed && run.state.iterations > 0 && refusedWriteIn(run, excerpt);
  if (!line || run.state.warnings.some((text) => text.startsWith(REFUSED_WRITE))) return;
  const text = `${REFUSED_WRITE}: ${sentence(oneLine(line, 200))} ${ALLOW_WRITE}`;
  run.record({ type: "notice", text, lasting: true });
}

/** Finds the line in a confined command's output that reports a write which the sandbox refused. */
export function refusedWriteIn(run: Run, output: string): string | undefined {
  return run.sandbox?.canLift?.() ? output.split("\n").find((line) => READ_ONLY.test(line)) : undefined;
}
