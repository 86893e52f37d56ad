// Renders the report for a pull request or a CI summary. Any text that is not Ralph's own goes in a code span.

import { describeAttention } from "../../core/attention.ts";
import { describeProof, tallyProofs } from "../../core/describe.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { formatNumber } from "../../core/objective.ts";
import { count, oneLine, some } from "../../core/text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { splitAdvice } from "../page/format.ts";
import { DiffReader } from "./changes.ts";
import type { Diff, FileDiff, Finding, Group, Report } from "./model.ts";
import { NEEDS, RESULTS, STATUSES } from "./words.ts";

type Quote = (text: string, length?: number) => string;

interface Changes {
  ofRun: Diff;
  ofTasks: Map<string | null, Diff>;
}

/** GitHub takes 65,536 characters in a comment, and there are six lists, of which the tasks' gets two shares. */
const LIST_BYTES = 8000;
const MOST_ITEMS = 5;
/** The list of tasks has no room for the files of more than this many. */
const MOST_TASKS = 150;
const MOST_FILES = 30;
const MOST_FILES_OF_TASK = 10;
/** A note has up to 500 characters, and follows its task's id. */
const LONGEST_NOTE = 600;
const LONGEST_ADVICE = 1000;
const PLAIN_WORDS = /^[a-z ,;']*$/i;

/** Lists the files that the run and its tasks have changed, without their lines. */
export async function readChanges(run: StoredRun, { groups }: Report): Promise<Changes> {
  const tasks = groups.flatMap(({ task, attempts }) => (attempts.length > 0 && task) || []).slice(0, MOST_TASKS);
  const subjects = tasks.map((task) => `task ${task}` as const);
  const [ofRun = "lost", ...diffs] = await new DiffReader(run, []).read(["run", ...subjects], { size: 0 });
  return { ofRun, ofTasks: new Map(diffs.map((diff, at) => [tasks[at] ?? null, diff])) };
}

/** `forOthers` removes whatever must not be published from a text. */
export function markdownOf(report: Report, { ofRun, ofTasks }: Changes, forOthers: (text: string) => string): string {
  const { runId, status, verification, cost, findings, groups } = report;
  const quote: Quote = (text, length = 240) => code(oneLine(forOthers(text), length) || "…");
  const advise: Quote = (text) => describeAdvice(oneLine(forOthers(text), LONGEST_ADVICE));
  const { done, open, blocked } = verification.tasks;
  const checks = verification.checks.map(({ command, result, figures, hidden }) => {
    return `- ${hidden ? "A hidden check" : quote(command)}: ${result}${figures && `; ${figures}`}`;
  });
  const gates = verification.gates.map(({ text }) => `- ${quote(text)}`);
  const summary = [
    groups.some(({ status }) => status) && `- **Tasks:** ${done} done, ${open} open, ${blocked} blocked`,
    verification.proofs.length > 0 && `- **Proof:** ${tallyProofs(verification.proofs)}`,
    `- **Changed:** ${describeChanges(ofRun)}`,
    `- **Cost:** ${cost.details}`,
    ...cost.meters.map(({ label, text }) => `- **${label}:** ${text}`),
  ];
  const patch = ofRun === "lost" ? null : ofRun;
  const files = (patch?.listed ?? []).slice(0, MOST_FILES).map((file) => `- ${describeFile(file, quote)}`);
  const steps = report.todo.steps.map((step) => `1. ${advise(step)}`);
  const tuning = findings.map((finding) => describeFinding(finding, quote));
  const tasks = groups
    .toSorted((a, b) => Number(b.needsPerson) - Number(a.needsPerson))
    .map((group) => describeGroup(group, ofTasks.get(group.task), report, quote));
  const ideas = (report.optimization?.ideas ?? []).map(({ iteration, result, value, words }) => {
    const figure = value === null ? "" : `, at ${formatNumber(value)}`;
    return `- Iteration ${iteration}, ${result}${figure}${words ? `: ${quote(words.idea)}` : ""}`;
  });
  const text = paragraphs(
    `## Ralph's run ${runId}: ${status.headline}`,
    quote(status.reason),
    summary.filter(Boolean).join("\n"),
    list("Needs a person", needs(report, quote, advise)),
    list("Next", steps),
    list("What it rests on", [...verification.caveats.map((caveat) => `- ${caveat}`), ...gates, ...checks]),
    ideas.length > 0 ? list("Ideas", ideas) : list("Tasks", tasks, { shares: 2 }),
    list("Where tuning would pay", tuning),
    list("Files", files, { total: patch?.files }),
  );
  return `${text}\n`;
}

function describeChanges(changes: Diff): string {
  if (changes === "lost") return "unknown, since git no longer has the snapshots";
  return `${count(changes.files, "file")}, +${changes.added} −${changes.removed}`;
}

/** Puts each command in a code span, and also the text between commands unless it is only plain words. */
function describeAdvice(advice: string): string {
  return splitAdvice(advice)
    .map((part, at) => {
      if (at % 2 === 1) return code(part);
      return PLAIN_WORDS.test(part) ? part : part.replace(/[^\s,;](?:.*\S)?/, (words) => code(words));
    })
    .join("");
}

function needs({ todo }: Report, quote: Quote, advise: Quote): string[] {
  return [
    ...todo.needs.map(({ kind, task, question, command }) => {
      const about = [task?.label, question].flatMap((text) => (text ? quote(text) : []));
      return `- ${[`${NEEDS[kind]}:`, ...about, "To reply:", advise(command)].join(" ")}`;
    }),
    ...todo.blocked.map(({ label, reason }) => `- Blocked: ${quote(label)}, with ${quote(reason)}`),
    ...todo.unproven.map(
      (note) => `- ${quote(note.label)} is ${describeProof(note, quote)}. If it is done: ${quote(note.command)}`,
    ),
    ...todo.attention.map((note) => `- Attention: ${quote(describeAttention(note), LONGEST_NOTE)}`),
    ...todo.changedTests.map((path) => `- Tests were changed or removed in ${quote(path)}`),
    ...(todo.said ? [`- The agent said: ${quote(todo.said)}`] : []),
  ];
}

function describeFinding({ title, items }: Finding, quote: Quote): string {
  const lines = items.slice(0, MOST_ITEMS).map(({ text, note }) => `  - ${quote(text)}${note && ` (${note})`}`);
  const more = items.length > MOST_ITEMS ? [`  - and ${items.length - MOST_ITEMS} more`] : [];
  return [`- ${title}`, ...lines, ...more].join("\n");
}

function describeFile({ path, added, removed }: FileDiff, quote: Quote): string {
  return `${quote(path)}${added === null ? "" : ` +${added} −${removed}`}`;
}

function describeGroup(group: Group, changes: Diff | undefined, report: Report, quote: Quote): string {
  const { task, label, status, note, proof, cost, attempts } = group;
  const tally = new Map<string, number>();
  for (const { result, rolledBack } of attempts.flatMap((key) => report.attempts[key] ?? [])) {
    const word = rolledBack ? "rolled back" : RESULTS[result].word.toLowerCase();
    tally.set(word, (tally.get(word) ?? 0) + 1);
  }
  const facts = [note, ...Array.from(tally, ([word, times]) => `${times} ${word}`), cost].filter(Boolean).join(", ");
  const files = changes && changes !== "lost" ? changes.listed.map((file) => describeFile(file, quote)) : [];
  const { blocked, attention } = report.todo;
  const details = [
    ...blocked.flatMap((each) => (each.task === task ? `Why: ${quote(each.reason)}` : [])),
    ...(proof ? [`It is ${describeProof(proof, quote)}`] : []),
    ...attention.flatMap((each) => (task && each.task === task ? `Attention: ${quote(each.text, LONGEST_NOTE)}` : [])),
    ...(changes && files.length > 0 ? [`Changed ${describeChanges(changes)}: ${some(files, MOST_FILES_OF_TASK)}`] : []),
  ];
  const heading = `- ${status ? `${STATUSES[status].word}: ` : ""}${quote(label)}${facts && ` (${facts})`}`;
  return [heading, ...details].join("\n  - ");
}

function list(heading: string, items: string[], { total = items.length, shares = 1 } = {}): string | false {
  let left = LIST_BYTES * shares;
  const kept = items.filter((item) => {
    left -= Buffer.byteLength(item) + 1;
    return left >= 0;
  });
  const more = total > kept.length ? [`- and ${total - kept.length} more`] : [];
  return total > 0 && `### ${heading}\n\n${[...kept, ...more].join("\n")}`;
}
