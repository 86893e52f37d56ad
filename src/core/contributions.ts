// The state keeps only the last few iterations, so the journal is replayed to learn which task changed what.
import type { EventOf, JournalEvent, Snapshot } from "./events.ts";
import { apply } from "./fold.ts";
import { union } from "./lists.ts";
import { keepsWorkLocal } from "./local-work.ts";
import { entryOf } from "./merge-queue.ts";
import type { Relatives } from "./reopening.ts";
import { hasWorktree } from "./run-branch.ts";
import { type Assessment, hasPendingWork, required, type State } from "./state.ts";

/** For a commit in the middle of a merge, the `tree` is that commit's id. */
type Side = Pick<Snapshot, "tree" | "head" | "nested">;

/** A contribution is one change that the run made on its branch. What lies between two of them is a person's. */
export interface Contribution {
  /** The first task is the one that was worked on, and the others closed with it. A repair or a prompt has none. */
  tasks: string[];
  before: Side;
  after: Side;
  /** The reflog of the user's work tree can tell which of the commits between the two sides a person made. */
  isAttributable: boolean;
  /** This is the branch of the pull request that the work was for, if the run follows any. */
  branch?: string | undefined;
}

export interface WorkHistory {
  /** No rollback has taken these contributions back. The oldest is first. */
  standing: Contribution[];
  /** Maps each task that the planner has split to its parts. */
  parts: ReadonlyMap<string, string[]>;
}

/** `events` may be the journals of several runs, one after another. */
export function workHistoryOf(events: readonly JournalEvent[]): WorkHistory {
  const ledger = new Ledger();
  let state: State | null = null;
  for (const event of events) {
    const previous: State | null = state;
    state = apply(state, event);
    if (event.type === "run-started") ledger.startRun();
    else if (previous && event.lane === undefined) ledger.add(event, previous, state);
  }
  return ledger;
}

/** Returns a task's contributions, with those of its parts if it was split. */
export function workOn({ standing, parts }: WorkHistory, id: string): Contribution[] {
  const ids = [id, ...(parts.get(id) ?? [])];
  return standing.filter(({ tasks }) => tasks.some((task) => ids.includes(task)));
}

/** Returns what is reopened with a task: its parts, or the task that it is a part of, whose proof rests on it. */
export function relativesOf({ parts }: WorkHistory, id: string): Relatives {
  const whole = [...parts].find(([, each]) => each.includes(id))?.[0];
  return { ...(parts.has(id) && { parts: parts.get(id) }), ...(whole && { whole }) };
}

class Ledger implements WorkHistory {
  standing: Contribution[] = [];
  readonly parts = new Map<string, string[]>();
  #afterIteration = new Map<number, Contribution[]>();
  #beforeRollback: Contribution[] = [];
  /** This work has no task until an iteration is assessed, as when the agent picks its task and is interrupted. */
  #unassigned: Contribution[] = [];
  #isAttributable = false;
  #branch: string | undefined;

  startRun(): void {
    this.#afterIteration = new Map([[0, this.standing]]);
    this.#isAttributable = false;
  }

  add(event: JournalEvent, previous: State, state: State): void {
    const [before, after] = [filesOf(previous), filesOf(state)];
    this.#branch = previous.pullBranch;
    if (event.type === "surveyed" && event.marksCommits !== undefined)
      this.#isAttributable = event.marksCommits && !hasWorktree(state);
    if (state.recoveries !== previous.recoveries)
      for (const { task, parts } of state.recoveries ?? []) if (parts?.length) this.parts.set(task, parts);
    if (!after) return;
    if (!before) {
      // An earlier run's unaccepted work is judged with this run's first iteration.
      if (state.accepted && state.accepted.files.tree !== after.tree) this.#push(null, state.accepted.files, after);
    } else if (event.type === "iteration-landed" || event.type === "iteration-abandoned") {
      const { job, assessment, reply } = required(previous.current, "iteration");
      this.#push(assessment ? tasksOf(assessment) : job.kind === "task" ? [job.task] : null, before, after);
      if (!reply?.failure) this.#note(event.iteration);
    } else if (event.type === "merge-ended") this.#merged(previous, before, after);
    else if (event.type === "rejection-undone") {
      const { task, closed } = required(previous.held, "held work");
      this.#push(union(task === null ? [] : [task], closed), before, after);
    } else if (event.type === "rolled-back") this.#rollBack(event);
    else if (hasPendingWork(previous) && after.checkPrint === previous.accepted?.files.checkPrint) {
      // Unaccepted work has gone with no iteration, as when its task is withdrawn.
      this.#push(this.standing.at(-1)?.tasks ?? [], before, after);
    }
  }

  #rollBack({ to, saved, files }: EventOf<"rolled-back">): void {
    const undone = this.#beforeRollback;
    this.#beforeRollback = this.standing;
    if (typeof to !== "object") {
      this.standing = to === "undo" ? undone : (this.#afterIteration.get(to) ?? []);
      return;
    }
    // The work and its removal both stay in the run's net change, where they cancel out.
    const removed = new Set(to.keepsWork ? [] : workOn(this, to.task));
    this.standing = this.standing.map((each) => (removed.has(each) ? { ...each, tasks: [] } : each));
    this.standing = [...this.standing, { tasks: [], before: saved, after: files, isAttributable: false }];
  }

  #merged(previous: State, before: Side, after: Side): void {
    const verdict = previous.merge?.verdict;
    if (verdict?.result !== "landed") return;
    const at = (head: string | null): Side => ({ tree: required(head, "commit"), head });
    const isBatch = verdict.commits.length > 1;
    let last = isBatch ? this.#push([], before, at(before.head)) : before;
    for (const { iteration, commit } of verdict.commits) {
      const tasks = tasksOf(required(entryOf(previous, iteration).iteration.assessment, "verdict"));
      last = this.#push(tasks, last, isBatch ? at(commit ?? last.head) : after);
    }
    if (isBatch) this.#push([], last, after);
    for (const { iteration } of verdict.commits) this.#note(iteration);
  }

  #push(tasks: string[] | null, before: Side, after: Side): Side {
    const added = { tasks: tasks ?? [], before, after, isAttributable: this.#isAttributable, branch: this.#branch };
    for (const earlier of tasks ? this.#unassigned.splice(0) : []) earlier.tasks = added.tasks;
    if (!tasks) this.#unassigned.push(added);
    this.standing = [...this.standing, added];
    return after;
  }

  #note(iteration: number): void {
    this.#afterIteration.set(iteration, this.standing);
  }
}

function filesOf(state: State): Snapshot | null {
  return keepsWorkLocal(state) ? (state.accepted?.files ?? null) : state.files;
}

function tasksOf({ evidence: { claims }, verdict }: Assessment): string[] {
  const closed = verdict.closed.map(({ task }) => task);
  return union(claims.subject === null ? [] : [claims.subject], closed);
}
