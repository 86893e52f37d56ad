import { attemptsAt } from "../../core/attempts.ts";
import type { Job } from "../../core/events.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { type Recovery, recoveryOf, splitOf } from "../../core/recovery-record.ts";
import { assignedTask, eligibleTasks } from "../../core/tasks.ts";
import { oneLine, some } from "../../core/text.ts";
import type { ListedTask } from "../../tasks/source.ts";
import type { Run } from "../context.ts";

/** An agent is told this about a task that was restarted, split or blocked. */
export interface RecoveryNotes {
  advice: string;
  /** For a part of a task, this section has the user's words for the whole. */
  whole: string;
}

const MOST_PATHS = 8;

export async function recoveryNotes(run: Run, job: Job, listed: ListedTask[]): Promise<RecoveryNotes | undefined> {
  const { state } = run;
  const eligible = new Set(eligibleTasks(state.tasks, job).map(({ id }) => id));
  const id = assignedTask(state.tasks, job)?.id ?? state.recoveries?.findLast(({ task }) => eligible.has(task))?.task;
  if (id === undefined) return undefined;
  const [own, split] = [recoveryOf(state, id), splitOf(state, id)];
  const last = attemptsAt(state, { kind: "task", task: id }).findLast(({ hasFailed }) => hasFailed);
  const whole = split && split.task !== id ? listed.find((task) => task.id === split.task) : undefined;
  const lines = [
    own?.restartedIn !== undefined &&
      own.restartedIn === last?.iteration &&
      "Mending the earlier attempts did not work, so their changes are gone from the files. Work out why they failed, and take a different approach.",
    split?.task === id &&
      "This task was split, and its parts have been worked on. Finish whatever it still lacks: all of it is checked now.",
    own?.editsSinceBlock && "This task was blocked, and the user has asked for another try.",
    own?.editsSinceBlock && (await describeEdits(run, own.editsSinceBlock)),
  ].filter(Boolean);
  if (lines.length === 0 && !whole) return undefined;
  const shelves = await describeShelves(run, [...(whole ? (split?.shelves ?? []) : []), ...(own?.shelves ?? [])]);
  const heading = `## ${job.kind === "pick" ? oneLine(id, 60) : "This task"} has been tried before`;
  return {
    advice: lines.length > 0 || shelves ? paragraphs(heading, [...lines, shelves].join(" ").trim()) : "",
    whole: whole
      ? paragraphs("Your task is one part of the following. Do only your part, and keep to what this asks:", whole.text)
      : "",
  };
}

/** The command names the commit, since a lane's repository lacks the ref. On Temporal, it may be on another worker. */
async function describeShelves({ snapshots: { git } }: Run, shelves: string[]): Promise<string> {
  const found = await Promise.all(shelves.slice(-2).map(async (ref) => ({ ref, commit: await git.resolve(ref) })));
  const named = found.flatMap(({ ref, commit }) =>
    commit ? `${ref} (${code(`git show ${commit.slice(0, 12)}`)})` : [],
  );
  return named.length > 0
    ? `Earlier work is kept on ${named.join(", and later work on ")}. Take from it only what is sound.`
    : "";
}

async function describeEdits({ snapshots }: Run, edits: NonNullable<Recovery["editsSinceBlock"]>): Promise<string> {
  const { git, special } = snapshots;
  const lines: string[] = [];
  for (const { from, to } of edits) {
    if (!(await git.resolve(`${from}^{tree}`)) || !(await git.resolve(`${to}^{tree}`)))
      return "The user has changed files since.";
    const paths = await git.changedPaths(from, to);
    const work = paths.filter((path) => !special.tasks.includes(path));
    const names = oneLine(some(work.length > 0 ? work : paths, MOST_PATHS), 200);
    lines.push(`${names} (${code(`git diff ${from.slice(0, 12)} ${to.slice(0, 12)}`)})`);
  }
  return lines.length > 0
    ? `Since then the user has changed ${lines.join(", and ")}.`
    : "The user has changed no file since.";
}
