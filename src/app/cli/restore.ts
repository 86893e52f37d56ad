import { EXIT_CODES } from "../../core/events.ts";
import { closePreviousRun, restoreInRun } from "../../engine/session/launch.ts";
import { refuseImpossibleResume, refuseMissingLogin } from "../../engine/session/resume-preconditions.ts";
import { type Approval, sendApproval } from "../../store/approvals.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { plainRunView } from "../../ui/text/plain-view.ts";
import { print } from "../../ui/text/terminal.ts";
import { terminalHost } from "./host.ts";

/** Carries out `ralph approve` on refused work, for a run that is not live. Resolves to the command's exit code. */
export async function restoreNow(run: StoredRun, approvals: Approval[], confirmations: string[]): Promise<number> {
  const { env } = process;
  const { input, runId, settings } = run.state;
  await refuseImpossibleResume(run, { settings, flags: {} }, env);
  await refuseMissingLogin(input, settings, env);
  const view = plainRunView(false);
  const host = terminalHost(view.show, env, view.say);
  await closePreviousRun(host, input.root, runId);

  for (const approval of approvals) sendApproval(run, approval);
  print(confirmations);
  const ending = await restoreInRun(host, { root: input.root, runId }).finally(view.close);
  if (ending.outcome === "cancelled") return host.exitCode(ending);
  const { refusedWork = [] } = loadRun(run.project, runId).state;
  const isLeft = ({ kind, task }: Approval): boolean =>
    kind === "refused" && refusedWork.some((work) => work.task === (task?.id ?? null));
  return approvals.some(isLeft) ? EXIT_CODES["checks-failed"] : 0;
}
