// This file is the entry of the workflow's bundle, so all that it imports must be deterministic.
import { CancellationScope, condition, continueAsNew, workflowInfo } from "@temporalio/workflow";
import { withUndelivered } from "../../../core/endings.ts";
import { type Ending, isFinished } from "../../../core/events.ts";
import { INTEGRATION, laneState } from "../../../core/lanes.ts";
import { keepsWorkLocal } from "../../../core/local-work.ts";
import { loop } from "../../../core/loop.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { canSync } from "../../../core/schedule.ts";
import { hasPendingWork, required, type State } from "../../../core/state.ts";
import type { WorkStep } from "../../../core/step.ts";
import { shellQuote } from "../../../core/text.ts";
import { isVerified } from "../../../core/verified.ts";
import type { Start } from "../protocol.ts";
import { WorkflowDriver } from "./driver.ts";

/** After a stop, the workers get this long to push what they have. */
const CLOSING_MS = 20_000;
const NOT_SYNCED = {
  reason: "No worker was able to send the last commits, pull request or updates of issues.",
  next: "ralph resume",
};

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

async function finish(driver: WorkflowDriver, reached: Ending): Promise<Ending> {
  const { journal, workers } = driver;
  const closed = await closeOpenWork(driver, reached);
  const explained = withBranch(journal.state, withLocalWork(journal.state, closed), isUnsynced(driver));
  // If the last sync has told the user what to do next, that advice comes before the advice to pull the branch.
  const ending = closed.next === reached.next ? explained : { ...explained, next: closed.next };
  journal.record({
    type: "run-ended",
    ...ending,
    verified: ending.outcome === "complete" && isVerified(journal.state),
  });
  journal.flush();
  if (journal.state.settings.hooks["after-run"]) {
    if (!workers.assign(INTEGRATION))
      await condition(() => workers.all.some((lease) => lease.isActive && lease.request.isIntegration), CLOSING_MS);
    if (workers.assign(INTEGRATION))
      await workers.assigned.get(INTEGRATION)?.perform(INTEGRATION, { kind: "after-run", ending });
    else journal.record({ type: "notice", text: "No worker was free to run the after-run hook.", lasting: true });
  }
  await workers.dismissAll();
  journal.flush();
  return ending;
}

/**
 * Closes every open iteration, lane and merge, and syncs for the last time. A worker that is too slow is left behind.
 * Resolves to the ending, with anything that the last sync has added to it.
 */
async function closeOpenWork(driver: WorkflowDriver, reached: Ending): Promise<Ending> {
  const { workers, running, requests } = driver;
  const { busy } = running;
  const { input, settings } = driver.state;
  const usesServices = input.tracker !== null || settings.push || settings.pullRequest;
  let synced: Ending | null = null;
  let hasFailed = false;
  let isOutOfTime = false;
  for (const lane of busy) workers.assigned.get(lane)?.interrupt();
  const perform = async (lane: number, step: WorkStep): Promise<void> => {
    const lease = workers.assigned.get(lane);
    if (!lease?.isActive) return;
    running.start({ lane, step }, async () => {
      const response = await lease.perform(lane, step);
      synced ??= response?.result ?? null;
      hasFailed ||= lane === INTEGRATION && Boolean(response?.ending);
      return !response?.ending && lease.isActive;
    });
    await condition(() => !busy.has(lane));
  };
  const closeLane = async (lane: number): Promise<void> => {
    await condition(() => !busy.has(lane));
    const current = laneState(driver.state, lane)?.current;
    if (current) await perform(lane, { kind: current.assessment ? "land" : "abandon" });
    if (lane !== INTEGRATION) return;
    if (driver.state.merge) await perform(lane, { kind: "end-merge" });
    if (usesServices || isUnsynced(driver)) await perform(lane, { kind: "final-sync", ending: reached });
    if (!usesServices || synced || hasFailed || isOutOfTime) return;
    // The worker is lost, and only a worker can open the pull request or update the tracker.
    while (!isOutOfTime) {
      workers.forgetLost(busy);
      if (workers.assign(lane)) return closeLane(lane);
      await Promise.race([driver.nextChange(), condition(() => isOutOfTime)]);
    }
  };
  let isClosed = false;
  const closing = Promise.all([...new Set([INTEGRATION, ...workers.assigned.keys(), ...busy])].map(closeLane)).then(
    () => {
      isClosed = true;
    },
  );
  // The time limit starts only at a stop, because a tracker or a forge may ask the last sync to wait.
  if (usesServices) await condition(() => isClosed || requests.stopping !== null);
  isOutOfTime = !(await condition(() => isClosed, CLOSING_MS));
  if (isOutOfTime) for (const lane of busy) workers.assigned.get(lane)?.drop("it was too slow to stop");
  await closing;
  workers.forgetLost(busy);
  for (const lane of Object.keys(driver.state.lanes)) driver.release(Number(lane));
  return synced ?? withUndelivered(reached, usesServices ? [NOT_SYNCED] : []);
}

function isUnsynced({ running, state }: WorkflowDriver): boolean {
  return running.needsSync && canSync(state);
}

/** The summary names refs for unaccepted work, so the ending must say that those are not on the remote. */
function withLocalWork(state: State, ending: Ending): Ending {
  const hasAny = hasPendingWork(state) || state.setAside.length > 0 || state.tasks.some(({ block }) => block?.shelf);
  if (!hasAny || !keepsWorkLocal(state)) return ending;
  return { ...ending, reason: `${ending.reason}\nWork that was not accepted stays on the machine of its worker.` };
}

function withBranch({ runId, input, settings, accepted, origin }: State, ending: Ending, isBehind: boolean): Ending {
  if (accepted?.files.head === origin?.head) return ending;
  const { name } = required(input.temporal, "cluster").remote;
  const rest = isBehind ? ", but for any that `ralph resume` has yet to add" : "";
  const reason = `${ending.reason}\nThe work is on the branch ${runBranch(runId)} of ${name}${rest}.`;
  if (isBehind && isFinished(ending.outcome))
    return withUndelivered(ending, [
      { reason: `Not yet pushed to ${runBranch(runId)} on ${name}.`, next: "ralph resume" },
    ]);
  const take = `git pull --no-rebase ${shellQuote(name)} ${runBranch(runId)}`;
  if (!isFinished(ending.outcome) || settings.pullRequest) return { ...ending, reason };
  return { ...ending, reason, next: ending.outcome === "complete" ? take : `${take}; then ${ending.next}` };
}
