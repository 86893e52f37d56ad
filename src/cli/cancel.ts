import { loadRun } from "../journal/runs.ts";
import { endDeadRun } from "../run/launch.ts";
import { describeStatus } from "../views/status.ts";
import { print } from "../views/terminal.ts";
import { terminalHost } from "./host.ts";
import { stopLiveRun } from "./live-run.ts";
import { currentRun } from "./project.ts";

export default async function cancel(): Promise<void> {
  const run = await currentRun();
  const { runId, input, ending } = run.state;
  if (ending && !run.holder) return print([`Nothing is running. Run ${runId} has ended: ${ending.reason}`]);
  if (run.holder) await stopLiveRun(run, run.holder);
  if (!loadRun(run.project, runId).state.ending)
    await endDeadRun(
      terminalHost(() => {}),
      { root: input.root, runId },
    );
  print(describeStatus(loadRun(run.project, runId), Date.now()));
}
