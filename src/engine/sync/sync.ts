import { once } from "node:events";
import { withUndelivered } from "../../core/endings.ts";
import type { Ending } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import type { Destination } from "../../services/publish/destination.ts";
import { Publisher } from "../../services/publish/publisher.ts";
import type { Push } from "../../services/publish/push.ts";
import type { Git } from "../../system/git/git.ts";
import { type RetryPolicy, retryUntil } from "../../system/http/http.ts";
import type { StopSignals } from "../../system/process/program.ts";
import type { Plan } from "../../tasks/source.ts";
import type { Run } from "../context.ts";
import type { BranchSync } from "./branch-sync.ts";
import type { Delivery } from "./delivery.ts";
import { type TrackerOptions, TrackerSync } from "./tracker-sync.ts";

/** The last updates may take this long after a stop. A time limit is less urgent than a person who has cancelled. */
const GRACE_MS = { cancelled: 3000, other: 20_000 };

/** These parts of syncing differ between a local run and a worker on Temporal. */
export interface SyncOptions extends TrackerOptions {
  /** This git works in the work tree that the run started from. */
  users: Git;
  stop: StopSignals;
  /** A local run has a branch to look after, unless it commits directly on the user's. */
  branch?: BranchSync | null;
  /** A worker delivers to the run's branch on the remote, where a local run delivers to the user's branch. */
  delivery?: Pick<Delivery, "exchange" | "deliver"> | null;
  push: Push;
}

/**
 * Keeps a run in step with its own branch, the git remote and the tracker, in that order, so that a commit is pushed
 * before an issue is told of it. A failure of `--push`, `--pr` or the tracker is a notice, and does not stop the run.
 */
export class Sync {
  readonly tracker: TrackerSync | null;
  readonly publisher: Publisher;
  readonly #branch: SyncOptions["branch"];
  readonly #delivery: SyncOptions["delivery"];
  readonly #retry: RetryPolicy;
  readonly #hurry: AbortSignal;

  constructor(run: Pick<Run, "state" | "record" | "folder">, options: SyncOptions) {
    const { users, stop, branch, delivery = branch?.delivery, push } = options;
    const { folder } = run;
    const { tracker: choice } = run.state.input;
    const retry = retryUntil(stop.cancel, (text) => run.record({ type: "notice", text }));
    this.publisher = new Publisher(folder, { users, retry, push });
    this.tracker = choice && new TrackerSync(choice, { ...options, folder, retry, isPushed: this.publisher.isPushed });
    this.#branch = branch;
    this.#delivery = delivery;
    this.#retry = retry;
    this.#hurry = stop.hurry;
  }

  /** Stores what the set-up of a new run has found. */
  async open(run: Run, plan: Plan | null, destination: Destination | null): Promise<void> {
    if (plan) await this.tracker?.mirror.recover(plan.backup);
    if (destination) await this.publisher.open(run, destination);
  }

  /** Queues the updates for landed iterations, unless work awaits approval. It is offline and safe to repeat. */
  note(run: Run): void {
    if (run.state.held) return;
    this.publisher.note(run);
    this.tracker?.note(run);
  }

  /** Sends what is due, and takes in people's changes. Call it between iterations. */
  async exchange(run: Run): Promise<void> {
    if (run.state.held) return;
    await this.exchangeBranch(run);
    await this.publisher.exchange(run);
    await this.tracker?.exchange(run);
  }

  /** Exchanges commits with the user's branch alone, and pushes nothing. */
  async exchangeBranch(run: Run): Promise<void> {
    if (run.state.held) return;
    this.note(run);
    await this.#delivery?.exchange(run);
  }

  /** Marks the issues that are being worked on as in progress. */
  async show(run: Run): Promise<void> {
    await this.tracker?.show(run);
  }

  /** Sends what is left, and adds to the ending whatever could not be sent. */
  async close(run: Run, ending: Ending): Promise<Ending> {
    this.note(run);
    this.#startGracePeriod();
    await this.deliver(run);
    const published = this.publisher.close(run, ending, this.tracker?.awaitsPush ?? false);
    // After a stop, a slow push must not use up the time that is left to remove the "in progress" marks.
    const { stop } = this.#retry;
    if (!stop.aborted) await Promise.race([published, once(stop, "abort")]);
    const [{ undelivered, remarks }, tracker] = await Promise.all([published, this.tracker?.close(run)]);
    const { unsent = [], remarks: onIssues = [] } = tracker ?? {};
    const notMerged = (await this.#branch?.undelivered(run)) ?? [];
    const explained = (await this.#branch?.explain(run, ending)) ?? ending;
    const { outcome, reason, next } = withUndelivered(explained, [...notMerged, ...undelivered]);
    const ended = { outcome, reason: [reason, ...unsent, ...remarks, ...onIssues].join("\n"), next };
    if (outcome === "unproven" && (this.tracker || run.state.settings.pullRequest))
      return {
        ...ended,
        next: `${next}; then ralph resume, to ${unsent.length > 0 ? "send the rest" : "pass your approval on"}`,
      };
    return outcome === "complete" && unsent.length > 0 ? { ...ended, next: "ralph resume, to send the rest" } : ended;
  }

  /** Delivers the rest of the run's branch. Work that awaits approval stays where it is. */
  async deliver(run: Run): Promise<void> {
    if (!run.state.held) await this.#delivery?.deliver(run);
  }

  async tidy(run: Run): Promise<void> {
    await this.#branch?.tidy(run);
  }

  /** Follows a rollback of the files to the state `then`. Resolves to sentences that say what could not follow. */
  async rollBack(run: Run, then: State): Promise<string[]> {
    this.tracker?.rollBack(run, then);
    const undelivered = (await this.#branch?.rollBack(run)) ?? [];
    const { unsent = [], remarks = [] } = (await this.tracker?.close(run)) ?? {};
    return [...undelivered, ...this.publisher.rollBack(), ...unsent, ...remarks];
  }

  /** From now on, a stop still ends every wait at once, but gives requests a moment to finish. */
  #startGracePeriod(): void {
    const { stop } = this.#retry;
    const expired = new AbortController();
    const startTimer = (): void => {
      const { outcome }: Ending = stop.reason;
      setTimeout(() => expired.abort(), outcome === "cancelled" ? GRACE_MS.cancelled : GRACE_MS.other).unref();
    };
    if (stop.aborted) startTimer();
    else stop.addEventListener("abort", startTimer, { once: true });
    this.#retry.cutoff = AbortSignal.any([expired.signal, this.#hurry]);
    this.#retry.isFinalAttempt = true;
  }
}
