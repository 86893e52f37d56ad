import { type CheckResult, failing } from "../core/checks.ts";
import type { Job } from "../core/events.ts";
import type { PastIteration, State } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import { code, fenced, fitBytes, paragraphs } from "./markdown.ts";

/** What the next iteration must hear about the last. */
export interface Feedback {
  heading: string;
  notes: string[];
  /** Each with the path of a copy of its whole output. */
  failures: { result: CheckResult; copy: string }[];
}

const MOST_FAILURES = 3;

/** `copyLog` makes a check's log readable to the agent, and returns where. */
export function feedbackFor(state: State, job: Job, copyLog: (log: string) => string): Feedback {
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
    heading: results ? "Why the last attempt was refused" : "What you should know",
    notes: [
      ...refusals.slice(0, MOST_FAILURES).map(({ reason }) => `Refused: ${oneLine(reason, 200)}.`),
      ...(interrupted ? ["The last iteration was interrupted. What it had done is still in the files."] : []),
      ...(last ? notesOn(last, sameJob) : []),
      ...(!results && failed.length > 0 ? ["A check is failing. The run cannot complete until it passes."] : []),
    ],
    failures: failed.slice(0, MOST_FAILURES).map((result) => ({ result, copy: copyLog(result.log) })),
  };
}

function notesOn({ assessment, cutoff, job, landing, reply }: PastIteration, sameJob: boolean): string[] {
  if (!assessment) return [];
  const { evidence, verdict } = assessment;
  const refused = sameJob && verdict.refusals.length > 0;
  const denied = reply?.denied.filter((rule) => rule !== "Bash") ?? [];
  const notes = [
    refused && !landing?.shelf && "That attempt's changes are still in the files. Mend them.",
    refused && landing?.shelf && `That attempt's changes were undone. They are kept on ${landing.shelf}.`,
    refused &&
      evidence.hook &&
      "If the hook objects to Ralph's commit message, tick the task and commit it all yourself.",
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
  const lead = fitBytes(paragraphs(`## ${heading}`, notes.join("\n")), bytes / 3);
  const share = (bytes - Buffer.byteLength(lead)) / failures.length - 2;
  const reports = failures.map(({ result, copy }) => {
    const how = result.timedOut ? "timed out (a check must end by itself, with no watch mode)" : "failed";
    const intro = `${code(oneLine(result.command, 100))} ${how}. Its whole output is in ${copy}`;
    // Long runs of backticks would lengthen the fence past its allowance.
    const excerpt = fitBytes(result.excerpt.replace(/`{4,}/g, "```"), share - Buffer.byteLength(intro) - 12);
    return fitBytes(paragraphs(intro, excerpt && fenced(excerpt)), share);
  });
  return paragraphs(lead, ...reports);
}

export function recentSection({ recent }: Pick<State, "recent">): string {
  const lines = recent.slice(-4).map(({ number, assessment, reply }) => {
    const subject = assessment?.evidence.claims.subject;
    const said = oneLine(
      (reply?.message ?? "").slice(-2000).replace(/<promise>[^<]*<\/promise>|<\/?(?:promise|question)>/g, ""),
      130,
    );
    return `- ${number}${subject ? ` (${subject})` : ""}: ${resultOf(assessment)}.${said && ` It said: "${said}"`}`;
  });
  return lines.length > 0 ? paragraphs("## Recent iterations", lines.join("\n")) : "";
}

function resultOf(assessment: PastIteration["assessment"]): string {
  if (!assessment) return "interrupted";
  const { block, refusals, closed, idle } = assessment.verdict;
  if (assessment.evidence.signals.question) return "asked the user a question";
  if (block) return "blocked, and its work was set aside";
  if (refusals.length > 0) return "refused";
  return closed.length > 0 ? "done" : idle ? "nothing new" : "accepted";
}
