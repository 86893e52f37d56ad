import { type CheckResult, failing } from "../../core/checks.ts";
import { describePlaceholders, describeResult } from "../../core/describe-checks.ts";
import type { Job } from "../../core/events.ts";
import type { Refusal } from "../../core/evidence.ts";
import { finishFailures, visibleFailedChecks } from "../../core/gates.ts";
import { adviseOnLeftOut, failedOnCommit } from "../../core/left-out.ts";
import { fenced, paragraphs } from "../../core/markdown.ts";
import { attemptsUsed } from "../../core/recovery-record.ts";
import { hasFailed, hasPendingWork, type PastIteration, type State } from "../../core/state.ts";
import { assignedTask } from "../../core/tasks.ts";
import { oneLine, sentence, some } from "../../core/text.ts";
import { fitBytes } from "../../system/fit-bytes.ts";

/** Feedback is what the next iteration must be told about the last. */
export interface Feedback {
  heading: string;
  /** The notes say why this iteration was refused. */
  refused?: number | undefined;
  notes: string[];
  /** `copy` is the path where the agent can read the check's whole output. */
  failures: { result: CheckResult; copy: string }[];
}

type EarlierWork = { patch: string; file: string };

const EARLIER_WORK_BYTES = 2000;
const MOST_FAILURES = 3;
const MOST_PLACEHOLDERS = 5;
const REASON_LENGTH = 300;
const PROOF_ADVICE =
  "The work is still in the files, so do not redo it. Give it a test that a check runs, that fails without the work, and that asserts real values. If no test can show it, say why in `<no-test>…</no-test>`. Then signal again that it is done.";
const LAST_ATTEMPT =
  "If this attempt fails too, the task goes to a person. Unless you finish it, end with what you suggest they do.";

/** `copyLog` makes a check's log readable to the agent, and returns where. */
export function feedbackFor(
  state: State,
  job: Job,
  copyLog: (log: string) => string,
  earlierWork: EarlierWork | null = null,
): Feedback {
  const isSameJob = (past: PastIteration | undefined): boolean =>
    JSON.stringify(past?.job) === JSON.stringify(job) && !past?.assessment?.verdict.block;
  const newest = state.recent.at(-1);
  const interrupted = isSameJob(newest) && !newest?.assessment;
  const last = state.recent.findLast(({ assessment }) => assessment);
  const sameJob = isSameJob(last);
  const { evidence, verdict } = (sameJob && last?.assessment) || {};
  const refusals = verdict?.refusals ?? [];
  const refusedBy = (result: CheckResult): number => Number(refusals.some(({ command }) => command === result.command));
  const results =
    evidence && refusals.length > 0 ? [...evidence.checks, ...(evidence.hook ? [evidence.hook] : [])] : null;
  const failed = failing(results ?? state.accepted?.checks ?? []).toSorted((a, b) => refusedBy(b) - refusedBy(a));

  return {
    heading: results && hasFailed({ refusals }) ? "Why the last attempt was refused" : "What you should know",
    refused: results && hasFailed({ refusals }) ? last?.number : undefined,
    notes: [
      ...refusals.slice(0, MOST_FAILURES).map(describeRefusal),
      ...(isLastAttempt(state, job) ? [LAST_ATTEMPT] : []),
      leftOutNote(state, failed) ?? [],
      finishFailures(state).map(({ reason, feedback }) => feedback ?? `The run cannot complete: ${sentence(reason)}`),
      ...(interrupted && !earlierWork
        ? ["The last iteration was interrupted. What it had done is still in the files."]
        : []),
      ...(state.calls === 0 && state.lane === null && hasPendingWork(state)
        ? ["An earlier run left unfinished work in the files. It is judged together with yours."]
        : []),
      ...(last ? notesOn(last, sameJob) : []),
      ...(!results && failed.length > 0 && !state.input.objective
        ? ["A check is failing. The run cannot complete until it passes."]
        : []),
      ...placeholderNotes(last),
      ...(earlierWork ? [describeEarlierWork(earlierWork)] : []),
    ].flat(),
    failures: (failed.length > 0 ? failed : visibleFailedChecks(state))
      .slice(0, MOST_FAILURES)
      .map((result) => ({ result, copy: copyLog(result.log) })),
  };
}

