import { join, relative } from "node:path";
import { endings } from "../../core/endings.ts";
import type { JournalEvent } from "../../core/events.ts";
import type { Input } from "../../core/settings.ts";
import { required } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";
import { valueIn } from "./codec.ts";
import { JOURNAL_MEMO, type Page, type Start } from "./protocol.ts";
import { millisecondsOf, type Server } from "./server.ts";

/** The server answers a long poll within a minute, even with nothing. */
const LONG_POLL_MS = 70_000;
const PAGE_MS = 20_000;
/** The history gives this as the project's path, so that it reveals no machine's real path. */
export const NOWHERE = "/";

type Response = Awaited<ReturnType<Server["client"]["workflowService"]["getWorkflowExecutionHistory"]>>;
type HistoryEvent = NonNullable<NonNullable<Response["history"]>["events"]>[number];

/** Reads the part of a run's journal that one execution of its workflow has in its history. */
export class History {
  /** The execution's id is null until the first read has found the latest one. */
  execution: string | null;
  readonly events: JournalEvent[] = [];
  /** This names the execution that continues this one. It is `none` after the run's end, and null until it closes. */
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

  /** Returns the number of the journal's events up to the last one read. */
  get length(): number {
    return this.#start ? this.#start.from + this.events.length : 0;
  }

  async readAll(): Promise<this> {
    do await this.#read(false);
    while (this.#token);
    return this;
  }

  /** Waits for more events, or for the long poll to end. */
  async readMore(signal: AbortSignal): Promise<void> {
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

  /** An event may come twice, because a read without a page token begins again at the first one. */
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
    const cause = causeOfAbort(event);
    if (cause !== null) this.#addMissingEnding(cause, millisecondsOf(event.eventTime));
  }

  /** A workflow that is terminated cannot record its ending, so every reader adds the same one. */
  #addMissingEnding(cause: string, at: number): void {
    this.next = "none";
    const hasEnded =
      this.events.some(({ type }) => type === "run-ended") ||
      (this.events.length === 0 && this.start.state?.ending !== null);
    if (!hasEnded)
      this.events.push({ type: "run-ended", ...endings.cancelled(oneLine(cause, 200)), verified: false, at });
  }
}

function causeOfAbort(event: HistoryEvent): string | null {
  const terminated = event.workflowExecutionTerminatedEventAttributes;
  if (terminated) return terminated.reason || "a termination in Temporal";
  const isBroken =
    event.workflowExecutionFailedEventAttributes ??
    event.workflowExecutionTimedOutEventAttributes ??
    event.workflowExecutionCanceledEventAttributes;
  return isBroken ? "a failure of its workflow" : null;
}

export function movedTo(root: string, input: Input): Input {
  return { ...input, root, cwd: join(root, relative(input.root, input.cwd)) };
}
