// These functions write a pull request's problems down for the agent. Whatever others wrote is cleaned and fenced.

import type { CiJob, ReviewThread } from "../../core/forge.ts";
import { code, fenced, firstItems, paragraphs } from "../../core/markdown.ts";
import { keys } from "../../core/pull-request-moves.ts";
import { openProblem, type Problem } from "../../core/pull-requests.ts";
import { isRalphs, lastRequest } from "../../core/review-threads.ts";
import { defused } from "../../core/signals.ts";
import { acceptedOf, required, type State } from "../../core/state.ts";
import { oneLine, some } from "../../core/text.ts";
import { Excerpt } from "../../gates/checks/excerpt.ts";
import type { Forge } from "../../services/forge.ts";
import { withoutSecrets } from "../../services/public-text.ts";
import { fitBytes } from "../../system/fit-bytes.ts";
import { loadShapes } from "../../system/process/redact.ts";
import type { Run } from "../context.ts";

const BYTES = { log: 4000, comment: 3000, thread: 5000 };
const MOST_COMMENTS = 8;
const MOST_PATHS = 30;

function begunOn({ state }: Run): Problem["from"] {
  const { tree, head, checkPrint } = acceptedOf(state).files;
  return { tree, head, checkPrint };
}

/** Resolves to a function that takes secrets and control characters out of a text. Clean a text before you cut it. */
export async function cleaner({ snapshots }: Run): Promise<(text: string) => string> {
  await loadShapes();
  return (text) => withoutSecrets(text.replace(/\r\n?/g, "\n"), snapshots.git.env);
}

/** A long run of backticks would lengthen the fence past the text's allowance. */
function quoted(text: string, bytes: number): string {
  return fenced(fitBytes(defused(text).replace(/`{4,}/g, "```"), bytes));
}

export async function ciProblem(run: Run, forge: Forge, jobs: CiJob[]): Promise<Problem> {
  const clean = await cleaner(run);
  const reports: string[] = [];
  for (const job of jobs) {
    const log = await forge.jobLog(job);
    const excerpt = new Excerpt();
    for (const line of clean(log ?? "").split("\n")) excerpt.add(line);
    const said = log?.trim() ? excerpt.text() : clean(job.description).trim();
    const lead = `The job ${code(oneLine(job.name, 100))} failed.`;
    const source = log?.trim() ? "This is from its log:" : "It has no log that Ralph can read, and says:";
    reports.push(said ? paragraphs(`${lead} ${source}`, quoted(said, BYTES.log)) : `${lead} It gives no reason.`);
  }
  return {
    kind: "ci",
    keys: [...new Set(jobs.map(keys.job))],
    title: `Fix CI: ${some(jobs.map(({ name }) => oneLine(name, 40)))}`,
    text: paragraphs("CI fails on the pull request. Find the cause in the code, and mend it.", ...reports),
    paths: [],
    from: begunOn(run),
  };
}

export async function reviewProblem(run: Run, threads: ReviewThread[]): Promise<Problem> {
  const clean = await cleaner(run);
  const sections = threads.map(({ path, line, comments }, at) => {
    const place =
      path === null ? "the whole pull request" : code(oneLine(line === null ? path : `${path}:${line}`, 300));
    const said = comments.slice(-MOST_COMMENTS).map((comment) => {
      // The web page hides HTML comments, so no reviewer has read them.
      const body = fitBytes(
        clean(comment.body)
          .replace(/<!--[\s\S]*?-->/g, "")
          .trim(),
        BYTES.comment,
      );
      return `${isRalphs(comment) ? "Ralph" : oneLine(comment.author.login, 50)} wrote:\n${body}`;
    });
    return paragraphs(`### Thread ${at + 1}, on ${place}`, quoted(paragraphs(...said), BYTES.thread));
  });
  return {
    kind: "review",
    keys: [...new Set(threads.map(keys.thread))],
    title: "Address the review comments",
    text: paragraphs(
      "Reviewers have commented on the pull request. Do what each thread asks for. Where you disagree, or a thread calls for no change, say why in your final message, as in `<disagree>2: your reason</disagree>` for thread 2, with no backticks. Ralph posts that in the thread.",
      ...sections,
    ),
    paths: threads.flatMap(({ path }) => path ?? []),
    threads: threads.map((thread) => ({ id: thread.id, comment: required(lastRequest(thread), "comment").id })),
    from: begunOn(run),
  };
}

export function conflictProblem(
  run: Run,
  title: string,
  paths: string[],
  merge: NonNullable<Problem["merge"]>,
  key: string,
): Problem {
  return {
    kind: "conflict",
    keys: [key],
    title,
    text: paragraphs(
      `Ralph is merging the commit ${merge.theirs} into this branch, and these files conflict. Resolve each so that the work of both sides is kept, and leave no conflict marker. A file with no markers is binary, or was moved or deleted on one side.`,
      firstItems(
        paths.map((path) => `- ${code(oneLine(path, 200))}`),
        MOST_PATHS,
      ),
    ),
    paths,
    merge,
    from: begunOn(run),
  };
}

/** Returns what a reviewer is to hold a follow-up's work to, or null in any other iteration. */
export function requestToReview(state: State): string | null {
  const problem = openProblem(state);
  const { disagreements = [] } = state.current?.examined?.signals ?? {};
  const declined =
    disagreements.length > 0 &&
    `The agent answers these threads in words, which is allowed:\n${disagreements.join("\n")}`;
  return problem && paragraphs(problem.text, declined);
}
