import { render } from "preact-render-to-string";
import type { StoredRun } from "../../store/runs.ts";
import { Evidence } from "../page/attempts.tsx";
import { Changes, CutShort } from "../page/changes.tsx";
import { pageTitle } from "../page/format.ts";
import { RunPage } from "../page/run-page.tsx";
import { type Slots, SlotsContext } from "../page/slots.ts";
import { DiffReader } from "./changes.ts";
import { ATTEMPT_BUDGET, detailOf } from "./details.ts";
import { cutToFit } from "./diffs.ts";
import { documentOf, fitForPage } from "./document.tsx";
import { highlighted } from "./highlight.ts";
import { type AttemptRecord, historyOf } from "./history.ts";
import type { Detail, Diff, DiffSource, Report } from "./model.ts";
import { reportOf } from "./report.ts";
import { requirementsOf } from "./requirements.ts";

const MOST_BYTES = 9_000_000;
const DIFF_BYTES = 6_000_000;
/** While the diffs of one rank are read, this much of them is kept in memory. */
const READ_BYTES = 60_000_000;
/** All the attempts share this many characters of messages and output. */
const DETAILS_BUDGET = 3_000_000;
const LONGEST_TEXT = 100_000;
const SHORTEST_TEXT = 200;
const MOST_FILES = 5000;

/** Returns the report as one HTML file, which has no script and fetches nothing. */
export async function htmlOf(run: StoredRun, now: number): Promise<string> {
  const history = historyOf(run, now);
  const report = reportOf(run, now, { history });
  const requirements = await requirementsOf(run);
  const { ranks, diffs } = await readAllDiffs(run, history.records, report);
  const budget = Math.min(ATTEMPT_BUDGET, DETAILS_BUDGET / history.records.length);

  // Escaping, or a script other than Latin, can make text several times as large.
  for (let share = 1; ; share /= 4) {
    const longest = Math.max(SHORTEST_TEXT, LONGEST_TEXT * share * share);
    ranks.reduce((left, rank) => cutToFit(rank, left), DIFF_BYTES * share);
    const details = history.records.map((record) => detailOf(run, record, budget * share));
    const slots = slotsFor(diffs, fitForPage(details), Math.ceil(MOST_FILES * share * share));
    const data = fitForPage({ report, requirements }, longest);
    const body = render(
      <SlotsContext.Provider value={slots}>
        <RunPage {...data} changes={fitForPage(withoutLines(diffs.get("run") ?? "lost"))} />
      </SlotsContext.Provider>,
    );
    const { html } = documentOf({ title: pageTitle(data.report), body });
    if (Buffer.byteLength(html) <= MOST_BYTES || share < 1 / 1000) return html;
  }
}

/** The tasks' diffs have the first claim on the report's size, and then come the run's and the attempts'. */
async function readAllDiffs(run: StoredRun, records: AttemptRecord[], { groups, attempts, changes }: Report) {
  const reader = new DiffReader(run, records);
  const diffs = new Map<DiffSource["subject"], Diff>();
  const ranks: Diff[][] = [];
  for (const sources of [
    groups.flatMap((group) => group.diffs),
    [changes],
    attempts.flatMap(({ diff }) => diff ?? []),
  ]) {
    const subjects = sources.map(({ subject }) => subject).filter((subject) => !diffs.has(subject));
    const rank = await reader.read(subjects, { size: Math.min(DIFF_BYTES, READ_BYTES / subjects.length) });
    for (const [at, subject] of subjects.entries()) diffs.set(subject, rank[at] ?? "lost");
    ranks.push(rank);
  }
  return { ranks, diffs };
}

function slotsFor(diffs: Map<string, Diff>, details: Detail[], mostFiles: number): Slots {
  const shown = (diff: Diff): Diff =>
    diff === "lost" ? diff : fitForPage({ ...diff, listed: diff.listed.slice(0, mostFiles).map(highlighted) });
  return {
    Detail: ({ attempt }) => <Evidence detail={details[attempt.key]} />,
    Diff: ({ source, id }) => (
      <Changes id={id} source={source} diff={shown(diffs.get(source.subject) ?? "lost")} Rest={CutShort} />
    ),
  };
}

function withoutLines(diff: Diff): Diff {
  return diff === "lost" ? diff : { ...diff, listed: diff.listed.map((file) => ({ ...file, lines: [] })) };
}
