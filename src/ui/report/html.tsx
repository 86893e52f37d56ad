import { render } from "preact-render-to-string";
import type { StoredRun } from "../../store/runs.ts";
import { pageTitle } from "../page/format.ts";
import { RunPage } from "../page/run-page.tsx";
import { type DetailComponent, Evidence } from "../page/tasks.tsx";
import { ATTEMPT_BUDGET, changesOf, detailsOf } from "./details.ts";
import { documentOf, fitForPage } from "./document.tsx";
import { historyOf } from "./history.ts";
import { reportOf } from "./report.ts";

const MOST_BYTES = 9_000_000;
/** All the attempts share this many characters of diffs, messages and output. */
const SHARED_BUDGET = 6_000_000;
const LEAST_BUDGET = 200;

/** Returns the report as one HTML file, which has no script and fetches nothing. */
export async function htmlOf(run: StoredRun, now: number): Promise<string> {
  const history = historyOf(run, now);
  const report = fitForPage(reportOf(run, now, history));
  const changes = fitForPage(await changesOf(run));
  const title = pageTitle(report);

  // Escaping, or a script other than Latin, can make text several times as large.
  for (let budget = Math.min(ATTEMPT_BUDGET, SHARED_BUDGET / history.records.length); ; budget /= 2) {
    const details = fitForPage(await detailsOf(run, history.records, Math.max(budget, LEAST_BUDGET)));
    const DetailView: DetailComponent = ({ attempt }) => <Evidence detail={details[attempt.key]} />;
    const body = render(<RunPage report={report} changes={changes} DetailView={DetailView} />);
    const { html } = documentOf({ title, body });
    if (Buffer.byteLength(html) <= MOST_BYTES || budget <= LEAST_BUDGET) return html;
  }
}
