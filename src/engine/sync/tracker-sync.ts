import { join } from "node:path";
import type { Postscript } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { tasksUnderWay } from "../../core/lanes.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { isUnfinished } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { definitionOf, openTracker } from "../../services/trackers.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { Mirror } from "../../tasks/trackers/mirror.ts";
import { Outbox } from "../../tasks/trackers/outbox.ts";
import { reconcile } from "../../tasks/trackers/reconcile.ts";
import type { Tracker } from "../../tasks/trackers/tracker.ts";
import type { Run } from "../context.ts";
import { ISSUES_MIRROR } from "../task-list.ts";
import { shelveWithdrawnWork } from "../work/shelving.ts";
import { type IsPushed, noteLandings, noteRollback, releaseHeld } from "./tracker-updates.ts";

/** Keeps a run and its tracker in step, between iterations. Trouble with the tracker is a notice, and ends nothing. */
export class TrackerSync {
  readonly mirror: Mirror;
  readonly #choice: TrackerChoice;
  readonly #outbox: Outbox;
  readonly #patience: RetryPolicy;
  readonly #isPushed: IsPushed;
  readonly #said = new Set<string>();
  #tracker: Tracker | undefined;
  /** The last attempt to read the issues failed. */
  #behind = false;

  constructor(
    choice: TrackerChoice,
    folders: { project: string; run: string },
    patience: RetryPolicy,
    isPushed: IsPushed,
    supplied?: Tracker,
  ) {
    this.mirror = new Mirror(join(folders.run, ISSUES_MIRROR));
    this.#choice = choice;
    this.#outbox = new Outbox(folders.project, choice);
    this.#patience = patience;
    this.#isPushed = isPushed;
    this.#tracker = supplied;
  }

  /** Some issue's work, perhaps an earlier run's, may have yet to reach the remote. */
  get awaitsPush(): boolean {
    return this.#outbox.contents.held.some(({ pushes }) => pushes);
  }

  note(run: Run): void {
    noteLandings(run, this.#outbox, this.mirror.issues);
  }

  /** Sends what is due, and takes in what people have done on the tracker. */
  async exchange(run: Run): Promise<void> {
    await releaseHeld(run, this.#outbox, this.#isPushed);
    this.#behind = !(await this.#attempt(run, async (tracker) => {
      await this.#outbox.send(tracker, (text) => this.#say(run, text));
      const { tasks } = run.state;
      const givenUp = tasks.filter(({ block }) => block).map(({ id }) => id);
      const { issues, notices } = await reconcile(tracker, {
        git: run.snapshots.git,
        outbox: this.#outbox,
        before: this.mirror.issues,
        givenUp,
      });
      this.mirror.issues = issues;
      await run.taskList.takePersonsEdits();

      const listed = new Set(issues.map(({ id }) => id));
      const gone = tasks.filter((task) => isUnfinished(task) && !listed.has(task.id)).map(({ id }) => id);
      if (gone.length > 0)
        this.#say(run, `Dropped, as closed or no longer for Ralph on ${this.#name}: ${some(gone)}.`, true);
      for (const notice of notices) this.#say(run, notice);
    }));
    await shelveWithdrawnWork(run);
  }

  /** Shows the issues that are being worked on as in progress, and no other but those whose work is held. */
  async show(run: Run): Promise<void> {
    const job = run.state.current?.job;
    const ids = job?.kind === "task" ? [job.task] : tasksUnderWay(run.state);
    const { held, shown } = this.#outbox.contents;
    // With lanes this is asked again and again while an issue is under way.
    const isNews = (id: string): boolean =>
      ids.includes(id) && (job !== undefined || !shown.some((issue) => issue.id === id));
    const issues = this.mirror.issues.filter(({ id }) => isNews(id));
    this.#outbox.takeBack([...held.map((work) => work.issue.id), ...ids]);
    await this.#attempt(run, async (tracker) => {
      await this.#outbox.send(tracker, (text) => this.#say(run, text));
      for (const issue of issues) await this.#outbox.show(tracker, issue);
    });
  }

  /** Takes back "in progress", and sends what is left. */
  async close(run: Run): Promise<Postscript> {
    await releaseHeld(run, this.#outbox, this.#isPushed);
    this.#outbox.takeBack();
    if (this.#outbox.contents.updates.length > 0)
      await this.#attempt(run, (tracker) => this.#outbox.send(tracker, (text) => this.#say(run, text)));
    const { updates, held } = this.#outbox.contents;
    const ids = (list: { issue: { id: string } }[]): string => some([...new Set(list.map(({ issue }) => issue.id))]);
    const done = this.awaitsPush ? "pushed" : "committed";
    const hidden = held.some((work) => work.hidden) ? ", in a run whose hidden checks pass too" : "";
    const remarks = [
      held.length > 0 &&
        `${this.#name} hears of ${ids(held)} once the work is ${done} and every check passes${hidden}.`,
      this.#behind &&
        !this.#patience.stop.aborted &&
        `${this.#name} could not be read at the end, so it may have newer issues.`,
    ];
    return {
      unsent: updates.length > 0 ? [`Not yet sent to ${this.#name}: the updates of ${ids(updates)}.`] : [],
      remarks: remarks.filter((remark) => remark !== false),
    };
  }

  /** Gives the issues the standing that they had in an earlier state of the run. */
  rollBack(run: Run, then: State): void {
    this.mirror.issues = noteRollback(run, this.#outbox, this.mirror.issues, then);
  }

  get #name(): string {
    return definitionOf(this.#choice).title;
  }

  async #attempt(run: Run, work: (tracker: Tracker) => Promise<void>): Promise<boolean> {
    try {
      this.#tracker ??= await openTracker(this.#choice, run.snapshots.git, this.#patience);
      await work(this.#tracker);
      return true;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (!this.#patience.stop.aborted)
        this.#say(run, `${error.message} Ralph goes by the issues as it last read them, and keeps its updates.`);
      return false;
    }
  }

  #say(run: Run, text: string, lasting = false): void {
    if (!this.#said.has(text)) run.record({ type: "notice", text, ...(lasting && { lasting }) });
    this.#said.add(text);
  }
}