function describeEarlierWork({ patch, file }: EarlierWork): string {
  const start = fitBytes(patch.replace(/`{4,}/g, "```"), EARLIER_WORK_BYTES);
  return `The files are now as the run's branch has them, with other tasks' work. Do this task again on top of that. The diff of the earlier attempt is in ${file}, and begins:\n\n${fenced(start)}`;
}

function isLastAttempt(state: State, job: Job): boolean {
  const { tasks, settings, streaks } = state;
  const task = assignedTask(tasks, job);
  const attempts = task ? attemptsUsed(state, task) : 0;
  return attempts > 0 && (attempts + 1 === settings.maxAttempts || streaks.idle > 0);
}

/** A rejection's reason is all that the agent has to go by, so it is given whole. */
function describeRefusal({ cause, reason }: Refusal): string {
  if (cause === "proof") return `Sent back once, because ${sentence(reason)} ${PROOF_ADVICE}`;
  return `Refused: ${sentence(cause === "review" ? reason : oneLine(reason, REASON_LENGTH))}`;
}

/** Says what the commit lacks, where that may be why the `failed` checks fail, or why the work seemed to be none. */
function leftOutNote(state: State, failed: CheckResult[]): string | null {
  // The gate that found this has feedback of its own.
  if (failedOnCommit(state).length > 0) return null;
  const assessments = state.recent.flatMap(({ assessment }) => assessment ?? []);
  if (state.input.parallel && failed.length > 0) {
    const files = assessments.findLast(({ evidence }) => evidence.leftOut)?.evidence.leftOut;
    return adviseOnLeftOut(
      "The checks run on the merged commit, which lacks what an earlier iteration wrote in",
      files,
    );
  }
  const last = assessments.at(-1);
  return last && !last.verdict.changed ? adviseOnLeftOut("No commit has what was written in", state.leftOut) : null;
}

/** Placeholders are mentioned only after a claim, since a stub is fair in work that is still under way. */
function placeholderNotes(last: PastIteration | undefined): string[] {
  if (!last?.assessment || last.assessment.verdict.shelve) return [];
  const { claims, signals, remarks } = last.assessment.evidence;
  if (remarks.placeholders.length === 0 || !(claims.claimed.length > 0 || signals.promise)) return [];
  const list = describePlaceholders(remarks.placeholders, MOST_PLACEHOLDERS);
  return [`Work that was claimed as done has placeholders. Finish them, or add a task for each:\n${list}`];
}

function notesOn({ assessment, cutoff, job, landing, reply }: PastIteration, sameJob: boolean): string[] {
  if (!assessment) return [];
  const { evidence, verdict } = assessment;
  const refused = sameJob && hasFailed(verdict);
  const denied = reply?.denied.filter((rule) => rule !== "Bash") ?? [];
  const undone = some([...new Set(evidence.objections.flatMap(({ paths }) => paths))]);
  const notes = [
    refused && undone && !landing?.shelf && `Ralph put back ${oneLine(undone, 200)}. Any other change is still there.`,
    ...(refused ? new Set(evidence.objections.map(({ advice }) => advice)) : []),
    refused && !undone && !landing?.shelf && "That attempt's changes are still in the files. Mend them.",
    refused && landing?.shelf && `That attempt's changes were undone. They are kept on ${landing.shelf}.`,
    cutoff === "timeout" && "The last iteration timed out. Work in smaller steps.",
    cutoff === "idle-timeout" &&
      "The last iteration went silent and timed out. Run nothing that waits for input or never ends.",
    sameJob &&
      verdict.idle &&
      "The last iteration brought nothing new. Try another way, or signal that you are blocked.",
    evidence.signals.nearMiss &&
      verdict.closed.length === 0 &&
      "The last message seemed to try for a signal, and none counted. A signal is exactly as shown below, alone on its line, outside code and quotes.",
    evidence.signals.taskDone &&
      evidence.claims.claimed.length === 0 &&
      job.kind === "pick" &&
      "The last message said that a task is done, but not which. Tick it in the task list.",
    evidence.claims.evaded.length > 0 && "Dropping a task, or making it optional, is not allowed, and was undone.",
    reply?.denied.includes("Bash") &&
      "A command was denied for its form. Avoid variables, `( )` groups, and `cd` before git.",
    denied.length > 0 && `These were denied, so find another way: ${oneLine(some(denied), 150)}.`,
  ];
  return notes.flatMap((note) => note || []);
}

export function feedbackSection({ heading, notes, failures }: Feedback, bytes: number): string {
  if (notes.length === 0) return "";
  const lead = fitBytes(paragraphs(`## ${heading}`, notes.join("\n")), failures.length > 0 ? bytes / 2 : bytes);
  const share = (bytes - Buffer.byteLength(lead)) / failures.length - 2;
  const reports = failures.map(({ result, copy }) => {
    const intro = `${fitBytes(describeResult(result), share / 2)} Its whole output is in ${copy}`;
    // Long runs of backticks would lengthen the fence past its allowance.
    const excerpt = fitBytes(result.excerpt.replace(/`{4,}/g, "```"), share - Buffer.byteLength(intro) - 12);
    return fitBytes(paragraphs(intro, excerpt && fenced(excerpt)), share);
  });
  return paragraphs(lead, ...reports);
}
