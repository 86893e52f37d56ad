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
import { Deadline } from "./deadline.ts";
import { type Notification, notificationsOf } from "./notifications.ts";
import { desktopCommand, PAYLOADS } from "./payloads.ts";
import { hideVariables, readSecrets } from "./secrets.ts";

const TIMEOUT_MS = 10_000;
/** How long the exit waits for a webhook or the desktop. */
const CLOSING_MS = 1500;

interface Means {
  /** The run's folder. */
  folder: string;
  supervisor: Supervisor;
  lastChance: ShutdownGrace;
  /** For the desktop's program, which must run outside a sandbox, and for a webhook's proxy. */
  trustedEnv: NodeJS.ProcessEnv;
}

/** Tells a run's targets its news. Nothing but `close` waits for them, and a failure is only a notice. */
export class Notifier {
  readonly #run: Recorder;
  readonly #means: Means;
  /** Each delivery that is under way, and what breaks it off. */
  readonly #sending = new Map<Promise<void>, Deadline>();
  readonly #failed = new Set<string>();
  #before: State;

  constructor(run: Recorder, means: Means) {
    this.#run = run;
    this.#means = means;
    this.#before = run.state;
    means.lastChance.signals.cancel.addEventListener("abort", () => this.#breakOff());
  }

  /** Takes every event of the journal, with the state of the whole run after it. */
  hear(event: JournalEvent, state: State): void {
    const { env } = this.#means.supervisor;
    const before = this.#before;
    this.#before = state;
    if (state.settings.notify.length === 0) return;
    if (event.type === "run-resumed") hideVariables(env, state.settings);
    const clean = (text: string): string => withoutPrivateText(text, state, env);
    for (const news of notificationsOf(before, event, state)) {
      const task = news.task && { ...news.task, title: clean(news.task.title) };
      const told = { ...news, text: clean(news.text), next: clean(news.next), task };
      for (const target of state.settings.notify) this.#start(target, told);
    }
  }

  /** Gives what is under way a moment. Once it resolves, nothing is. */
  async close(): Promise<void> {
    this.#means.lastChance.begin();
    for (const deadline of this.#sending.values()) deadline.shortenTo(CLOSING_MS);
    await Promise.all(this.#sending.keys());
  }

  #start(target: NotifyTarget, news: Notification): void {
    const deadline = new Deadline(TIMEOUT_MS);
    const sending: Promise<void> = this.#deliver(target, news, deadline)
      .catch((error) => (deadline.signal.aborted ? "it did not answer in time" : describeError(error, target)))
      .then((fault) => this.#report(target, fault))
      // A journal that cannot take the notice is for the run itself to find.
      .catch(() => {})
      .finally(() => {
        deadline.end();
        this.#sending.delete(sending);
      });
    this.#sending.set(sending, deadline);
  }

  /** Resolves to what went wrong, or to null. */
  async #deliver({ kind, key }: NotifyTarget, news: Notification, deadline: Deadline): Promise<string | null> {
    const { folder, supervisor, lastChance, trustedEnv: env } = this.#means;
    if (kind === "desktop") {
      const [program = "", ...args] = desktopCommand(news, process.platform);
      await promisify(execFile)(program, args, { cwd: "/", env, signal: deadline.signal, killSignal: "SIGKILL" });
      return null;
    }
    const secret = readSecrets(folder)[key];
    if (!secret) return "the run has lost it; give it again with `ralph resume --notify`";
    if (kind !== "cmd") {
      const { post } = await import("./webhook.ts");
      return post(secret, PAYLOADS[kind === "webhook" ? serviceAt(secret) : kind](news), { env, deadline });
    }

    const log = join(folder, "notify", `${news.at}-${news.type}-${key}.log`);
    const bounds = { cwd: this.#run.state.input.cwd, log, timeoutMs: TIMEOUT_MS, stop: lastChance.signals };
    const failure = await runWithEvent(supervisor, { command: secret, event: news }, bounds);
    return failure && `it ${failure.how}; its output is in ${log}`;
  }

  #report(target: NotifyTarget, fault: string | null): void {
    if (fault === null || this.#failed.has(target.key)) return;
    this.#failed.add(target.key);
    this.#run.record({ type: "notice", text: `Could not notify ${describeTarget(target)}: ${fault}.` });
  }

  #breakOff(): void {
    for (const deadline of this.#sending.values()) deadline.end();
  }
}

/** A message that is not Ralph's own may hold the address, or its host. */
function describeError(error: Error & { code?: unknown }, { kind }: NotifyTarget): string {
  if (error instanceof UsageError) return error.message.replace(/\.$/, "");
  const { code } = error;
  if (kind === "desktop" && code === "ENOENT") return "notify-send is not installed";
  return typeof code === "number" ? `its program failed with exit ${code}` : `it failed with ${code ?? "an error"}`;
}
