import { MachineError, UsageError } from "../../../core/errors.ts";
import type { JournalEvent } from "../../../core/events.ts";
import { runBranch } from "../../../core/run-branch.ts";
import type { Cluster } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import { foldQuickly } from "../../../store/checkpoint.ts";
import { discardMail, unreadMail } from "../../../store/mailbox.ts";
import { History } from "../history.ts";
import { type Signals, type Start, workflowId } from "../protocol.ts";
import { isNotFound, millisecondsOf, Server } from "../server.ts";
import { Mirror, type RunLocation } from "./mirror.ts";

/** This wait is longer than the server takes to give up on one worker and ask the others. */
const UNANSWERED_MS = 6000;
/** These events name nothing new on the remote, so they need no fetch. */
const WITHOUT_FILES =
  /^(?:run-started|lane-|iteration-started|agent-usage|opinion-usage|merge-started|wait-|person-|sync-)/;

export class RunNotFound extends UsageError {}

/** Connects this machine to one run on Temporal. It updates the run's mirror, and sends commands to its workflow. */
export class RunClient {
  readonly server: Server;
  readonly mirror: Mirror;
  readonly location: RunLocation;
  /** The history is that of the latest execution, and is null until it has been read. */
  history: History | null = null;
  readonly #workflowId: string;
  readonly #say: (text: string) => void;
  readonly #posted = new Set<string>();
  readonly #closed = new AbortController();
  #lacksFiles = false;
  #remote: Cluster["remote"] | undefined;

  constructor(location: RunLocation, env: NodeJS.ProcessEnv, say: (text: string) => void) {
    this.server = new Server(location.address, env);
    this.mirror = new Mirror(location, env);
    this.location = location;
    this.#workflowId = workflowId(location.runId);
    this.#say = say;
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Returns true if the run's workflow has closed, and the mirror has all of its events. */
  get isOver(): boolean {
    return this.history?.next === "none" && this.history.length <= this.mirror.length;
  }

  /** Reads what the mirror lacks, through as many earlier executions as that takes. */
  async catchUp({ files }: { files: boolean }): Promise<void> {
    const read = (execution: string | null): Promise<History> =>
      this.#explained(new History(this.server, this.#workflowId, execution).readAll());
    const latest = await read(null);
    const chain = [latest];
    for (let first = latest; first.start.from > this.mirror.length; chain.unshift(first))
      first = await read(required(first.start.previous, "earlier execution"));
    this.#remote ??= remoteIn(latest.start);
    if (files) await this.fetchFiles(latest.length);
    for (const history of chain) this.mirror.append(this.#newIn(history));
    this.history = latest;
  }

  /** Waits for new events, or for the long poll to end, and adds them to the mirror. */
  async readMore(): Promise<void> {
    const history = required(this.history, "history");
    await this.#explained(history.readMore(this.closed));
    const events = this.#newIn(history);
    if (events.some(({ type }) => !WITHOUT_FILES.test(type))) await this.fetchFiles(history.length);
    this.mirror.append(events);
    if (history.next !== null && history.next !== "none")
      this.history = new History(this.server, this.#workflowId, history.next);
  }

  /** Fetches snapshots and logs. A failure is only a warning, because the events can be shown without them. */
  async fetchFiles(length = this.mirror.length): Promise<void> {
    this.#remote ??= required(foldQuickly(this.location.folder).state.input.temporal, "cluster").remote;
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
    return this.#explained(this.server.signal(this.#workflowId, "command", command));
  }

  /** Sends the mailbox's messages. Each stays there until the journal has it, in case the run is just ending. */
  async postMail(): Promise<void> {
    const { folder } = this.location;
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
    await this.#explained(this.server.ask(({ workflow }) => workflow.getHandle(this.#workflowId).terminate(by)));
  }

  /** Resolves to a message if no worker is running the workflow, and otherwise to null. */
  async whyStalled(): Promise<string | null> {
    const id = this.#workflowId;
    const { raw } = await this.#explained(this.server.ask(({ workflow }) => workflow.getHandle(id).describe()));
    const task = raw.pendingWorkflowTask;
    if (!task) return null;
    if ((task.attempt ?? 0) > 2)
      return `The workers cannot run the workflow ${id}. Do they all have the version of Ralph that began it? After an upgrade, type \`ralph cancel\` and then \`ralph resume\`.`;
    const isUnanswered = !task.startedTime && Date.now() - millisecondsOf(task.scheduledTime) > UNANSWERED_MS;
    return isUnanswered ? `${noWorker(this.location.address).message} The run waits for one.` : null;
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
      const { runId, address } = this.location;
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

export function noWorker({ address, taskQueue }: RunLocation["address"]): UsageError {
  return new UsageError(
    `No worker serves the task queue ${taskQueue} at ${address}.`,
    `Start one: ralph worker --temporal ${address}${taskQueue === "ralph" ? "" : ` --task-queue ${taskQueue}`}`,
  );
}
