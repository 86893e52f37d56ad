// A commit's message is the agent's, or else a subject of Ralph's. Ralph's trailers follow in a paragraph of their own.
import { findingsOn } from "../../core/closings.ts";
import {
  type Style,
  type Summary,
  stylesFor,
  subjectOf,
  summaryOfFiles,
  summaryOfTask,
} from "../../core/commit-subject.ts";
import { closingNotes, describeProof, proofNotes } from "../../core/describe.ts";
import { paragraphs } from "../../core/markdown.ts";
import { isPromptTheTask, provenBy } from "../../core/proof.ts";
import { type Iteration, required } from "../../core/state.ts";
import { type Task, taskLabel } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { looksLikeTest } from "../../gates/guard/paths.ts";
import { closingNothing, withoutMentions, withoutPrivateText } from "../../services/public-text.ts";
import { isNotesFile } from "../../system/files/notes-files.ts";
import type { Change, Git } from "../../system/git/git.ts";
import type { Run } from "../context.ts";

type Judged = Pick<Iteration, "number" | "job" | "assessment">;

const MOST_TASKS = 100;
const LONGEST_TESTS = 200;
const LONGEST_SUBJECT = 120;
const TRAILER = /^[A-Za-z\d-]+: /;
/** Git reads no trailer below a line of scissors, nor, in a patch, below three dashes. */
const RALPHS_LINE = /^[ \t]*(?:Ralph-[\w-]+[ \t]*:|---(?!\S)|\S+ -+ >8 -+).*\n?/gim;
/** These trailers speak for a person, or turn CI off. Some readers look for them on every line. */
const VOUCHING_LINE = /^[ \t]*(?:[\w-]+-by|skip-checks)[ \t]*:.*\n?/gim;
/** Besides the marks that every forge knows, single CI services have their own. */
const SKIPS_ONE_CI = /\[((?:skip[ _-][\w -]{1,20})|(?:[\w -]{1,20}[ _-]skip))\]|\*{3}(NO_CI)\*{3}/gi;

/** Writes the message of a commit that does Ralph's own housekeeping, such as undoing work. */
export async function commitMessage(run: Run, subject: string, body?: string): Promise<string> {
  const [style] = await stylesOf(run);
  const summary = { type: "chore", text: await redacted(run, subject) };
  return withTrailers(run, paragraphs(subjectOf(summary, style), body), await trailersOf(run, run.state.current));
}

/** Writes the message for an iteration's `changes`. The messages after the first are for when a hook refuses it. */
export async function messagesFor(
  run: Run,
  iteration: Judged,
  changes: readonly Change[],
): Promise<[string, ...string[]]> {
  const { evidence, verdict } = required(iteration.assessment, "verdict");
  const given = verdict.shelve ? "" : await cleaned(run, evidence.signals.commit ?? "");
  const summary = summaryOf(run, iteration, changes);
  const text = await redacted(run, summary.text);
  const [givenSubject = "", ...lines] = given.split("\n");
  const body = lines.join("\n").replace(/^\n+/, "");
  const own = (await stylesOf(run)).map((style) => subjectOf({ ...summary, text }, style));
  const agents = [paragraphs(oneLine(givenSubject, LONGEST_SUBJECT), body), paragraphs(own[0], given)];
  const texts = new Set([...(given ? agents : []), ...own]);
  const trailers = await trailersOf(run, iteration);
  const [first, ...others] = [...texts].map((each) => withTrailers(run, each, trailers));
  return [required(first, "message"), ...others];
}

/** Writes a message like that of a run's first commit, for `ralph doctor` to try on the hooks. */
export async function sampleMessage(git: Git, runId: string, task: Task | undefined): Promise<string> {
  const [style] = stylesFor(await historyOf(git, await git.head()));
  const subject = subjectOf(task ? summaryOfTask(task, []) : { type: "feat", text: "Add a file" }, style);
  return `${subject}\n\nRalph-Run: ${runId}\nRalph-Iteration: 1\n`;
}

/** Gives the message of a lane's commit Ralph's trailers, in place of any that it has. A hook's own trailers stay. */
export async function withOwnTrailers(run: Run, iteration: Judged, message: string): Promise<string> {
  const parts = message.trim().split("\n\n");
  const last = parts.length > 1 ? parts.at(-1) : undefined;
  const others = last?.split("\n").every((line) => TRAILER.test(line)) ? `${parts.pop()}\n` : "";
  const text = parts.map((part, at) =>
    at === 0 && !part.includes("\n") ? part : part.replace(RALPHS_LINE, "").trimEnd(),
  );
  return paragraphs(...text, others.replace(RALPHS_LINE, "") + (await trailersOf(run, iteration)));
}

