import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent, RunEvent } from "../../core/events.ts";
import { required, type State } from "../../core/state.ts";
import { Notifier } from "../../services/notify/notifier.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { Follower } from "../../ui/follow.ts";
import type { Link } from "../temporal/client/link.ts";
import { relay, stop } from "../temporal/client/relay.ts";
import { type RunHost, runHost, type TerminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { warn } from "./temporal-sync.ts";

const POLL_MS = 50;
/** A follower makes these up, and the journal does not have them. */
const PROGRESS = /^(?:agent-activity|check-finished)$/;

export type Begin = (cancel: AbortSignal) => Promise<void>;

/** Starts a run on Temporal, and is to it what a local run's terminal is. Resolves to the exit code. */
export async function follow(link: Link, flags: Invocation["flags"], start: Begin): Promise<number> {
  const host = await runHost(flags);
  const { folder } = link.seat;
  let isPast = link.mirror.length > 0;
  let notifier: Notifier | undefined;
  const follower = new Follower(folder, (event: RunEvent, state) => {
    if (isPast) return;
    host.onEvent(event, state);
    notifier ??= notifierFor(state, folder, host);
    if (!PROGRESS.test(event.type)) notifier.hear(event as JournalEvent, state);
  });
  try {
    if (isPast) follower.catchUp(true);
    isPast = false;
    if (!(await hasBegun(start, host))) return host.exitCode(host.cancel.signal.reason);
    const state = await attend(link, host, follower);
    return host.exitCode(required(state.ending, "ending"));
  } finally {
    await notifier?.close();
    await host.close();
  }
}

/** False if a signal came first. */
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

async function attend(link: Link, host: RunHost, follower: Follower): Promise<State> {
  const { signal } = host.cancel;
  const failed = new AbortController();
  const fail = (error: unknown): void => failed.abort(error);
  let asking: AbortController | null = null;
  let isStopping = false;
  relay(link, host.say).catch(fail);
  for (; ; await sleep(POLL_MS)) {
    const { isOver } = link;
    const state = follower.catchUp(true);
    if (asking && (!state.awaitsPerson || signal.aborted || failed.signal.aborted)) asking.abort();
    failed.signal.throwIfAborted();
    if (isOver) return state;
    if (signal.aborted && !isStopping) stop(link, signal.reason, host.hurry).catch(fail);
    isStopping = signal.aborted;
    if (!state.awaitsPerson || isStopping || asking || !host.ask) continue;
    asking = new AbortController();
    host
      .ask({ folder: link.seat.folder, state }, asking.signal)
      .then(async (asked) => {
        if (asked === "later") await link.command({ kind: "later" });
        else asking = null;
      })
      .catch(fail);
  }
}

/** The targets' addresses never leave this machine, so it does the telling. */
function notifierFor(state: State, folder: string, { env, cancel, hurry }: RunHost): Notifier {
  const signals = { cancel: cancel.signal, hurry };
  const supervisor = new Supervisor(env, newOwnerMark(), signals);
  return new Notifier(
    { state, record: (fact) => fact.type === "notice" && warn(fact.text) },
    { folder, supervisor, lastChance: new ShutdownGrace(signals), trustedEnv: env },
  );
}
