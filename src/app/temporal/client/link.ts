import { MachineError, UsageError } from "../../../core/errors.ts";
import type { JournalEvent } from "../../../core/events.ts";
import { runBranch } from "../../../core/run-branch.ts";
import type { Cluster } from "../../../core/settings.ts";
import { required, type State } from "../../../core/state.ts";
import { foldQuickly } from "../../../store/checkpoint.ts";
import { discardMail, unreadMail } from "../../../store/mailbox.ts";
import { addressFile, currentCluster } from "../../../store/server-address.ts";
import { History } from "../history.ts";
import { writeWhole } from "../logs.ts";
import { type Signals, type Start, workflowId } from "../protocol.ts";
import { isNotFound, millisecondsOf, Server } from "../server.ts";
import { Mirror, type Seat } from "./mirror.ts";

/** Longer than it takes the server to give up on one worker, and to ask the others. */
const UNANSWERED_MS = 6000;
/** Nothing that these name is new on the remote. */
const WITHOUT_FILES = /^(?:run-started|lane-|iteration-started|agent-usage|opinion-usage|merge-started|wait-|person-)/;

export class RunNotFound extends UsageError {}

/** This machine's line to one run: it brings the mirror up to date, and carries commands. */
export class Link {
  readonly server: Server;
  readonly mirror: Mirror;
  readonly seat: Seat;
  /** That of the latest execution, once it has been read. */
  history: History | null = null;
  readonly #say: (text: string) => void;
  readonly #posted = new Set<string>();
  readonly #closed = new AbortController();
  #lacksFiles = false;
  #remote: Cluster["remote"] | undefined;

  constructor(seat: Seat, env: NodeJS.ProcessEnv, say: (text: string) => void) {
    this.server = new Server(seat.address, env);
    this.mirror = new Mirror(seat, env);
    this.seat = seat;
    this.#say = say;
  }

  static seatOf({ folder, state: { runId, input } }: { folder: string; state: State }): Seat {
    const address = currentCluster(folder, required(input.temporal, "cluster"));
    return { runId, folder, root: input.root, address };
  }

  /** Has later commands call this server, though the journal may name an address that it once had. */
  keepAddress(): void {
    const { address, namespace } = this.seat.address;
    writeWhole(addressFile(this.seat.folder), JSON.stringify({ address, namespace }));
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** The run's workflow has closed, and the mirror has all of it. */
  get isOver(): boolean {
    return this.history?.next === "none" && this.history.length <= this.mirror.length;
  }

  /** Reads what the mirror lacks, through as many earlier executions as that takes. */
  async catchUp({ files }: { files: boolean }): Promise<void> {
    const read = (execution: string | null): Promise<History> =>
      this.#explained(new History(this.server, workflowId(this.seat.runId), execution).readAll());
    const latest = await read(null);
    const chain = [latest];
    for (let first = latest; first.start.from > this.mirror.length; chain.unshift(first))
      first = await read(required(first.start.previous, "earlier execution"));
    this.#remote ??= remoteIn(latest.start);
    if (files) await this.fetchFiles(latest.length);
    for (const history of chain) this.mirror.append(this.#newIn(history));
    this.history = latest;
  }

  /** Waits for news, or for a while. */
  async readOn(): Promise<void> {
    const history = required(this.history, "history");
    await this.#explained(history.readOn(this.closed));
    const events = this.#newIn(history);
    if (events.some(({ type }) => !WITHOUT_FILES.test(type))) await this.fetchFiles(history.length);
    this.mirror.append(events);
    if (history.next !== null && history.next !== "none")
      this.history = new History(this.server, workflowId(this.seat.runId), history.next);
  }

  /** The events can be shown without them. */
  async fetchFiles(length = this.mirror.length): Promise<void> {
    this.#remote ??= required(foldQuickly(this.seat.folder).state.input.temporal, "cluster").remote;
    try {
      await this.mirror.fetchFiles(length, this.#remote, this.closed);
      this.#lacksFiles = false;
    } catch (error) {
      if (!(error instanceof MachineError)) throw error;
      if (!this.#lacksFiles && !this.closed.aborted) this.#say(`Logs and diffs may be missing: ${error.message}`);
      this.#lacksFiles = true;
    }
  }

  command(command: Signals["command"]): Promise<void> {
    return this.#explained(this.server.signal(workflowId(this.seat.runId), "command", command));
  }

  /** Mail stays in the mailbox until the journal has it, so none is lost to a run that was just ending. */
  async postMail(): Promise<void> {
    const { folder } = this.seat;
    const unread = unreadMail(folder);
    if (unread.length === 0) return;
    const { mailRead, ending } = foldQuickly(folder).state;
    for (const mail of unread) {
      if (mailRead.includes(mail.id)) discardMail(folder, mail);
      else if (!ending && !this.#posted.has(mail.id)) await this.command({ kind: "record", fact: mail });
      this.#posted.add(mail.id);
    }
  }

  async terminate(by: string): Promise<void> {
    await this.#explained(
      this.server.ask(({ workflow }) => workflow.getHandle(workflowId(this.seat.runId)).terminate(by)),
    );
  }

  /** Why the run stands still, if it is for want of a worker. */
  async obstacle(): Promise<string | null> {
    const id = workflowId(this.seat.runId);
    const { raw } = await this.#explained(this.server.ask(({ workflow }) => workflow.getHandle(id).describe()));
    const task = raw.pendingWorkflowTask;
    if (!task) return null;
    if ((task.attempt ?? 0) > 2)
      return `The workers cannot run the workflow ${id}. Do they all have the version of Ralph that began it?`;
    const isUnanswered = !task.startedTime && Date.now() - millisecondsOf(task.scheduledTime) > UNANSWERED_MS;
    return isUnanswered ? `${noWorker(this.seat.address).message} The run waits for one.` : null;
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.server.close();
  }

  #newIn({ events, length }: History): JournalEvent[] {
    return length > this.mirror.length ? events.slice(this.mirror.length - length) : [];
  }

  async #explained<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (!isNotFound(error)) throw this.server.explain(error);
      const { runId, address } = this.seat;
      throw new RunNotFound(
        `The namespace ${address.namespace} at ${address.address} does not have run ${runId}, or not all of it.`,
        `Temporal drops a closed history after the retention period. The work is on the remote's branch ${runBranch(runId)}.`,
      );
    }
  }
}

function remoteIn({ state, opening: [first] }: Start): Cluster["remote"] | undefined {
  return (first?.type === "run-started" ? first : state)?.input.temporal?.remote;
}

export function noWorker({ address, taskQueue }: Seat["address"]): UsageError {
  return new UsageError(
    `No worker serves the task queue ${taskQueue} at ${address}.`,
    `Start one: ralph worker --temporal ${address}${taskQueue === "ralph" ? "" : ` --task-queue ${taskQueue}`}`,
  );
}