function withTrailers({ state }: Run, text: string, trailers: string): string {
  return paragraphs(closingNothing(text, state).replace(SKIPS_ONE_CI, "($1$2)"), trailers);
}

function redacted({ state, snapshots }: Run, text: string): Promise<string> {
  return snapshots.rules.scanner.redact(text, state.origin?.head ?? null);
}

/** The lines are dropped last, since taking anything else out could form one. */
async function cleaned(run: Run, message: string): Promise<string> {
  if (!message) return "";
  const text = withoutPrivateText(await redacted(run, message), run.state, run.snapshots.git.env);
  return text
    .replace(/[^\S\n\t]/g, " ")
    .replace(RALPHS_LINE, "")
    .replace(VOUCHING_LINE, "")
    .trim();
}

function summaryOf({ state, snapshots }: Run, { job, assessment }: Judged, changes: readonly Change[]): Summary {
  const { evidence, verdict } = required(assessment, "verdict");
  const listless = changes.filter(({ path }) => !snapshots.special.tasks.includes(path));
  const work = listless.filter(({ path }) => !isNotesFile(path));
  const files = (work.length > 0 ? work : listless).map((each) => ({ ...each, isTest: looksLikeTest(each.path) }));
  const task = state.tasks.find(({ id }) => id === (verdict.closed[0]?.task ?? evidence.claims.subject));
  if (job.kind === "follow-up") return { type: "fix", text: job.title };
  if (!task) return job.kind === "repair" ? { type: "fix", text: "Repair the failing checks" } : summaryOfFiles(files);
  if (verdict.block) return { type: "chore", text: `Mark as blocked: ${taskLabel(task)}` };
  if (verdict.parts?.length) return { type: "chore", text: `Split into smaller tasks: ${taskLabel(task)}` };
  return summaryOfTask(task, files, { isDone: verdict.closed.length > 0 });
}

async function stylesOf({ state, snapshots }: Run): Promise<[Style, ...Style[]]> {
  return stylesFor(await historyOf(snapshots.git, state.origin?.head), state.messageRule, state.input.branch);
}

async function historyOf(git: Git, head: string | null | undefined): Promise<string[]> {
  const log =
    head && (await git.constant(["log", "-20", "--no-merges", "--no-show-signature", "--format=%s", head, "--"]));
  return log ? log.split("\n") : [];
}

async function trailersOf(run: Run, iteration: Judged | null): Promise<string> {
  const trailers = [
    `Ralph-Run: ${run.state.runId}`,
    ...(iteration ? [`Ralph-Iteration: ${iteration.number}`] : []),
    ...(iteration?.assessment?.verdict.closed ?? []).slice(0, MOST_TASKS).map(({ task }) => `Ralph-Task: ${task}`),
    ...(iteration ? await proofTrailers(run, iteration) : []),
  ];
  return `${trailers.join("\n")}\n`;
}

/** Returns a trailer for each claim that an iteration closes, such as `Ralph-Proof: T1 proven by test: adds`. */
async function proofTrailers(run: Run, { assessment }: Judged): Promise<string[]> {
  const { state, snapshots } = run;
  if (!assessment) return [];
  const { evidence, verdict } = assessment;
  const findings = findingsOn(evidence, null);
  const closesPrompt = state.input.objective
    ? findings.length > 0
    : verdict.promised && isPromptTheTask(state) && state.input.goal === null;
  const notes = [
    ...closingNotes(state, verdict.closed.slice(0, MOST_TASKS)),
    ...(closesPrompt ? proofNotes(state, [{ task: null, by: provenBy(findings), findings }]) : []),
  ];
  const trailers = notes.map(async (note) => {
    const tests = note.tests && (await redacted(run, note.tests));
    const proof = describeProof({ ...note, tests, remarks: [] }, (text) =>
      oneLine(withoutMentions(withoutPrivateText(text, state, snapshots.git.env)), LONGEST_TESTS),
    );
    return closingNothing(`Ralph-Proof: ${note.task === null ? "" : `${note.task} `}${proof}`, state);
  });
  return Promise.all(trailers);
}
