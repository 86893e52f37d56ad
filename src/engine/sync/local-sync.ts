import { once } from "node:events";
import type { Ending } from "../../core/events.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { withUndelivered } from "../../core/undelivered.ts";
import type { Destination } from "../../services/publish/destination.ts";
import { Publisher } from "../../services/publish/publisher.ts";
import type { Git } from "../../system/git/git.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { type RetryPolicy, retryUntil } from "../../system/http/http.ts";
import type { Plan, TaskSource } from "../../tasks/source.ts";
import type { Run, Sync } from "../context.ts";
import type { Host } from "../session/session.ts";
import { BranchSync } from "./branch-sync.ts";
import { TrackerSync } from "./tracker-sync.ts";

/** What the last updates get once a stop has come. A time limit is less urgent than a person. */
const GRACE_MS = { cancelled: 3000, other: 20_000 };

/** A local run's tracker, its git remote, and the user's branch if it has its own. A commit is pushed before an issue is told of it. */
export class LocalSync implements Sync {
  readonly #backlog: TrackerSync | null;
  readonly #publisher: Publisher;
  readonly #branch: BranchSync | null;
  readonly #patience: RetryPolicy;
  readonly #hurry: AbortSignal;

  constructor({ env, cancel, hurry, custom }: Host, run: Pick<Run, "state" | "record" | "folder">, users: Git) {
    const { folder } = run;
    const { tracker, root } = run.state.input;
    const project = projectFolder(ralphHome(env), root);
    this.#hurry = hurry;
    this.#patience = retryUntil(cancel.signal, (text) => run.record({ type: "notice", text }));
    this.#publisher = new Publisher(folder, users, this.#patience);
    this.#branch = hasWorktree(run.state) ? new BranchSync(users, run) : null;
    const supplied = custom?.tracker?.open(this.#patience);
    this.#backlog =
      tracker && new TrackerSync(tracker, { project, run: folder }, this.#patience, this.#publisher.isPushed, supplied);
  }

  get source(): TaskSource | null {
    return this.#backlog?.mirror ?? null;
  }

  /** For a new run, with what its set-up found. */
  async open(run: Run, plan: Plan | null, destination: Destination | null): Promise<void> {
    if (plan) await this.source?.recover(plan.backup);
    if (destination) await this.#publisher.open(run, destination);
  }

  /** Nobody outside hears of work that is held for a person, here or in `exchange`. */
  note(run: Run): void {
    if (run.state.held) return;
    this.#publisher.note(run);
    this.#backlog?.note(run);
  }

  async exchange(run: Run): Promise<void> {
    if (run.state.held) return;
    this.note(run);
    await this.#branch?.exchange(run);
    await this.#publisher.exchange(run);
    await this.#backlog?.exchange(run);
  }

  async show(run: Run): Promise<void> {
    await this.#backlog?.show(run);
  }

  async close(run: Run, ending: Ending): Promise<Ending> {
    this.note(run);
    this.#beginLastChance();
    await this.deliver(run);
    const published = this.#publisher.close(run, ending, this.#backlog?.awaitsPush ?? false);
    // After a stop, a slow push must not use up the moment in which "in progress" is taken back.
    const { stop } = this.#patience;
    if (!stop.aborted) await Promise.race([published, once(stop, "abort")]);
    const [{ undelivered, remarks }, tracker] = await Promise.all([published, this.#backlog?.close(run)]);
    const { unsent = [], remarks: onIssues = [] } = tracker ?? {};
    const notMerged = (await this.#branch?.undelivered(run)) ?? [];
    const explained = (await this.#branch?.explain(run, ending)) ?? ending;
    const { outcome, reason, next } = withUndelivered(explained, [...notMerged, ...undelivered]);
    return {
      outcome,
      reason: [reason, ...unsent, ...remarks, ...onIssues].join("\n"),
      next: unsent.length > 0 && outcome === "complete" ? "ralph resume, to send the rest" : next,
    };
  }

  async deliver(run: Run): Promise<void> {
    await this.#branch?.deliver(run);
  }

  async tidy(run: Run): Promise<void> {
    await this.#branch?.tidy(run);
  }

  async rollBack(run: Run, then: State): Promise<string[]> {
    this.#backlog?.rollBack(run, then);
    const undelivered = (await this.#branch?.rollBack(run)) ?? [];
    const { unsent = [], remarks = [] } = (await this.#backlog?.close(run)) ?? {};
    return [...undelivered, ...this.#publisher.rollBack(), ...unsent, ...remarks];
  }

  /** A stop still ends every wait at once, but leaves a moment in which to take back "in progress". */
  #beginLastChance(): void {
    const { stop } = this.#patience;
    const late = new AbortController();
    const count = (): void => {
      const { outcome }: Ending = stop.reason;
      setTimeout(() => late.abort(), outcome === "cancelled" ? GRACE_MS.cancelled : GRACE_MS.other).unref();
    };
    if (stop.aborted) count();
    else stop.addEventListener("abort", count, { once: true });
    this.#hurry.addEventListener("abort", () => late.abort(), { once: true });
    if (this.#hurry.aborted) late.abort();
    this.#patience.cutoff = late.signal;
    this.#patience.lastChance = true;
  }
}
