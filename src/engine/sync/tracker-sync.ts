import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { tasksUnderWay } from "../../core/lanes.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { isUnfinished } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { definitionOf, openTracker } from "../../services/trackers.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { listRuns } from "../../system/home.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { Mirror } from "../../tasks/trackers/mirror.ts";
import { Outbox, type Update } from "../../tasks/trackers/outbox.ts";
import { reconcile } from "../../tasks/trackers/reconcile.ts";
import type { Tracker } from "../../tasks/trackers/tracker.ts";
import type { Run } from "../context.ts";
import { ISSUES_MIRROR } from "../task-list.ts";
import { shelveWithdrawnWork } from "../work/shelving.ts";
import { type IsPushed, noteLandings, noteProofs, noteRollback, releaseHeld } from "./tracker-updates.ts";

export interface TrackerOptions {
  outboxFolder: string;
  /** Opens the task source of a program that uses the library, in place of one of Ralph's trackers. */
  openCustom?: ((retry: RetryPolicy) => Tracker) | undefined;
  /** Stores the outbox where it outlasts this machine. It is called before an issue is marked as in progress. */
  backUpOutbox?(): Promise<void>;
}

interface Dependencies extends TrackerOptions {
  folder: string;
  retry: RetryPolicy;
  isPushed: IsPushed;
}

/** Keeps a run and its tracker in step between iterations. A failure of the tracker is a notice, and stops nothing. */
export class TrackerSync {
  readonly mirror: Mirror;
  readonly outbox: Outbox;
  readonly #choice: TrackerChoice;
  readonly #uses: Dependencies;
  readonly #notices = new Set<string>();
  #tracker: Tracker | undefined;
  #lastReadFailed = false;
  #hasReadOtherRuns = false;

  constructor(choice: TrackerChoice, uses: Dependencies) {
    this.mirror = new Mirror(join(uses.folder, ISSUES_MIRROR));
    this.outbox = new Outbox(uses.outboxFolder, choice);
    this.#choice = choice;
    this.#uses = uses;
    this.#tracker = uses.openCustom?.(uses.retry);
  }

  /** Throws a `UsageError` if there is no token. */
  async connect({ snapshots }: Run): Promise<Tracker> {
    this.#tracker ??= await openTracker(this.#choice, snapshots.git, this.#uses.retry);
    return this.#tracker;
  }

  /** Says whether the work on some issue, perhaps by an earlier run, may have yet to reach the remote. */
  get awaitsPush(): boolean {
    return this.outbox.contents.held.some(({ pushes }) => pushes);
  }

  note(run: Run): void {
    noteLandings(run, this.outbox, this.mirror.issues);
  }

  /** Queues the closing of those of these issues that the run has done. */
  noteMerged(ids: string[]): void {
    const issues = this.mirror.issues.filter(({ id, status }) => status === "done" && ids.includes(id));
    const closings = issues.map((issue): Update => ({ issue, to: "closed", comment: null }));
    this.outbox.save({ updates: [...this.outbox.contents.updates, ...closings] });
  }

