import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { UsageError } from "../../core/errors.ts";
import type { JournalEvent } from "../../core/events.ts";
import { describeTarget, serviceAt } from "../../core/notify-targets.ts";
import type { NotifyTarget } from "../../core/settings.ts";
import type { Recorder, State } from "../../core/state.ts";
import type { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { withoutPrivateText } from "../public-text.ts";
import { runWithEvent } from "./command.ts";
import { type Notification, notificationsOf } from "./notifications.ts";
import { desktopCommand, PAYLOADS } from "./payloads.ts";
import { hideVariables, readSecrets } from "./secrets.ts";

const TIMEOUT_MS = 10_000;
/** The exit waits this long for a webhook or the desktop. */
const CLOSING_MS = 1500;

interface NotifierContext {
  folder: string;
  supervisor: Supervisor;
  shutdownGrace: ShutdownGrace;
  /** The desktop's program, which must run outside a sandbox, and a webhook's proxy use this environment. */
  trustedEnv: NodeJS.ProcessEnv;
}

/** Sends a run's notifications to its targets. Only `close` waits for them, and a failure is only a notice. */
export class Notifier {
  readonly #run: Recorder;
  readonly #context: NotifierContext;
  readonly #sending = new Map<Promise<void>, Deadline>();
  readonly #failed = new Set<string>();
  #before: State;
  /** An outage has many waits, and one notification. This is when the last announced one began. */
  #announcedOutage: number | undefined;

  constructor(run: Recorder, context: NotifierContext) {
    this.#run = run;
    this.#context = context;
    this.#before = run.state;
    preloadWebhook(run.state);
    context.shutdownGrace.signals.cancel.addEventListener("abort", () => {
      for (const deadline of this.#sending.values()) deadline.end();
    });
  }

  /** The driver calls this for every event of the journal, with the state of the whole run after it. */
  onEvent(event: JournalEvent, state: State): void {
    const { env } = this.#context.supervisor;
    const before = this.#before;
    this.#before = state;
    if (state.settings.notify.length === 0) return;
    if (event.type === "run-resumed") {
      hideVariables(env, state.settings);
      preloadWebhook(state);
    }
    const outage = event.type === "wait-started" ? event.outageSince : undefined;
    if (outage !== undefined && outage === this.#announcedOutage) return;
    const clean = (text: string): string => withoutPrivateText(text, state, env);
    for (const notification of notificationsOf(before, event, state)) {
      this.#announcedOutage = outage ?? this.#announcedOutage;
      const task = notification.task && { ...notification.task, title: clean(notification.task.title) };
      const cleaned = { ...notification, text: clean(notification.text), next: clean(notification.next), task };
      for (const target of state.settings.notify) this.#start(target, cleaned);
    }
  }

  /** Gives the deliveries that are under way a moment to finish. Once it resolves, none is left. */
  async close(): Promise<void> {
    this.#context.shutdownGrace.begin();
    for (const deadline of this.#sending.values()) deadline.shortenTo(CLOSING_MS);
    await Promise.all(this.#sending.keys());
  }

  #start(target: NotifyTarget, notification: Notification): void {
    const deadline = new Deadline(TIMEOUT_MS);
    const sending: Promise<void> = this.#deliver(target, notification, deadline)
      .catch((error) => (deadline.signal.aborted ? "it did not answer in time" : describeError(error, target)))
      .then((failure) => this.#report(target, failure))
      // If the journal cannot take the notice, the run will find that out at its own next write.
      .catch(() => {})
      .finally(() => {
        deadline.end();
        this.#sending.delete(sending);
      });
    this.#sending.set(sending, deadline);
  }

  /** Resolves to the cause of a failure, or to null on success. */
  async #deliver({ kind, key }: NotifyTarget, notification: Notification, deadline: Deadline): Promise<string | null> {
    const { folder, supervisor, shutdownGrace, trustedEnv: env } = this.#context;
    if (kind === "desktop") {
      const [program = "", ...args] = desktopCommand(notification, process.platform);
      await promisify(execFile)(program, args, { cwd: "/", env, signal: deadline.signal, killSignal: "SIGKILL" });
      return null;
    }
    const secret = readSecrets(folder)[key];
    if (!secret) return "the run has lost it; give it again with `ralph resume --notify`";
    if (kind !== "cmd") {
      const { post } = await import("./webhook.ts");
      return post(secret, PAYLOADS[kind === "webhook" ? serviceAt(secret) : kind](notification), { env, deadline });
    }

    const log = join(folder, "notify", `${notification.at}-${notification.type}-${key}.log`);
    const bounds = { cwd: this.#run.state.input.cwd, log, timeoutMs: TIMEOUT_MS, stop: shutdownGrace.signals };
    const failure = await runWithEvent(supervisor, { command: secret, event: notification }, bounds);
    return failure && `it ${failure.how}; its output is in ${log}`;
  }

  #report(target: NotifyTarget, failure: string | null): void {
    if (failure === null || this.#failed.has(target.key)) return;
    this.#failed.add(target.key);
    this.#run.record({ type: "notice", text: `Could not notify ${describeTarget(target)}: ${failure}.` });
  }
}

/** Loading undici can take longer than the last notification gets. If loading fails, the delivery reports that. */
function preloadWebhook({ settings }: State): void {
  if (settings.notify.some(({ kind }) => kind !== "desktop" && kind !== "cmd")) import("./webhook.ts").catch(() => {});
}

/** Only Ralph's own messages are shown, since any other may hold the secret address or its host. */
function describeError(error: Error & { code?: unknown }, { kind }: NotifyTarget): string {
  if (error instanceof UsageError) return error.message.replace(/\.$/, "");
  const { code } = error;
  if (kind === "desktop" && code === "ENOENT") return "notify-send is not installed";
  return typeof code === "number" ? `its program failed with exit ${code}` : `it failed with ${code ?? "an error"}`;
}

/** Limits how long one notification may take. Time that the server asks Ralph to wait does not count. */
export class Deadline {
  readonly #over = new AbortController();
  readonly signal = this.#over.signal;
  #allowedMs: number;
  #from = Date.now();
  #timer: NodeJS.Timeout | undefined;

  constructor(allowedMs: number) {
    this.#allowedMs = allowedMs;
    this.restartIn(0);
  }

  /** The allowed time begins again after this wait. */
  restartIn(waitMs: number): void {
    clearTimeout(this.#timer);
    this.#from = Date.now() + waitMs;
    if (!this.signal.aborted) this.#timer = setTimeout(() => this.end(), waitMs + this.#allowedMs);
  }

  shortenTo(allowedMs: number): void {
    this.#allowedMs = allowedMs;
    this.restartIn(Math.max(0, this.#from - Date.now()));
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#over.abort();
  }
}
