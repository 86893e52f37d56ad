import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { MachineError, UsageError } from "../../../core/errors.ts";
import { type Fact, JOURNAL_FORMAT } from "../../../core/events.ts";
import { reopensBlocked } from "../../../core/hand-over.ts";
import type { Settings } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import { some } from "../../../core/text.ts";
import type { Setup } from "../../../engine/session/setup.ts";
import { foldQuickly } from "../../../store/checkpoint.ts";
import { unreadMail } from "../../../store/mailbox.ts";
import type { Git } from "../../../system/git/git.ts";
import { refs } from "../../../system/git/refs.ts";
import { uncommittedPaths } from "../../../system/git/worktrees.ts";
import { makePrivateFolder } from "../../../system/home.ts";
import { History } from "../history.ts";
import { movedTo, NOWHERE } from "../paths.ts";
import { type Start, WORKFLOW, workflowId } from "../protocol.ts";
import { Remote } from "../remote.ts";
import { type Link, noWorker } from "./link.ts";
import { refuseSecrets, workersAgent } from "./preconditions.ts";

/** For a worker that was started a moment ago, and then for one that the server still lists. */
const PATIENCE_MS = { forPoller: 3000, forFirstEvent: 15_000 };
const POLL_MS = 100;

export interface Starter {
  hasPerson: boolean;
  /** Makes the start fail, and leave nothing running, unless a worker has taken the run up. Its reason is an `Ending`. */
  cancel: AbortSignal;
}

/** Pushes the commit to start from, and starts the workflow. Resolves once a worker has taken it up. */
export async function startRun(link: Link, git: Git, { input, settings }: Setup, starter: Starter): Promise<void> {
  const { runId, folder } = link.seat;
  const { hasPerson, cancel } = starter;
  await refuseIfUnserved(link, cancel);
  makePrivateFolder(folder);
  try {
    const { name } = required(input.temporal, "cluster").remote;
    await refuseSecrets(git, { input, settings }, folder);
    const remote = new Remote(git, name, { folder, stop: cancel });
    await remote.push([`HEAD:${refs.objects(runId, "start")}`]).catch((error: unknown) => {
      if (!(error instanceof MachineError)) throw error;
      throw new UsageError(error.message, `Ralph and its workers must be able to push to ${name}, with no prompt.`);
    });
    const agent = workersAgent(settings);
    const left = await uncommittedPaths(git);
    const text = `The run starts from your last commit, and does not see your uncommitted work in ${some(left)}.`;
    const opening: Fact[] = [
      { type: "run-started", format: JOURNAL_FORMAT, runId, input: movedTo(NOWHERE, input), settings, agent },
      ...(left.length > 0 ? [{ type: "notice", text } as const] : []),
    ];
    const start = { state: null, from: 0, previous: null, opening, hasPerson, pauseAsked: false, reopens: false };
    await begin(link, start, cancel);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

/** For a run that has ended, and whose mirror is up to date. */
export async function resumeRun(
  link: Link,
  { settings, retry, hasPerson, cancel }: Starter & { settings: Settings; retry: boolean },
): Promise<void> {
  const { folder } = link.seat;
  await refuseIfUnserved(link, cancel);
  const { state } = foldQuickly(folder);
  const mail = unreadMail(folder).filter(({ id }) => !state.mailRead.includes(id));
  const start: Start = {
    state: { ...state, input: movedTo(NOWHERE, state.input) },
    from: link.mirror.length,
    previous: link.history?.execution ?? null,
    opening: [...mail, { type: "run-resumed", settings, agent: workersAgent(settings) }],
    hasPerson,
    pauseAsked: false,
    reopens: retry || reopensBlocked(state),
  };
  await begin(link, start, cancel);
}

export async function refuseIfUnserved({ server }: Pick<Link, "server">, cancel?: AbortSignal): Promise<void> {
  await server.refuseIfAbsent();
  const giveUpAt = Date.now() + PATIENCE_MS.forPoller;
  while ((await server.pollers()) === 0) {
    if (Date.now() > giveUpAt) throw noWorker(server.address);
    await sleep(POLL_MS, null, { signal: cancel });
  }
}

async function begin(link: Link, start: Start, cancel: AbortSignal): Promise<void> {
  cancel.throwIfAborted();
  const { server, seat } = link;
  const id = workflowId(seat.runId);
  try {
    const { firstExecutionRunId } = await server.ask(({ workflow }) =>
      workflow.start(WORKFLOW, { workflowId: id, taskQueue: seat.address.taskQueue, args: [start] }),
    );
    const history = new History(server, id, firstExecutionRunId);
    const timeout = AbortSignal.timeout(PATIENCE_MS.forFirstEvent);
    const patience = AbortSignal.any([timeout, cancel]);
    while (history.events.length === 0 && !timeout.aborted && !cancel.aborted)
      await history.readOn(patience).catch((error: unknown) => patience.aborted || Promise.reject(error));
    if (history.events.length === 0) {
      await link.terminate("its command, as no worker took it up");
      throw noWorker(server.address);
    }
    link.history = history;
    link.mirror.append(history.events);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw server.explain(error);
    throw new UsageError(`The workflow of run ${seat.runId} is still open.`, "See `ralph status`, and try again.");
  }
}
