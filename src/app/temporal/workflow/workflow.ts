// The entry of the workflow's bundle. All that it imports must be deterministic.
import { CancellationScope, condition, continueAsNew, workflowInfo } from "@temporalio/workflow";
import type { Ending } from "../../../core/events.ts";
import { keepsWorkLocal } from "../../../core/local-work.ts";
import { runBranch } from "../../../core/run-branch.ts";
import { INTEGRATION } from "../../../core/schedule.ts";
import { hasPendingWork, isVerified, required, type State } from "../../../core/state.ts";
import { shellQuote } from "../../../core/text.ts";
import { withUndelivered } from "../../../core/undelivered.ts";
import type { Start } from "../protocol.ts";
import { drive } from "./driver.ts";
import { WorkflowJournal } from "./journal.ts";
import { Requests } from "./requests.ts";
import { RunningSteps } from "./running-steps.ts";
import { WorkerPool } from "./worker-pool.ts";

/** What the workers get, after a stop, to push what they have. */
const CLOSING_MS = 20_000;

export function ralphRun(start: Start): Promise<Ending> {
  const root = CancellationScope.current();
  // A cancellation is one more request to stop, after which there is still work to put away.
  return CancellationScope.nonCancellable(async () => {
    const ledger = new WorkflowJournal(start);
    const fleet = new WorkerPool(ledger);
    const requests = new Requests(start, ledger, fleet, root);
    const crew = new RunningSteps({ ledger, fleet, requests, reopens: start.reopens });

    const reached = await drive(crew);
    if (!reached) await fleet.dismissAll();
    const ending = requests.stopping ?? reached;
    if (ending) return finish(crew, ending);
    ledger.flush();
    return continueAsNew<typeof ralphRun>({
      state: ledger.state,
      from: ledger.length,
      previous: workflowInfo().runId,
      opening: [],
      hasPerson: requests.hasPerson,
      pauseAsked: requests.pauseAsked,
      reopens: crew.reopens,
    });
  });
}

async function finish(crew: RunningSteps, reached: Ending): Promise<Ending> {
  const { ledger, fleet } = crew;
  await close(crew);
  const ending = withBranch(crew, withLocalWork(ledger.state, reached));
  ledger.record({ type: "run-ended", ...ending, verified: ending.outcome === "complete" && isVerified(ledger.state) });
  ledger.flush();
  if (ledger.state.settings.hooks["after-run"]) {
    if (!fleet.seat(INTEGRATION))
      await condition(() => fleet.all.some((visit) => visit.isHere && visit.invitation.isTrunk), CLOSING_MS);
    if (fleet.seat(INTEGRATION))
      await fleet.seats.get(INTEGRATION)?.perform(INTEGRATION, { kind: "after-run", ending });
    else ledger.record({ type: "notice", text: "No worker was free to run the after-run hook.", lasting: true });
  }
  await fleet.dismissAll();
  ledger.flush();
  return ending;
}

/** Brings every lane, and the trunk, to rest. What is queued stays queued, and a worker that is too slow is left behind. */
async function close(crew: RunningSteps): Promise<void> {
  const { ledger, fleet, busy } = crew;
  for (const lane of busy) fleet.seats.get(lane)?.interrupt();
  const perform = async (lane: number, errand: Parameters<RunningSteps["send"]>[1]): Promise<void> => {
    if (fleet.seats.get(lane)?.isHere) crew.send(lane, errand);
    await condition(() => !busy.has(lane));
  };
  const closeOne = async (lane: number): Promise<void> => {
    await condition(() => !busy.has(lane));
    const { current } = (lane === INTEGRATION ? ledger.state : ledger.state.lanes[lane]) ?? {};
    if (current) await perform(lane, { kind: current.assessment ? "land" : "abandon" });
    if (lane !== INTEGRATION) return;
    if (ledger.state.merge) await perform(lane, { kind: "end-merge" });
    if (crew.owesNews) await perform(lane, { kind: "publish", isStopping: true });
  };
  let isClosed = false;
  const closing = Promise.all([...new Set([...fleet.seats.keys(), ...busy])].map(closeOne)).then(() => {
    isClosed = true;
  });
  if (!(await condition(() => isClosed, CLOSING_MS)))
    for (const lane of busy) fleet.seats.get(lane)?.drop("it was too slow to stop");
  await closing;
  fleet.forgetLost(busy);
  for (const lane of Object.keys(ledger.state.lanes)) crew.release(Number(lane));
}

/** The refs that the summary names for such work are not on the remote. */
function withLocalWork(state: State, ending: Ending): Ending {
  const hasAny = hasPendingWork(state) || state.setAside.length > 0 || state.tasks.some(({ block }) => block?.shelf);
  if (!hasAny || !keepsWorkLocal(state)) return ending;
  return { ...ending, reason: `${ending.reason}\nWork that was not accepted stays on the machine of its worker.` };
}

function withBranch({ ledger, owesNews }: RunningSteps, ending: Ending): Ending {
  const { runId, input, accepted, origin } = ledger.state;
  if (accepted?.files.head === origin?.head) return ending;
  const { name } = required(input.temporal, "cluster").remote;
  const rest = owesNews ? ", but for any that `ralph resume` has yet to add" : "";
  const reason = `${ending.reason}\nThe work is on the branch ${runBranch(runId)} of ${name}${rest}.`;
  if (owesNews && ending.outcome === "complete")
    return withUndelivered(ending, [
      { reason: `Not yet pushed to ${runBranch(runId)} on ${name}.`, next: "ralph resume" },
    ]);
  const take = `git pull --no-rebase ${shellQuote(name)} ${runBranch(runId)}`;
  return { ...ending, reason, next: ending.outcome === "complete" ? take : ending.next };
}
