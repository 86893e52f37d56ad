import { existsSync, readFileSync } from "node:fs";
import { endings } from "../core/endings.ts";
import { UsageError } from "../core/errors.ts";
import { type Ending, isFinished } from "../core/events.ts";
import type { TaskDraft } from "../core/recovery.ts";
import type { Recorder } from "../core/state.ts";
import {
  agentsChanges,
  bareTask,
  byId,
  isUnfinished,
  personsChanges,
  type Task,
  type TaskChanges,
} from "../core/tasks.ts";
import { withBounds } from "../gates/bounds/stated-bounds.ts";
import { replaceFile } from "../system/files/record.ts";
import { withRecentResults } from "../tasks/common/recent.ts";
import type { ListedTask, Plan, TaskSource } from "../tasks/source.ts";
import { validatePlan } from "../tasks/sources.ts";

/** This file, in `Run.own`, holds the copy of a tracker's issues. */
export const ISSUES_MIRROR = "issues.json";

const NO_PLAN: Plan = { tasks: [], notices: [], content: "", backup: "" };

/** Returns the earlier text of each task that has another now, by id, if the two lists differ in more than their marks. */
function textsBefore(before: Plan, now: Plan): Map<string, string> {
  if (before.content === now.content) return new Map();
  const later = byId(now.tasks);
  return new Map(before.tasks.flatMap(({ id, text }) => (later.get(id)?.text === text ? [] : [[id, text]])));
}

/** Keeps a run's tasks and their source in step. With no source, the list is empty. */
export class TaskList {
  readonly #source: TaskSource | null;
  readonly #run: Recorder;
  readonly #backupFile: string;
  readonly #withBounds = withRecentResults(withBounds<ListedTask>);

  constructor(source: TaskSource | null, run: Recorder, backupFile: string) {
    this.#source = source;
    this.#run = run;
    this.#backupFile = backupFile;
  }

