import type { ComponentChildren, VNode } from "preact";
import { count } from "../../core/text.ts";
import type { Diff, Finding, Report, Requirements } from "../report/model.ts";
import { GLYPHS } from "../report/words.ts";
import { Answers } from "./answers.tsx";
import { Counts } from "./changes.tsx";
import { Fold, Mark, More, Prose, Section } from "./common.tsx";
import { dateRange, projectName } from "./format.ts";
import { IdeasChart } from "./ideas.tsx";
import { Messages } from "./messages.tsx";
import { Plots } from "./plots.tsx";
import { useSlots } from "./slots.ts";
import { Tasks } from "./tasks.tsx";
import { Timeline } from "./timeline.tsx";
import { NeedsYou, WhatNow } from "./what-now.tsx";

const MOST_ITEMS = 8;

interface Props {
  report: Report;
  changes: Diff;
  requirements: Requirements;
  /** Only the dashboard passes the remaining props: a link to its list, its buttons, live output and more sections. */
  home?: ComponentChildren;
  controls?: ComponentChildren;
  live?: ComponentChildren;
  children?: ComponentChildren;
}

export function RunPage({ report, changes, requirements, home, controls, live, children }: Props): VNode {
  const { status, todo, attempts, findings, groups, messages } = report;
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
              <Prose text={status.reason} />{" "}
              {waiting > 0 && <a href="#needs">{count(waiting, "thing")} for you to do</a>}
            </p>
          </div>
          {controls}
        </div>
        <NeedsYou report={report} />
        <Answers report={report} changes={changes} />
        <WhatNow steps={todo.steps}>{live}</WhatNow>
        {report.optimization && (
          <Section id="ideas" title="Ideas">
            <IdeasChart optimization={report.optimization} />
          </Section>
        )}
        {groups.length > 0 && (
          <Section id="tasks" title={groups.some(({ status }) => status) ? "Tasks" : "The work"}>
            <Tasks report={report} requirements={requirements} />
          </Section>
        )}
        <AllChanges report={report} changes={changes} />
        {messages.length > 0 && (
          <Section id="messages" title="What you have said">
            <Messages report={report} />
          </Section>
        )}
        {children}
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
      </main>
    </>
  );
}

function AllChanges({ report, changes }: Pick<Props, "report" | "changes">): VNode | null {
  const { Diff } = useSlots();
  if (changes === "lost" || changes.files === 0) return null;
  const summary = (
    <>
      <h3>The whole run, in {count(changes.files, "file")}</h3>
      <Counts {...changes} />
    </>
  );
  return (
    <Section id="changes" title="All changes">
      <div class="card list">
        <Fold id="all" class="all" summary={summary}>
          <Diff id="all" source={report.changes} />
        </Fold>
      </div>
    </Section>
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
