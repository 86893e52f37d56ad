import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { WorkflowExecutionAlreadyStartedError } from "@temporalio/client";
import { MachineError, UsageError } from "../../../core/errors.ts";
import { type Fact, JOURNAL_FORMAT } from "../../../core/events.ts";
import { reopensBlocked } from "../../../core/hand-over.ts";
import { MOST_IN_RUN } from "../../../core/lessons.ts";
import { runBranch } from "../../../core/run-branch.ts";
import type { Settings } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import { some } from "../../../core/text.ts";
import type { Setup } from "../../../engine/session/setup.ts";
import { type Destination, newPublication } from "../../../services/publish/destination.ts";
import { foldQuickly } from "../../../store/checkpoint.ts";
import { readLessons } from "../../../store/lessons.ts";
import { unreadMail } from "../../../store/mailbox.ts";
import { uncommittedPaths } from "../../../system/git/checkouts/worktrees.ts";
import type { Git } from "../../../system/git/git.ts";
import { refs } from "../../../system/git/refs.ts";
import { makePrivateFolder, projectOfRun } from "../../../system/home.ts";
import { History, movedTo, NOWHERE } from "../history.ts";
import { type Start, WORKFLOW, workflowId } from "../protocol.ts";
import { Remote } from "../remote.ts";
import { refuseSecrets, workersAgent } from "./preconditions.ts";
import { noWorker, type RunClient } from "./run-client.ts";

/** A worker that has just started may not be listed yet, and one that is listed may have gone. */
const WAIT_MS = { forPoller: 3000, forFirstEvent: 15_000 };
const POLL_MS = 100;

export interface StartOptions {
  hasPerson: boolean;
  /** Unless a worker has taken the run up, this signal fails the start and leaves nothing running. Its reason is an `Ending`. */
  cancel: AbortSignal;
}

/** Pushes the commit to start from, and starts the workflow. Resolves once a worker has taken it up. */
export async function startRun(
  client: RunClient,
  git: Git,
  { input, settings, destination }: Setup,
  options: StartOptions,
): Promise<void> {
  const { runId, folder } = client.location;
  const { hasPerson, cancel } = options;
  await refuseIfUnserved(client, cancel);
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
    const lessons = readLessons(projectOfRun(folder)).slice(0, MOST_IN_RUN);
    const opening: Fact[] = [
      {
        type: "run-started",
        format: JOURNAL_FORMAT,
        runId,
        input: movedTo(NOWHERE, input),
        settings,
        agent,
        ...(lessons.length > 0 && { lessons }),
      },
      ...(destination ? publicationFacts(runId, destination) : []),
      ...(left.length > 0 ? [{ type: "notice", text } as const] : []),
    ];
    const start = { state: null, from: 0, previous: null, opening, hasPerson, pauseAsked: false, reopens: false };
    await startWorkflow(client, start, cancel);
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

/** Only the user's clone can tell where `--push` and `--pr` should go, so the workers take that from the journal. */
function publicationFacts(runId: string, destination: Destination): Fact[] {
  const branch = destination.pullRequest ? runBranch(runId) : destination.branch;
  const { publication, notice } = newPublication({ ...destination, branch });
  return [{ type: "sync-saved", records: { publication } }, notice];
}

/** Starts a new execution of a run that has ended. The mirror must be up to date. */
export async function resumeRun(
  client: RunClient,
  { settings, retry, hasPerson, cancel }: StartOptions & { settings: Settings; retry: boolean },
): Promise<void> {
  const { folder } = client.location;
  await refuseIfUnserved(client, cancel);
  const { state } = foldQuickly(folder);
  const mail = unreadMail(folder).filter(({ id }) => !state.mailRead.includes(id));
  const start: Start = {
    state: { ...state, input: movedTo(NOWHERE, state.input) },
    from: client.mirror.length,
    previous: client.history?.execution ?? null,
    opening: [...mail, { type: "run-resumed", settings, agent: workersAgent(settings) }],
    hasPerson,
    pauseAsked: false,
    reopens: retry || reopensBlocked(state),
  };
  await startWorkflow(client, start, cancel);
}

export async function refuseIfUnserved({ server }: Pick<RunClient, "server">, cancel?: AbortSignal): Promise<void> {
  await server.refuseIfAbsent();
  const giveUpAt = Date.now() + WAIT_MS.forPoller;
  while ((await server.pollers()) === 0) {
    if (Date.now() > giveUpAt) throw noWorker(server.address);
    await sleep(POLL_MS, null, { signal: cancel });
  }
}

async function startWorkflow(client: RunClient, start: Start, cancel: AbortSignal): Promise<void> {
  cancel.throwIfAborted();
  const { server, location } = client;
  const id = workflowId(location.runId);
  try {
    const { firstExecutionRunId } = await server.ask(({ workflow }) =>
      workflow.start(WORKFLOW, { workflowId: id, taskQueue: location.address.taskQueue, args: [start] }),
    );
    const history = new History(server, id, firstExecutionRunId);
    const timeout = AbortSignal.timeout(WAIT_MS.forFirstEvent);
    const deadline = AbortSignal.any([timeout, cancel]);
    while (history.events.length === 0 && !timeout.aborted && !cancel.aborted)
      await history.readMore(deadline).catch((error: unknown) => deadline.aborted || Promise.reject(error));
    if (history.events.length === 0) {
      await client.terminate("its command, as no worker took it up");
      throw noWorker(server.address);
    }
    client.history = history;
    client.mirror.append(history.events);
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw server.explain(error);
    throw new UsageError(`The workflow of run ${location.runId} is still open.`, "See `ralph status`, and try again.");
  }
}
