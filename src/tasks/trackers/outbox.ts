import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { TrackerChoice } from "../../core/settings.ts";
import { readRecord } from "../../system/git/record.ts";
import { replaceFile } from "../../system/git/replace-file.ts";
import { Outage } from "../../system/http/http.ts";
import type { Issue, Stage, Tracker } from "./tracker.ts";

export interface Update {
  issue: Issue;
  to: Stage;
  /** It also applies to an issue that is closed as completed. */
  reopens?: true;
  /** The stamp is in the text, and in no other comment. */
  comment: { text: string; stamp: string } | null;
}

/** Finished work that the tracker may not hear of until it is committed, checked and, where the run pushes, pushed. */
export interface Held {
  issue: Issue;
  to: Stage;
  runId: string;
  /** When it was noted, which tells its comment from any other. */
  at: number;
  message: string;
  empty: boolean;
  provisional: boolean;
  /** Its run had hidden checks, so only a run whose hidden checks pass can release it. */
  hidden: boolean;
  pushes: boolean;
  /** HEAD when it was accepted, and its paths that were not yet in that. */
  head: string | null;
  uncommitted: string[];
}

interface Contents {
  held: Held[];
  /** In the order in which they are to be sent. */
  updates: Update[];
  /** Issues that Ralph may have shown as in progress, as they were before. */
  shown: Issue[];
  /** For each run, the last iteration whose news is in here or sent. */
  noted: Record<string, number>;
  /** For each issue that a pull request is to close, the commit that finished it. */
  proposed: Record<string, string>;
}

/** What a tracker has yet to hear. It belongs to the project, so that any later run sends it and takes it as done. */
export class Outbox {
  readonly #file: string;
  contents: Readonly<Contents>;

  constructor(projectFolder: string, { name, repo, project }: TrackerChoice) {
    const which = name === "custom" ? project : repo;
    const place = which ? `${name}-${which.toLowerCase().replace("/", "+")}` : name;
    this.#file = join(projectFolder, `outbox-${place}.json`);
    this.contents = { held: [], updates: [], shown: [], noted: {}, proposed: {}, ...readRecord<Contents>(this.#file) };
  }

  save(changes: Partial<Contents>): void {
    const contents = { ...this.contents, ...changes };
    replaceFile(this.#file, JSON.stringify(contents));
    this.contents = contents;
  }

  /** The stage that an issue will have once all is sent, if Ralph has a say in it. */
  stageOf(id: string): Stage | undefined {
    const { held, updates, shown } = this.contents;
    const last = [...updates, ...held].findLast(({ issue }) => issue.id === id);
    return last?.to ?? (shown.some((issue) => issue.id === id) ? "open" : undefined);
  }

  /** Notes it first, so that the mark is taken back even if no answer comes. */
  async show(tracker: Tracker, issue: Issue): Promise<void> {
    const { shown } = this.contents;
    if (!shown.some(({ id }) => id === issue.id)) this.save({ shown: [...shown, issue] });
    await tracker.move(issue, "started");
  }

  /** Queues the taking back of every "in progress" but these. */
  takeBack(except: string[] = []): void {
    const { shown, updates } = this.contents;
    const idle = shown.filter(({ id }) => !except.includes(id) && !updates.some(({ issue }) => issue.id === id));
    if (idle.length > 0)
      this.save({ updates: [...updates, ...idle.map((issue): Update => ({ issue, to: "open", comment: null }))] });
  }

  /** An update that is refused is kept, and holds up only the later ones for its own issue. */
  async send(tracker: Tracker, say: (text: string) => void): Promise<void> {
    const stuck = new Set<string>();
    for (const update of this.contents.updates) {
      const { id } = update.issue;
      if (stuck.has(id)) continue;
      try {
        const before = this.contents.shown.find((issue) => issue.id === id) ?? update.issue;
        if (!(await deliver(tracker, { ...update, issue: before }))) say(`${id} was deleted, so it is not updated.`);
        this.save({
          updates: this.contents.updates.filter((each) => each !== update),
          shown: this.contents.shown.filter((issue) => issue.id !== id),
        });
      } catch (error) {
        if (!(error instanceof UsageError) || error instanceof Outage) throw error;
        stuck.add(id);
        say(`The update of ${id} is kept for later. ${error.message}`);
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