  async read(text?: string): Promise<Plan> {
    const known = this.#run.state.tasks;
    const plan = (await this.#source?.read(known, text)) ?? NO_PLAN;
    return { ...plan, tasks: this.#withBounds(plan.tasks, known) };
  }

  /** Reads the list as it was before the iteration under way. */
  readAsLeft(): Promise<Plan> {
    return this.read(this.backup() ?? undefined);
  }

  /** Returns the run's ending, unless that calls the work finished while a line of the list looks like open work. */
  async unlessWorkIsUnread(ending: Ending): Promise<Ending> {
    if (!isFinished(ending.outcome) || this.#run.state.input.tasksFile === null) return ending;
    const { unread = [] } = await this.readAsLeft();
    return unread.length > 0 ? endings.unreadWork(unread) : ending;
  }

  /** Reads the list after an agent's turn. If the agent deleted or broke it, it is restored, with no claims. */
  async readAfterAgent(): Promise<Plan> {
    try {
      return await this.read();
    } catch (error) {
      const backup = this.backup();
      if (!(error instanceof UsageError) || backup === null) throw error;
      await this.#source?.recover(backup);
      this.#run.record({ type: "notice", text: `${error.message} It is back as it was before the iteration.` });
      return this.read();
    }
  }

  takeAgentsEdits(plan: Plan): void {
    this.#record(agentsChanges(this.#run.state.tasks, plan.tasks));
  }

  async takePersonsEdits(): Promise<Plan> {
    const known = this.#run.state.tasks;
    const plan = await this.read();
    const left = await this.read(this.backup() ?? "");
    this.#record(personsChanges(known, left.tasks, plan.tasks));
    const texts = textsBefore(left, plan);
    const reworded = this.#run.state.tasks.filter((task) => (task.usersText || task.earlierText) && texts.has(task.id));
    const changed = reworded.map((task) => ({ ...bareTask(task), usersText: null, earlierText: null }));
    this.#record({ changed, order: null });
    this.keep(plan);
    return plan;
  }

  /** Writes the tasks' statuses to the list. `from` supplies the text of any task that the list lacks. */
  async mark(wanted: readonly Task[], from = this.backup()): Promise<void> {
    await this.#source?.write(wanted, from);
  }

  /** Reads the list as it would be with new tasks above the task `before`. Resolves to null if it can take none. */
  async readWith(drafts: TaskDraft[], before: string): Promise<Plan | null> {
    try {
      const text = await this.#source?.withTasks?.(this.#run.state.tasks, drafts, before);
      return text ? await this.read(text) : null;
    } catch (error) {
      if (error instanceof UsageError) return null;
      throw error;
    }
  }

  async replace({ backup }: Plan): Promise<void> {
    await this.#source?.recover(backup);
  }

  /** Restores the list as the run last left it. */
  async putBack(): Promise<void> {
    const backup = this.backup();
    if (backup !== null) await this.#source?.recover(backup);
  }

  copyBackupTo(file: string): void {
    replaceFile(file, this.backup() ?? "");
  }

  /** Adopts a person's copy of the list. A task keeps the run's mark unless the person has changed it since `before`. */
  async takeCopy({ before, now, name }: { before: string; now: string; name: string }): Promise<void> {
    const known = this.#run.state.tasks;
    const [earlier, plan] = [await this.read(before), await this.read(now)];
    // Half-way through a save or a checkout a file can be empty, which must not drop every task.
    if (plan.tasks.length === 0) throw new UsageError(`${name} has no tasks.`, "");
    validatePlan(plan, name);
    const [then, theirs] = [byId(earlier.tasks), byId(plan.tasks)];
    await this.#source?.recover(now);
    await this.mark(known.filter(({ id }) => theirs.get(id)?.status === then.get(id)?.status));
  }

  /** Gives the chosen tasks a status, and leaves the others as they are listed. */
  async markSome(status: Task["status"], chosen: (task: Task) => boolean): Promise<void> {
    const { tasks } = await this.read();
    if (tasks.some(chosen)) await this.mark(tasks.map((task) => (chosen(task) ? { ...task, status } : task)));
  }

  /** Reopens the tasks that the run itself blocked. The next baseline takes that in as a person's edit. */
  async reopenBlocked(): Promise<void> {
    const blocked = new Set(this.#run.state.tasks.filter(({ block }) => block).map(({ id }) => id));
    await this.markSome("open", ({ id, status }) => status === "blocked" && blocked.has(id));
  }

  /**
   * Writes an iteration's result, and notes any task that was added while its checks ran. `asAgentLeft` is a backup from
   * which a person may have edited the list since: those edits are left for the next baseline to take in.
   */
  async settle(wanted: readonly Task[], asAgentLeft: string | null = null): Promise<void> {
    if (!this.#source) return;
    const { tasks: known } = this.#run.state;
    const plan = await this.readAfterAgent();
    const agentsPlan = asAgentLeft === null ? plan : await this.#source.read(known, asAgentLeft);
    const [listed, left] = [plan.tasks, agentsPlan.tasks];
    await this.#keepFirstTexts(wanted, agentsPlan);
    const { changed, order } = agentsChanges(known, left);
    const goals = byId(changed.length > 0 ? wanted : []);
    const added = changed.filter(({ id }) => !goals.has(id));
    if (added.length > 0) this.#record({ changed: added, order });

    const [then, now] = left === listed ? [] : [byId(left), byId(listed)];
    const sparePersons = (task: Task): Task => {
      const status = now?.get(task.id)?.status;
      return status === then?.get(task.id)?.status ? task : { ...task, status: status ?? "dropped" };
    };
    await this.mark([...wanted, ...added].map(sparePersons));
    this.keep({ backup: asAgentLeft ?? (await this.read()).backup });
  }

  /**
   * Keeps the first text of each unfinished task that was reworded during the iteration. The agent is taken to have
   * reworded its own task. A person may as well have reworded any other.
   */
  async #keepFirstTexts(wanted: readonly Task[], agentsPlan: Plan): Promise<void> {
    const { current, tasks } = this.#run.state;
    const subject = current?.job.kind === "task" ? current.job.task : current?.assessment?.evidence.claims.subject;
    const texts = textsBefore(await this.readAsLeft(), agentsPlan);
    if (texts.size === 0) return;
    const unfinished = new Set(wanted.filter(isUnfinished).map(({ id }) => id));
    const changed = tasks.flatMap((task): Task[] => {
      const field = task.id === subject ? "usersText" : "earlierText";
      const text = texts.get(task.id);
      return text && unfinished.has(task.id) && !task[field] ? [{ ...bareTask(task), [field]: text }] : [];
    });
    this.#record({ changed, order: null });
  }

  #record(changes: TaskChanges): void {
    if (changes.changed.length > 0 || changes.order) this.#run.record({ type: "tasks-changed", ...changes });
  }

  /** Returns the list's text as the run last left it. */
  backup(): string | null {
    return existsSync(this.#backupFile) ? readFileSync(this.#backupFile, "utf8") : null;
  }

  keep({ backup }: Pick<Plan, "backup">): void {
    if (this.#source) replaceFile(this.#backupFile, backup);
  }
}
