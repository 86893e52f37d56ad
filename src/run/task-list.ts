import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import type { Fact } from "../core/events.ts";
import { agentsChanges, personsChanges, type Task, type TaskChanges } from "../core/tasks.ts";
import type { Plan, TaskSource } from "../tasks/source.ts";

interface Recorder {
  readonly state: { tasks: readonly Task[] };
  record(fact: Fact): void;
}

const NO_PLAN: Plan = { tasks: [], notices: [], content: "", backup: "" };

/** Keeps a run's tasks and their source in step. With no source, the list is empty. */
export class TaskList {
  readonly #source: TaskSource | null;
  readonly #run: Recorder;
  /** Holds the list as the run last left it. */
  readonly #backupFile: string;

  constructor(source: TaskSource | null, run: Recorder, backupFile: string) {
    this.#source = source;
    this.#run = run;
    this.#backupFile = backupFile;
  }

  async read(): Promise<Plan> {
    return (await this.#source?.read(this.#run.state.tasks)) ?? NO_PLAN;
  }

  /** The list after an agent's turn. One that the agent deleted or spoilt is put back, and claims nothing. */
  async readAfterAgent(): Promise<Plan> {
    try {
      return await this.read();
    } catch (error) {
      const backup = this.#backup();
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
    const left = await this.#source?.read(known, this.#backup() ?? "");
    this.#record(personsChanges(known, left?.tasks ?? [], plan.tasks));
    this.#keep(plan);
    return plan;
  }

  async mark(wanted: readonly Task[]): Promise<void> {
    await this.#source?.write(wanted, this.#backup());
  }

  /** Gives the chosen tasks a status, and leaves the others as they are listed. */
  async markSome(status: Task["status"], chosen: (task: Task) => boolean): Promise<void> {
    const { tasks } = await this.read();
    if (tasks.some(chosen)) await this.mark(tasks.map((task) => (chosen(task) ? { ...task, status } : task)));
  }

  /** Writes an iteration's result, and notes any task that was added while its checks ran. */
  async settle(wanted: readonly Task[]): Promise<void> {
    if (!this.#source) return;
    const known = new Set(wanted.map(({ id }) => id));
    const { changed, order } = agentsChanges(this.#run.state.tasks, (await this.readAfterAgent()).tasks);
    const added = changed.filter(({ id }) => !known.has(id));
    if (added.length > 0) this.#record({ changed: added, order });
    await this.mark([...wanted, ...added]);
    this.#keep(await this.read());
  }

  #record(changes: TaskChanges): void {
    if (changes.changed.length > 0 || changes.order) this.#run.record({ type: "tasks-changed", ...changes });
  }

  #backup(): string | null {
    return existsSync(this.#backupFile) ? readFileSync(this.#backupFile, "utf8") : null;
  }

  #keep({ backup }: Plan): void {
    if (!this.#source) return;
    writeFileSync(`${this.#backupFile}.new`, backup);
    renameSync(`${this.#backupFile}.new`, this.#backupFile);
  }
}
