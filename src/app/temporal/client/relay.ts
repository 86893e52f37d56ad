import { setTimeout as sleep } from "node:timers/promises";
import { endings } from "../../../core/endings.ts";
import { UsageError } from "../../../core/errors.ts";
import type { Ending } from "../../../core/events.ts";
import { type Message, receive } from "../../../store/inbox.ts";
import { ON_TEMPORAL } from "../../../store/runner.ts";
import type { Signals } from "../protocol.ts";
import { type Link, RunNotFound } from "./link.ts";
import { workersAgent } from "./preconditions.ts";

const POST_MS = 100;
const RETRY_MS = 500;
const WATCH_MS = 2000;
/** The workflow gives its workers 20 s to stop. */
const LONGEST_STOP_MS = 35_000;

/** Keeps the mirror up to date, and passes on what is left in the run's folder, until the run or the link is over. */
export async function relay(link: Link, say: (text: string) => void): Promise<void> {
  const isGoing = (): boolean => !link.closed.aborted && !link.isOver;
  const over = new AbortController();
  const pause = (ms: number): Promise<unknown> => sleep(ms, null, { signal: over.signal }).catch(() => {});
  const repeat = async (everyMs: number, step: () => Promise<void>): Promise<void> => {
    for (; !over.signal.aborted; await pause(everyMs)) await step().catch(unlessUsageError);
  };
  const watching = sayChanges(say, "The run goes on.");
  const errands = [repeat(POST_MS, () => post(link)), repeat(WATCH_MS, async () => watching(await link.obstacle()))];

  const reaching = sayChanges(say, "The server answers again.");
  try {
    while (isGoing()) {
      try {
        await (link.history ? link.readOn() : link.catchUp({ files: true }));
        reaching(null);
      } catch (error) {
        if (link.closed.aborted) break;
        if (error instanceof RunNotFound) throw error;
        unlessUsageError(error);
        reaching(`No Temporal server answers at ${link.seat.address.address}. Ralph keeps trying.`);
        link.history = null;
        await pause(RETRY_MS);
      }
    }
  } finally {
    over.abort();
    await Promise.allSettled(errands);
  }
}

async function post(link: Link): Promise<void> {
  for (const message of receive(link.seat.folder, ON_TEMPORAL.mark)) await link.command(commandFor(message));
  await link.postMail();
}

export function commandFor(message: Message): Signals["command"] {
  if (message.kind === "pause") return message;
  if (message.kind === "cancel") return { kind: "cancel", ending: endings.cancelled("ralph cancel") };
  const { settings } = message;
  return { kind: "record", fact: { type: "run-resumed", settings, agent: workersAgent(settings) } };
}

/** For a link that is being relayed. Only a worker can end a run in good order: with none, or on `hurry`, it is terminated. */
export async function stop(link: Link, ending: Ending, hurry?: AbortSignal): Promise<void> {
  const by = ending.reason.replace(/^Stopped by |\.$/g, "");
  const giveUpAt = Date.now() + LONGEST_STOP_MS;
  try {
    await link.command({ kind: "cancel", ending });
    while (!link.isOver) {
      const isStuck = hurry?.aborted || Date.now() > giveUpAt || (await link.obstacle()) !== null;
      if (isStuck) return await link.terminate(hurry?.aborted ? by : `${by}, which no worker answered`);
      await sleep(2 * POST_MS);
    }
  } catch (error) {
    // It has just closed.
    if (error instanceof RunNotFound) return;
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(
      `The run may not have stopped. ${error.message}`,
      "Type `ralph cancel` once it does. Workers that are cut off end their agents.",
    );
  }
}

/** Says a trouble once, and once that it is over. */
function sayChanges(say: (text: string) => void, allClear: string): (trouble: string | null) => void {
  let last: string | null = null;
  return (trouble) => {
    if (trouble !== last) say(trouble ?? allClear);
    last = trouble;
  };
}

function unlessUsageError(error: unknown): void {
  if (!(error instanceof UsageError)) throw error;
}
