import { endings } from "../../core/endings.ts";
import type { JournalEvent } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";
import { valueIn } from "./codec.ts";
import { JOURNAL_MEMO, type Page, type Start } from "./protocol.ts";
import { millisecondsOf, type Server } from "./server.ts";

/** The server answers a long poll within a minute, even with nothing. */
const LONG_POLL_MS = 70_000;
const PAGE_MS = 20_000;

type Response = Awaited<ReturnType<Server["client"]["workflowService"]["getWorkflowExecutionHistory"]>>;
type HistoryEvent = NonNullable<NonNullable<Response["history"]>["events"]>[number];

/** The part of a run's journal that one execution of its workflow has in its history. */
export class History {
  /** Null until the first read has found the latest execution. */
  execution: string | null;
  readonly events: JournalEvent[] = [];
  /** The execution that goes on from this one, or `none` if it closed with the run. Null while it is open. */
  next: string | "none" | null = null;
  readonly #server: Server;
  readonly #workflowId: string;
  #start: Start | null = null;
  #token: Uint8Array | undefined;

  constructor(server: Server, workflowId: string, execution: string | null = null) {
    this.#server = server;
    this.#workflowId = workflowId;
    this.execution = execution;
  }

  get start(): Start {
    return required(this.#start, "start");
  }

  /** The number of the journal's events up to the last one read. */
  get length(): number {
    return this.#start ? this.#start.from + this.events.length : 0;
  }

  /** Reads all that there is now. */
  async readAll(): Promise<this> {
    do await this.#read(false);
    while (this.#token);
    return this;
  }

  /** Waits until there is more, or for a while. */
  async readOn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    // The SDK never takes its listener off a signal, so each read gets one of its own.
    const own = new AbortController();
    const abort = (): void => own.abort();
    signal.addEventListener("abort", abort);
    try {
      await this.#server.client.withAbortSignal(own.signal, () => this.#read(true));
    } finally {
      signal.removeEventListener("abort", abort);
    }
  }

  async #read(waitNewEvent: boolean): Promise<void> {
    const request = {
      namespace: this.#server.address.namespace,
      execution: { workflowId: this.#workflowId, runId: this.execution },
      nextPageToken: this.#token,
      waitNewEvent,
    };
    const { history, nextPageToken } = await this.#server.ask(
      ({ workflowService }) => workflowService.getWorkflowExecutionHistory(request),
      waitNewEvent ? LONG_POLL_MS : PAGE_MS,
    );
    for (const event of history?.events ?? []) this.#take(event);
    this.#token = nextPageToken.length > 0 ? nextPageToken : undefined;
  }

  /** With no token, a read begins again at the first event. */
  #take(event: HistoryEvent): void {
    const started = event.workflowExecutionStartedEventAttributes;
    if (started) {
      this.execution ??= required(started.originalExecutionRunId, "execution");
      this.#start ??= valueIn(required(started.input?.payloads?.[0], "input"));
    }
    const memo = event.workflowPropertiesModifiedEventAttributes?.upsertedMemo?.fields?.[JOURNAL_MEMO];
    const page = memo && valueIn<Page>(memo);
    if (page && page.from === this.length) this.events.push(...page.events);
    if (event.workflowExecutionCompletedEventAttributes) this.next = "none";
    this.next ??= event.workflowExecutionContinuedAsNewEventAttributes?.newExecutionRunId ?? null;
    const cause = breakOf(event);
    if (cause !== null) this.#breakOff(cause, millisecondsOf(event.eventTime));
  }

  /** The workflow had no chance to record its end, so every reader adds the same. */
  #breakOff(cause: string, at: number): void {
    this.next = "none";
    const hasEnded =
      this.events.some(({ type }) => type === "run-ended") ||
      (this.events.length === 0 && this.start.state?.ending !== null);
    if (!hasEnded)
      this.events.push({ type: "run-ended", ...endings.cancelled(oneLine(cause, 200)), verified: false, at });
  }
}

function breakOf(event: HistoryEvent): string | null {
  const terminated = event.workflowExecutionTerminatedEventAttributes;
  if (terminated) return terminated.reason || "a termination in Temporal";
  const isBroken =
    event.workflowExecutionFailedEventAttributes ??
    event.workflowExecutionTimedOutEventAttributes ??
    event.workflowExecutionCanceledEventAttributes;
  return isBroken ? "a failure of its workflow" : null;
}
