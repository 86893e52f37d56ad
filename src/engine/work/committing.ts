import { join } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { findingsOn } from "../../core/closings.ts";
import { closingNotes, describeProof, proofNotes } from "../../core/describe.ts";
import type { Snapshot } from "../../core/events.ts";
import { isPromptTheTask, provenBy } from "../../core/proof.ts";
import { acceptedOf, type Iteration, required, type State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { closingNothing, withoutMentions, withoutPrivateText } from "../../services/public-text.ts";
import { statFile } from "../../system/files/inspect.ts";
import { commitPaths } from "../../system/git/commit.ts";
import type { Git } from "../../system/git/git.ts";
import type { Run } from "../context.ts";
import { runAsCheck } from "../gates/checking.ts";
import { sanitizeOwnCommit } from "./sanitize-commits.ts";
import { committable } from "./secrets.ts";

type Judged = Pick<Iteration, "number" | "job" | "assessment">;

const SUBJECT_LENGTH = 72;
const MOST_TASKS = 100;
const LONGEST_TESTS = 200;
const TRAILER = /^[A-Za-z\d-]+: /;
const CONVENTIONAL = /^(?:feat|fix|chore|docs|test|refactor|build|ci|perf|style)(?:\(.*\))?!?: /;

/** Lists the paths that the run changed and that HEAD does not have as they are now. */
export async function uncommittedWork({ state, snapshots }: Run, now: Snapshot): Promise<string[]> {
  const { git } = snapshots;
  const { files, deferred } = acceptedOf(state);
  const [uncommitted, changed, committed] = await Promise.all([
    git.diff(now.head, now.tree),
    git.diff(files.tree, now.tree),
    git.diff(files.head, now.head),
  ]);
  // The agent may have committed a change in one attempt, and taken it back in the files alone in the next.
  const ours = new Set([...deferred, ...[...changed, ...committed.filter(({ to }) => to)].map(({ path }) => path)]);
  // A file that is on disk but in no snapshot is one that Ralph leaves alone.
  const isLeftOut = (path: string): boolean => statFile(join(git.root, path))?.isFile() ?? false;
  return uncommitted.filter(({ path, to }) => ours.has(path) && (to || !isLeftOut(path))).map(({ path }) => path);
}

/** Lists the paths that the agent took out of the index, as with `git rm --cached`, which no snapshot's tree shows. */
export async function untrackedByAgent({ state, snapshots }: Run, now: Snapshot): Promise<string[]> {
  const before = state.accepted?.files.index;
  const staged = before && now.index ? await snapshots.git.diff(before, now.index) : [];
  return staged.filter(({ to }) => !to).map(({ path }) => path);
}

/** Commits the paths for the current iteration. Resolves to null if there was nothing to commit. */
export async function commitWork(
  run: Run,
  paths: string[],
  now: Snapshot,
  untracked: string[] = [],
): Promise<CheckResult | null> {
  if (paths.length + untracked.length === 0) return null;
  return commitPaths(run.snapshots.git, {
    paths: await committable(run, paths),
    untracked,
    now,
    message: await messageFor(run, required(run.state.current, "iteration")),
    run: (program) => runAsCheck(run, { command: "git commit", program: { ...program, brief: true } }),
  }).finally(() => sanitizeOwnCommit(run, now));
}

/** Writes a message with Ralph's trailers. It follows Conventional Commits if the project does, as hooks may insist. */
export async function commitMessage(
  run: Run,
  subject: string,
  body?: string,
  current: Judged | null = run.state.current,
): Promise<string> {
  const { state, snapshots } = run;
  const head = state.origin?.head;
  const clean = await snapshots.rules.scanner.redact(subject, head ?? null);
  const styled = await inStyleOf(snapshots.git, head, clean);
  const trailers = [
    `Ralph-Run: ${state.runId}`,
    ...(current ? [`Ralph-Iteration: ${current.number}`] : []),
    ...(current?.assessment?.verdict.closed ?? []).slice(0, MOST_TASKS).map(({ task }) => `Ralph-Task: ${task}`),
    ...(current ? await proofTrailers(run, current) : []),
  ];
  return [
    oneLine(closingNothing(styled, state), SUBJECT_LENGTH),
    ...(body ? [body] : []),
    `${trailers.join("\n")}\n`,
  ].join("\n\n");
}

async function inStyleOf(git: Git, head: string | null | undefined, subject: string): Promise<string> {
  const last = head && (await git.constant(["log", "-1", "--no-show-signature", "--format=%s", head, "--"]));
  return CONVENTIONAL.test(last ?? "") ? `chore: ${subject.replace(/^./, (first) => first.toLowerCase())}` : subject;
}

/** Writes a message like that of a run's first commit, for `ralph doctor` to try on the hooks. */
export async function sampleMessage(git: Git, runId: string, task: string | undefined): Promise<string> {
  const subject = await inStyleOf(git, await git.head(), task === undefined ? iterationSubject(1) : taskSubject(task));
  return `${oneLine(subject, SUBJECT_LENGTH)}\n\nRalph-Run: ${runId}\nRalph-Iteration: 1\n`;
}

/** Returns a trailer for each claim that an iteration closes, such as `Ralph-Proof: T1 proven by test: adds`. */
async function proofTrailers({ state, snapshots }: Run, { assessment }: Judged): Promise<string[]> {
  if (!assessment) return [];
  const { evidence, verdict } = assessment;
  const findings = findingsOn(evidence, null);
  const closesPrompt = verdict.promised && isPromptTheTask(state) && state.input.goal === null;
  const notes = [
    ...closingNotes(state, verdict.closed.slice(0, MOST_TASKS)),
    ...(closesPrompt ? proofNotes(state, [{ task: null, by: provenBy(findings), findings }]) : []),
  ];
  const trailers = notes.map(async (note) => {
    const tests = note.tests && (await snapshots.rules.scanner.redact(note.tests, state.origin?.head ?? null));
    const proof = describeProof({ ...note, tests, remarks: [] }, (text) =>
      oneLine(withoutMentions(withoutPrivateText(text, state, snapshots.git.env)), LONGEST_TESTS),
    );
    return closingNothing(`Ralph-Proof: ${note.task === null ? "" : `${note.task} `}${proof}`, state);
  });
  return Promise.all(trailers);
}

/** Adds the proofs to a message that the agent wrote. Git reads trailers only from the last paragraph. */
export async function withProofTrailers(run: Run, iteration: Judged, message: string): Promise<string> {
  const trailers = await proofTrailers(run, iteration);
  if (trailers.length === 0) return message;
  const [, ...body] = message.split("\n\n");
  const endsInTrailers = body
    .at(-1)
    ?.split("\n")
    .every((line) => TRAILER.test(line));
  return `${message}${endsInTrailers ? "\n" : "\n\n"}${trailers.join("\n")}`;
}

export function messageFor(run: Run, iteration: Judged): Promise<string> {
  return commitMessage(run, subjectOf(iteration, run.state), undefined, iteration);
}

function subjectOf({ number, job, assessment }: Judged, { tasks }: State): string {
  const { evidence, verdict } = required(assessment, "verdict");
  const task = tasks.find(({ id }) => id === (verdict.closed[0]?.task ?? evidence.claims.subject));
  if (!task) return job.kind === "repair" ? "Repair the failing checks" : iterationSubject(number);
  if (verdict.block) return `Mark as blocked: ${taskLabel(task)}`;
  return verdict.closed.length > 0 ? taskSubject(taskLabel(task)) : `Work on ${taskLabel(task)}`;
}

/** Git would take a subject that begins with `#7` for a comment, when the commit is next edited. */
function taskSubject(label: string): string {
  return label.replace(/^#/, "Task #");
}

function iterationSubject(number: number): string {
  return `Add the work of iteration ${number}`;
}
