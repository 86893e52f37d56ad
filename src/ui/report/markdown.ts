// Renders the report for a pull request or a CI summary. Any text that is not Ralph's own goes in a code span.

import { describeProof, tallyProofs } from "../../core/describe.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { count, oneLine } from "../../core/text.ts";
import { splitAdvice } from "../page/format.ts";
import type { Diff, Finding, Group, Report } from "./model.ts";
import { NEEDS, RESULTS, STATUSES } from "./words.ts";

type Quote = (text: string) => string;

/** GitHub takes 65,536 characters in a comment, and there are seven lists. */
const LIST_BYTES = 8000;
const MOST_ITEMS = 5;
const MOST_FILES = 30;
const LONGEST_ADVICE = 1000;
const PLAIN_WORDS = /^[a-z ,;']*$/i;

/** `forOthers` removes whatever must not be published from a text. */
export function markdownOf(report: Report, changes: Diff | null, forOthers: (text: string) => string): string {
  const { runId, status, verification, cost, findings, groups } = report;
  const quote: Quote = (text) => code(oneLine(forOthers(text), 240) || "…");
  const advise: Quote = (text) => describeAdvice(oneLine(forOthers(text), LONGEST_ADVICE));
  const { done, open, blocked } = verification.tasks;
  const checks = verification.checks.map(({ command, result, figures, hidden }) => {
    return `- ${hidden ? "A hidden check" : quote(command)}: ${result}${figures && `; ${figures}`}`;
  });
  const gates = verification.gates.map(({ text }) => `- ${quote(text)}`);
  const proofs = verification.proofs.map((note) => `- ${quote(note.label)} is ${describeProof(note, quote)}`);
  const summary = [
    groups.some(({ status }) => status) && `- **Tasks:** ${done} done, ${open} open, ${blocked} blocked`,
    verification.proofs.length > 0 && `- **Proof:** ${tallyProofs(verification.proofs)}`,
    changes && `- **Changed:** ${describeChanges(changes)}`,
    `- **Cost:** ${cost.details}`,
    ...cost.meters.map(({ label, text }) => `- **${label}:** ${text}`),
  ];
  const patch = changes === "lost" ? null : changes;
  const files = (patch?.listed ?? [])
    .slice(0, MOST_FILES)
    .map(({ path, added, removed }) => `- ${quote(path)} ${added === null ? "" : `+${added} −${removed}`}`);
  const steps = report.todo.steps.map((step) => `1. ${advise(step)}`);
  const tuning = findings.map((finding) => describeFinding(finding, quote));
  const tasks = groups.map((group) => describeGroup(group, report, quote));
  const text = paragraphs(
    `## Ralph's run ${runId}: ${status.headline}`,
    quote(status.reason),
    summary.filter(Boolean).join("\n"),
    list("Proof", proofs),
    list("What it rests on", [...verification.caveats.map((caveat) => `- ${caveat}`), ...gates, ...checks]),
    list("Needs a person", needs(report, quote, advise)),
    list("Next", steps),
    list("Where tuning would pay", tuning),
    list("Tasks", tasks),
    list("Files", files, patch?.files),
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
    ...todo.unproven.map(({ label, command }) => `- Unproven: ${quote(label)}. If it is done: ${quote(command)}`),
    ...(todo.said ? [`- The agent said: ${quote(todo.said)}`] : []),
  ];
}

function describeFinding({ title, items }: Finding, quote: Quote): string {
  const lines = items.slice(0, MOST_ITEMS).map(({ text, note }) => `  - ${quote(text)}${note && ` (${note})`}`);
  const more = items.length > MOST_ITEMS ? [`  - and ${items.length - MOST_ITEMS} more`] : [];
  return [`- ${title}`, ...lines, ...more].join("\n");
}

function describeGroup({ label, status, note, cost, attempts }: Group, report: Report, quote: Quote): string {
  const tally = new Map<string, number>();
  for (const { result, rolledBack } of attempts.flatMap((key) => report.attempts[key] ?? [])) {
    const word = rolledBack ? "rolled back" : RESULTS[result].word.toLowerCase();
    tally.set(word, (tally.get(word) ?? 0) + 1);
  }
  const facts = [note, ...Array.from(tally, ([word, times]) => `${times} ${word}`), cost].filter(Boolean).join(", ");
  return `- ${status ? `${STATUSES[status].word}: ` : ""}${quote(label)}${facts && ` (${facts})`}`;
}

function list(heading: string, items: string[], total = items.length): string | false {
  let left = LIST_BYTES;
  const kept = items.filter((item) => {
    left -= Buffer.byteLength(item) + 1;
    return left >= 0;
  });
  const more = total > kept.length ? [`- and ${total - kept.length} more`] : [];
  return total > 0 && `### ${heading}\n\n${[...kept, ...more].join("\n")}`;
}
