// The entry of the workflow's bundle. All that it imports must be deterministic.
import { CancellationScope, continueAsNew, workflowInfo } from "@temporalio/workflow";
import type { Ending } from "../../../core/events.ts";
import { loop } from "../../../core/loop.ts";
import type { Start } from "../protocol.ts";
import { WorkflowDriver } from "./driver.ts";
import { finish } from "./finish.ts";

export function ralphRunV2(start: Start): Promise<Ending> {
  const root = CancellationScope.current();
  // A cancellation is one more request to stop, after which the open work must still be saved.
  return CancellationScope.nonCancellable(async () => {
    const driver = new WorkflowDriver(start, root);
    const { journal, workers, requests } = driver;

    const reached = await loop(driver, driver.running);
    if (!reached && !requests.stopping) await workers.dismissAll();
    const ending = requests.stopping ?? reached;
    if (ending) return finish(driver, ending);
    journal.flush();
    return continueAsNew<typeof ralphRunV2>({
      state: journal.state,
      from: journal.length,
      previous: workflowInfo().runId,
      opening: [],
      hasPerson: requests.hasPerson,
      pauseAsked: requests.pauseAsked,
      reopens: driver.reopens,
    });
  });
}