  /** Sends what is due, and takes in what people have done on the tracker. */
  async exchange(run: Run): Promise<void> {
    this.#noteOtherRunsProofs(run);
    await releaseHeld(run, this.outbox, this.#uses.isPushed);
    this.#lastReadFailed = !(await this.#sendUpdates(run, async (tracker) => {
      const { tasks } = run.state;
      const givenUp = tasks.filter(({ block }) => block).map(({ id }) => id);
      const { issues, notices } = await reconcile(tracker, {
        git: run.snapshots.git,
        outbox: this.outbox,
        before: this.mirror.issues,
        givenUp,
      });
      this.mirror.issues = issues;
      await run.taskList.takePersonsEdits();

      const listed = new Set(issues.map(({ id }) => id));
      const gone = tasks.filter((task) => isUnfinished(task) && !listed.has(task.id)).map(({ id }) => id);
      if (gone.length > 0)
        this.#notice(run, `Dropped, as closed or no longer for Ralph on ${this.#name}: ${some(gone)}.`, true);
      for (const notice of notices) this.#notice(run, notice);
    }));
    await shelveWithdrawnWork(run);
  }

  /** Marks the issues that are being worked on as in progress, and unmarks the others unless they wait to be closed. */
  async show(run: Run): Promise<void> {
    const job = run.state.current?.job;
    const ids = job?.kind === "task" ? [job.task] : tasksUnderWay(run.state);
    const { held: finished, shown } = this.outbox.contents;
    // With lanes, `show` is called many times while an issue is being worked on.
    const needsMark = (id: string): boolean =>
      ids.includes(id) && (job !== undefined || !shown.some((issue) => issue.id === id));
    const issues = this.mirror.issues.filter(({ id }) => needsMark(id));
    this.outbox.takeBack([...finished.map((work) => work.issue.id), ...ids]);
    await this.#sendUpdates(run, async (tracker) => {
      for (const issue of issues) await this.outbox.show(tracker, issue, this.#uses.backUpOutbox);
    });
  }

  /** Removes the "in progress" marks, and sends what is left. Resolves to sentences to add to the ending. */
  async close(run: Run): Promise<{ unsent: string[]; remarks: string[] }> {
    this.#noteOtherRunsProofs(run);
    await releaseHeld(run, this.outbox, this.#uses.isPushed);
    this.outbox.takeBack();
    if (this.outbox.contents.updates.length > 0) await this.#sendUpdates(run);
    const { updates, held: finished } = this.outbox.contents;
    const ids = (list: { issue: { id: string } }[]): string => some([...new Set(list.map(({ issue }) => issue.id))]);
    const done = this.awaitsPush ? "pushed" : "committed";
    const kinds = (["hidden", "final"] as const).filter((kind) => finished.some((work) => work[kind]));
    const atFinish = kinds.length > 0 ? `, in a run whose ${kinds.join(" and ")} checks pass too` : "";
    const remarks = [
      finished.length > 0 &&
        `${this.#name} hears of ${ids(finished)} once the work is ${done} and every check passes${atFinish}.`,
      this.#lastReadFailed &&
        !this.#uses.retry.stop.aborted &&
        `${this.#name} could not be read at the end, so it may have newer issues.`,
    ];
    return {
      unsent: updates.length > 0 ? [`Not yet sent to ${this.#name}: the updates of ${ids(updates)}.`] : [],
      remarks: remarks.filter((remark) => remark !== false),
    };
  }

  /** Gives the issues the status that they had in an earlier state of the run. */
  rollBack(run: Run, then: State): void {
    this.mirror.issues = noteRollback(run, this.outbox, this.mirror.issues, then);
  }

  /** A person may have approved what an earlier run left unproven. Reading a run is slow, so a session does it once. */
  #noteOtherRunsProofs({ state, snapshots }: Run): void {
    if (this.#hasReadOtherRuns) return;
    this.#hasReadOtherRuns = true;
    const { unproven } = this.outbox.contents;
    const others = new Set(unproven.map(({ runId }) => runId).filter((runId) => runId !== state.runId));
    if (others.size === 0) return;
    const project = this.#uses.outboxFolder;
    const kept = new Set([state.runId, ...listRuns(project)]);
    this.outbox.save({ unproven: unproven.filter(({ runId }) => kept.has(runId)) });
    for (const runId of others) {
      const other = kept.has(runId) && tryLoadRun(project, runId);
      if (other) noteProofs(other.state, this.outbox, snapshots.git.env);
    }
  }

  get #name(): string {
    return definitionOf(this.#choice).title;
  }

  /** Sends the outbox's updates, and then does the `work`. Resolves to false if the tracker failed. */
  async #sendUpdates(run: Run, work?: (tracker: Tracker) => Promise<void>): Promise<boolean> {
    try {
      const tracker = await this.connect(run);
      await this.outbox.send(tracker, (text) => this.#notice(run, text));
      await work?.(tracker);
      return true;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (!this.#uses.retry.stop.aborted)
        this.#notice(run, `${error.message} Ralph goes by the issues as it last read them, and keeps its updates.`);
      return false;
    }
  }

  #notice(run: Run, text: string, lasting = false): void {
    if (!this.#notices.has(text)) run.record({ type: "notice", text, ...(lasting && { lasting }) });
    this.#notices.add(text);
  }
}
