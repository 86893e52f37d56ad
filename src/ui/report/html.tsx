import { render } from "preact-render-to-string";
import type { StoredRun } from "../../store/runs.ts";
import { Evidence } from "../page/evidence.tsx";
import { pageTitle } from "../page/format.ts";
import { RunPage } from "../page/run-page.tsx";
import { type Parts, PartsContext } from "../page/slots.ts";
import { changesOf, detailsOf, FULL_ROOM } from "./details.ts";
import { documentOf, fitForPage } from "./document.tsx";
import { reportOf } from "./report.ts";
import { subjectOf } from "./subject.ts";

const MOST_BYTES = 9_000_000;
/** The characters of diffs, accounts and output that all the attempts share. */
const SHARED_ROOM = 6_000_000;
const LEAST_ROOM = 200;

/** One file, with no script and nothing to fetch. */
export async function htmlOf(run: StoredRun, now: number): Promise<string> {
  const subject = subjectOf(run, now);
  const { entries } = subject.history;
  const report = fitForPage(reportOf(subject));
  const changes = fitForPage(await changesOf(run));
  const title = pageTitle(report);

  // Escaping, or a script other than Latin, can make text several times as large.
  for (let room = Math.min(FULL_ROOM, SHARED_ROOM / entries.length); ; room /= 2) {
    const details = fitForPage(await detailsOf(run, entries, Math.max(room, LEAST_ROOM)));
    const parts: Parts = { Detail: ({ attempt }) => <Evidence detail={details[attempt.key]} /> };
    const body = render(
      <PartsContext.Provider value={parts}>
        <RunPage report={report} changes={changes} />
      </PartsContext.Provider>,
    );
    const { html } = documentOf({ title, body });
    if (Buffer.byteLength(html) <= MOST_BYTES || room <= LEAST_ROOM) return html;
  }
}
