import { endDeadRun } from "../../engine/session/launch.ts";
import { liveHolder, PLANNING } from "../../store/lock.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { describeStatus } from "../../ui/status.ts";
import { type Line, print } from "../../ui/terminal.ts";
import { terminalHost } from "./host.ts";
import { stopLiveRun, stopPlanning } from "./live-run.ts";
import { currentProject, currentRun } from "./project.ts";

export default async function cancel(): Promise<void> {
  const { project } = await currentProject();
  const holder = liveHolder(project);
  if (holder?.runId === PLANNING)
    return print([`\`ralph plan\` ${(await stopPlanning(project, holder)) ? "has stopped" : "is still stopping"}.`]);
  print(await cancelRun(await currentRun()));
}

export async function cancelRun(run: StoredRun): Promise<Line[]> {
  const { runId, input, ending } = run.state;
  if (ending && !run.holder) return [`Nothing is running. Run ${runId} has ended: ${ending.reason}`];
  if (run.holder) await stopLiveRun(run, run.holder);
  if (!loadRun(run.project, runId).state.ending) await endDeadRun(terminalHost(), { root: input.root, runId });
  const inSession = run.holder?.parked && run.state.phase === "running";
  return [
    ...describeStatus(loadRun(run.project, runId), Date.now()),
    ...(inSession
      ? ["Claude stops at its next tool call. A command of its own may still be running: Esc ends that."]
      : []),
  ];
}
