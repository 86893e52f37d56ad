import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { Outage } from "../../system/http/http.ts";
import type { Issue, Stage, Tracker } from "./tracker.ts";

export interface Update {
  issue: Issue;
  to: Stage;
  /** If this is set, the update also applies to an issue that is closed as completed. */
  reopens?: true;
  /** The stamp is in the text, and in no other comment. */
  comment: { text: string; stamp: string } | null;
}

/** Finished work is held back from the tracker until it is committed, checked and, if the run pushes, pushed. */
export interface HeldWork {
  issue: Issue;
  to: Stage;
  runId: string;
  /** This number, an iteration's serial or a time, tells the work's comment from any other of its run. */
  at: number;
  message: string;
  empty: boolean;
  provisional: boolean;
  /** If the work is unproven, this text says what it lacks. */
  lacking?: string | undefined;
  /** This is true if the work's run had hidden checks. Only a run whose hidden checks pass can then release it. */
  hidden: boolean;
  /** This is true if the work's run had final checks, which must pass first. */
  final?: boolean;
  pushes: boolean;
  /** `head` is the commit at which the work was accepted, and `uncommitted` has the work's paths that it lacks. */
  head: string | null;
  uncommitted: string[];
}

interface Contents {
  held: HeldWork[];
  /** This work is in review for want of a proof, and is held again once it has one. */
  unproven: HeldWork[];
  /** The updates are in the order in which they are to be sent. */
  updates: Update[];
  /** Ralph may have marked these issues as in progress. Each is stored as it was before that. */
  shown: Issue[];
  /** Maps each run to the last iteration whose result is queued here or already sent. */
  noted: Record<string, number>;
  /** Maps each issue that a pull request is to close to the commit that finished it. */
  proposed: Record<string, string>;
}

const EMPTY: Contents = { held: [], unproven: [], updates: [], shown: [], noted: {}, proposed: {} };

/** Queues the updates for a tracker. They are stored with the project, so that any later run can send them. */
export class Outbox {
  readonly #file: string;
  contents: Readonly<Contents>;

  constructor(projectFolder: string, { name, repo, project }: TrackerChoice) {
    const which = name === "custom" ? String(project) : repo;
    const place = which ? `${name}-${which.toLowerCase().replace("/", "+")}` : name;
    this.#file = join(projectFolder, `outbox-${place}.json`);
    this.contents = { ...EMPTY, ...readRecord<Contents>(this.#file) };
  }

  save(changes: Partial<Contents>): void {
    const contents = { ...this.contents, ...changes };
    replaceFile(this.#file, JSON.stringify(contents));
    this.contents = contents;
  }

  /** Returns the stage that an issue will have once everything is sent, or undefined if nothing here concerns it. */
  stageOf(id: string): Stage | undefined {
    const { held, updates, shown } = this.contents;
    const last = [...updates, ...held].findLast(({ issue }) => issue.id === id);
    return last?.to ?? (shown.some((issue) => issue.id === id) ? "open" : undefined);
  }

  /** Marks an issue as in progress. That is recorded first, so that the mark is undone even if no answer comes. */
  async show(tracker: Tracker, issue: Issue, backUp?: () => Promise<void>): Promise<void> {
    const { shown } = this.contents;
    if (!shown.some(({ id }) => id === issue.id)) this.save({ shown: [...shown, issue] });
    await backUp?.();
    await tracker.move(issue, "started");
  }

  /** Queues the removal of every "in progress" mark, except on these issues. */
  takeBack(except: string[] = []): void {
    const { shown, updates } = this.contents;
    const idle = shown.filter(({ id }) => !except.includes(id) && !updates.some(({ issue }) => issue.id === id));
    if (idle.length > 0)
      this.save({ updates: [...updates, ...idle.map((issue): Update => ({ issue, to: "open", comment: null }))] });
  }

  /** An update that is refused is kept, and holds up only the later ones for its own issue. */
  async send(tracker: Tracker, notice: (text: string) => void): Promise<void> {
    const stuck = new Set<string>();
    for (const update of this.contents.updates) {
      const { id } = update.issue;
      if (stuck.has(id)) continue;
      try {
        const before = this.contents.shown.find((issue) => issue.id === id) ?? update.issue;
        if (!(await deliver(tracker, { ...update, issue: before }))) notice(`${id} was deleted, so it is not updated.`);
        this.save({
          updates: this.contents.updates.filter((each) => each !== update),
          shown: this.contents.shown.filter((issue) => issue.id !== id),
        });
      } catch (error) {
        if (!(error instanceof UsageError) || error instanceof Outage) throw error;
        stuck.add(id);
        notice(`The update of ${id} is kept for later. ${error.message}`);
      }
    }
  }
}

async function deliver(tracker: Tracker, { issue, to, reopens, comment }: Update): Promise<boolean> {
  if ((await tracker.stageOf(issue)) === null) return false;
  const staysClosed = reopens && !(await tracker.reopen(issue));
  if (comment && !staysClosed) await tracker.comment(issue, comment.text, comment.stamp);
  await tracker.move(issue, to);
  return true;
}
