import type { ComponentChildren, VNode } from "preact";
import { count } from "../../core/text.ts";
import type { Diff, Report } from "../report/model.ts";
import { Answers } from "./answers.tsx";
import { Mark, Prose, Section } from "./bits.tsx";
import { Changes } from "./changes.tsx";
import { Findings } from "./findings.tsx";
import { period, projectName } from "./format.ts";
import { Plots } from "./plots.tsx";
import { Tasks } from "./tasks.tsx";
import { Timeline } from "./timeline.tsx";
import { WhatNow } from "./what-now.tsx";
import { GLYPHS } from "./words.ts";

interface Props {
  report: Report;
  changes: Diff | null;
  /** The dashboard's own: the way back to its list, its buttons, and what it shows of a live run. */
  home?: ComponentChildren;
  controls?: ComponentChildren;
  live?: ComponentChildren;
}

export function RunPage({ report, changes, home, controls, live }: Props): VNode {
  const { standing, todo, attempts, findings, groups } = report;
  const waiting = todo.needs.length + todo.blocked.length;
  return (
    <>
      <header class="top">
        <p class="crumbs">
          {home ?? <span class="brand">Ralph</span>}
          <b title={report.root}>{projectName(report.root)}</b>
        </p>
        <p class="about">
          <span>Run {report.runId}</span>
          <span>{period(report.startedAt, report.until)}</span>
          <span>{report.agent}</span>
        </p>
      </header>
      <main>
        <div class={`verdict ${standing.tone}`}>
          <Mark glyph={GLYPHS[standing.tone]} tone={standing.tone} />
          <div aria-live="polite">
            <h1>{standing.headline}</h1>
            <p>
              <Prose text={standing.reason} />{" "}
              {waiting > 0 && <a href="#now">{count(waiting, "thing")} for you to do</a>}
            </p>
          </div>
          {controls}
        </div>
        <Answers report={report} changes={changes} />
        <WhatNow todo={todo}>{live}</WhatNow>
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
            <Tasks groups={groups} attempts={attempts} />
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
