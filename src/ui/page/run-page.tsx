import type { ComponentChildren, VNode } from "preact";
import { count } from "../../core/text.ts";
import type { Diff, Finding, PendingNeed, Report } from "../report/model.ts";
import { GLYPHS } from "../report/words.ts";
import { Answers } from "./answers.tsx";
import { Changes } from "./changes.tsx";
import { Mark, More, Prose, Section } from "./common.tsx";
import { dateRange, projectName } from "./format.ts";
import { Plots } from "./plots.tsx";
import { type DetailComponent, Tasks } from "./tasks.tsx";
import { Timeline } from "./timeline.tsx";
import { WhatNow } from "./what-now.tsx";

const MOST_ITEMS = 8;

interface Props {
  report: Report;
  changes: Diff | null;
  DetailView: DetailComponent;
  /** Only the dashboard passes the remaining props: a link to its list, its buttons, live output and forms. */
  home?: ComponentChildren;
  controls?: ComponentChildren;
  live?: ComponentChildren;
  replyForm?(need: PendingNeed): VNode;
  approveForm?: (task: string) => VNode;
}

export function RunPage({ report, changes, DetailView, home, controls, live, replyForm, approveForm }: Props): VNode {
  const { status, todo, attempts, findings, groups } = report;
  const waiting = todo.needs.length + todo.blocked.length + todo.unproven.length;
  return (
    <>
      <header class="top wrap">
        <p class="crumbs">
          {home ?? <span class="brand">Ralph</span>}
          <b title={report.root}>{projectName(report.root)}</b>
        </p>
        <p class="about wrap soft">
          <span>Run {report.runId}</span>
          <span>{dateRange(report.startedAt, report.until)}</span>
          <span>{report.agent}</span>
        </p>
      </header>
      <main>
        <div class={`verdict wrap ${status.tone}`}>
          <Mark glyph={GLYPHS[status.tone]} tone={status.tone} />
          <div aria-live="polite">
            <h1>{status.headline}</h1>
            <p class="soft">
              <Prose text={status.reason} /> {waiting > 0 && <a href="#now">{count(waiting, "thing")} for you to do</a>}
            </p>
          </div>
          {controls}
        </div>
        <Answers report={report} changes={changes} />
        <WhatNow todo={todo} replyForm={replyForm} approveForm={approveForm}>
          {live}
        </WhatNow>
        {attempts.length > 0 && (
          <Section id="timeline" title="Timeline">
            <Timeline report={report} />
            <Plots plots={report.plots} />
          </Section>
        )}
        {findings.length > 0 && (
          <Section id="tuning" title="Where tuning would pay">
            <Findings findings={findings} />
          </Section>
        )}
        {groups.length > 0 && (
          <Section id="tasks" title={groups.some(({ status }) => status) ? "Tasks" : "Iterations"}>
            <Tasks report={report} DetailView={DetailView} />
          </Section>
        )}
        {changes && changes !== "lost" && changes.files > 0 && (
          <Section id="changes" title="All changes">
            <Changes patch={changes} command={`ralph diff ${report.runId}`} />
          </Section>
        )}
      </main>
    </>
  );
}

function Findings({ findings }: { findings: Finding[] }): VNode {
  return (
    <div class="card list">
      {findings.map(({ title, items, advice }) => (
        <div class="finding" key={title}>
          <div>
            <h3>{title}</h3>
            <p class="soft">
              <Prose text={advice} />
            </p>
          </div>
          <ul>
            {items.slice(0, MOST_ITEMS).map(({ text, note }) => (
              <li key={text} class="wrap">
                <span>
                  <Prose text={text} />
                </span>{" "}
                <span class="soft">{note}</span>
              </li>
            ))}
            <More shown={MOST_ITEMS} of={items.length} />
          </ul>
        </div>
      ))}
    </div>
  );
}
