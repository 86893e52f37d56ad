import { setTimeout as sleep } from "node:timers/promises";
import { endings } from "../../../core/endings.ts";
import { UsageError } from "../../../core/errors.ts";
import type { Ending } from "../../../core/events.ts";
import { type Message, receive } from "../../../store/inbox.ts";
import { ON_TEMPORAL } from "../../../store/lock.ts";
import type { Signals } from "../protocol.ts";
import { workersAgent } from "./preconditions.ts";
import { type RunClient, RunNotFound } from "./run-client.ts";

const POST_MS = 100;
const RETRY_MS = 500;
const WATCH_MS = 2000;
/** The workflow gives its workers 20 s to stop. */
const LONGEST_STOP_MS = 35_000;

/** Updates the mirror, and sends the messages that other commands leave, until the run ends or the client closes. */
export async function followHistory(client: RunClient, say: (text: string) => void): Promise<void> {
  const isGoing = (): boolean => !client.closed.aborted && !client.isOver;
  const over = new AbortController();
  const pause = (ms: number): Promise<unknown> => sleep(ms, null, { signal: over.signal }).catch(() => {});
  const repeat = async (everyMs: number, step: () => Promise<void>): Promise<void> => {
    for (; !over.signal.aborted; await pause(everyMs)) await step().catch(unlessUsageError);
  };
  const reportStall = problemReporter(say, "The run goes on.");
  const background = [
    repeat(POST_MS, () => post(client)),
    repeat(WATCH_MS, async () => reportStall(await client.whyStalled())),
  ];

  const reportOutage = problemReporter(say, "The server answers again.");
  try {
    while (isGoing()) {
      try {
        await (client.history ? client.readMore() : client.catchUp({ files: true }));
        reportOutage(null);
      } catch (error) {
        if (client.closed.aborted) break;
        if (error instanceof RunNotFound) throw error;
        unlessUsageError(error);
        reportOutage(`No Temporal server answers at ${client.location.address.address}. Ralph keeps trying.`);
        client.history = null;
        await pause(RETRY_MS);
      }
    }
  } finally {
    over.abort();
    await Promise.allSettled(background);
  }
}

async function post(client: RunClient): Promise<void> {
  for (const message of receive(client.location.folder, ON_TEMPORAL.mark)) await client.command(commandFor(message));
  await client.postMail();
}

export function commandFor(message: Message): Signals["command"] {
  if (message.kind === "cancel") return { kind: "cancel", ending: endings.cancelled("ralph cancel") };
  const { settings } = message;
  return { kind: "record", fact: { type: "run-resumed", settings, agent: workersAgent(settings) } };
}

/**
 * Stops a run whose history is being followed. Only a worker can end a run in good order, so if none answers, or if
 * `hurry` aborts, the workflow is terminated.
 */
export async function stop(client: RunClient, ending: Ending, hurry?: AbortSignal): Promise<void> {
  const by = ending.reason.replace(/^Stopped by |\.$/g, "");
  const giveUpAt = Date.now() + LONGEST_STOP_MS;
  try {
    await client.command({ kind: "cancel", ending });
    while (!client.isOver) {
      const isStuck = hurry?.aborted || Date.now() > giveUpAt || (await client.whyStalled()) !== null;
      if (isStuck) return await client.terminate(hurry?.aborted ? by : `${by}, which no worker answered`);
      await sleep(2 * POST_MS);
    }
  } catch (error) {
    // The workflow has just closed.
    if (error instanceof RunNotFound) return;
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      `The run may not have stopped. ${error.message}`,
      "Type `ralph cancel` once it does. Workers that are cut off end their agents.",
    );
  }
}

/** Returns a function that reports each problem once, and says `resolved` when it has gone. */
function problemReporter(say: (text: string) => void, resolved: string): (problem: string | null) => void {
  let last: string | null = null;
  return (problem) => {
    if (problem !== last) say(problem ?? resolved);
    last = problem;
  };
}

function unlessUsageError(error: unknown): void {
  if (!(error instanceof UsageError)) throw error;
}
