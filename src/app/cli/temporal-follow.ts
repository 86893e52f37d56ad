import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent, RunEvent } from "../../core/events.ts";
import { required, type State } from "../../core/state.ts";
import { Notifier } from "../../services/notify/notifier.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { Follower } from "../../ui/follow.ts";
import { followHistory, stop } from "../temporal/client/follow.ts";
import type { RunClient } from "../temporal/client/run-client.ts";
import { type RunHost, runHost, type TerminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { warn } from "./temporal-sync.ts";

const POLL_MS = 50;
/** The `Follower` derives these events from logs, and the journal does not have them. */
const PROGRESS = /^(?:agent-activity|check-finished)$/;

export type Begin = (cancel: AbortSignal) => Promise<void>;

/** Starts a run on Temporal, and shows and steers it as a local run's terminal does. Resolves to the exit code. */
export async function follow(client: RunClient, flags: Invocation["flags"], start: Begin): Promise<number> {
  const host = await runHost(flags);
  const { folder } = client.location;
  let isPast = client.mirror.length > 0;
  let notifier: Notifier | undefined;
  const follower = new Follower(folder, (event: RunEvent, state) => {
    if (isPast) return;
    host.onEvent(event, state);
    notifier ??= notifierFor(state, folder, host);
    if (!PROGRESS.test(event.type)) notifier.onEvent(event as JournalEvent, state);
  });
  try {
    if (isPast) follower.catchUp(true);
    isPast = false;
    if (!(await hasBegun(start, host))) return host.exitCode(host.cancel.signal.reason);
    const state = await watchUntilEnd(client, host, follower);
    return host.exitCode(required(state.ending, "ending"));
  } finally {
    await notifier?.close();
    await host.close();
  }
}

/** Starts the run. Resolves to false if a signal such as Ctrl+C came first. */
export async function hasBegun(start: Begin, { cancel: { signal }, say }: TerminalHost): Promise<boolean> {
  try {
    await start(signal);
    return true;
  } catch (error) {
    if (!signal.aborted) throw error;
    say(`${signal.reason.reason} No work was begun.`);
    return false;
  }
}

async function watchUntilEnd(client: RunClient, host: RunHost, follower: Follower): Promise<State> {
  const { signal } = host.cancel;
  const failed = new AbortController();
  const fail = (error: unknown): void => failed.abort(error);
  let asking: AbortController | null = null;
  let isStopping = false;
  followHistory(client, host.say).catch(fail);
  for (; ; await sleep(POLL_MS)) {
    const { isOver } = client;
    const state = follower.catchUp(true);
    if (asking && (!state.awaitsPerson || signal.aborted || failed.signal.aborted)) asking.abort();
    failed.signal.throwIfAborted();
    if (isOver) return state;
    if (signal.aborted && !isStopping) stop(client, signal.reason, host.hurry).catch(fail);
    isStopping = signal.aborted;
    if (!state.awaitsPerson || isStopping || asking || !host.ask) continue;
    asking = new AbortController();
    host
      .ask({ folder: client.location.folder, state }, asking.signal)
      .then(async (asked) => {
        if (asked === "later") await client.command({ kind: "later" });
        else asking = null;
      })
      .catch(fail);
  }
}

/** The addresses for notifications are secrets that never leave this machine, so this command sends them. */
function notifierFor(state: State, folder: string, { env, cancel, hurry }: RunHost): Notifier {
  const signals = { cancel: cancel.signal, hurry };
  const supervisor = new Supervisor(env, newOwnerMark(), signals);
  return new Notifier(
    { state, record: (fact) => fact.type === "notice" && warn(fact.text) },
    { folder, supervisor, shutdownGrace: new ShutdownGrace(signals), trustedEnv: env },
  );
}
