import type { VNode } from "preact";
import { useContext, useEffect } from "preact/hooks";
import { Prose, Section } from "../../page/common.tsx";
import { pageTitle } from "../../page/format.ts";
import { RunPage } from "../../page/run-page.tsx";
import { type Slots, SlotsContext } from "../../page/slots.ts";
import type { RunFeed } from "../protocol.ts";
import { ActionForm, ActionsContext, useActions } from "./actions.tsx";
import { useFeed } from "./api.ts";
import { Link, Notices } from "./common.tsx";
import { Controls, Reply, Review } from "./controls.tsx";
import { FetchedDetail, FetchedDiff, RunContext } from "./fetched.tsx";
import { RememberedDetails, useKeptFocus } from "./place.tsx";
import { Lessons, Queue } from "./project.tsx";

const FIELDS: (keyof RunFeed)[] = [
  ...(["problem", "report", "requirements", "changes"] as const),
  ...(["offered", "higherLimit", "activity", "queue", "lessons"] as const),
];
const SLOTS: Slots = {
  Detail: FetchedDetail,
  Diff: FetchedDiff,
  Details: RememberedDetails,
  Reply,
  Review: ({ group }) => <Review group={group} canRedo={useContext(RunContext).canRedo} />,
};
const WITHOUT_REVIEW: Slots = { ...SLOTS, Review: () => null };
const HOME = (
  <Link to={null} class="brand">
    All runs
  </Link>
);

export function LiveRun({ path }: { path: string }): VNode {
  const [feed, warning] = useFeed<RunFeed>(path, FIELDS);
  const { problem, report, changes, offered = [], higherLimit = null } = feed;
  const { requirements = [], activity = [], queue = [], lessons = [] } = feed;
  const version = JSON.stringify([report?.attempts.map(({ result, rolledBack }) => [result, rolledBack]), changes]);
  const layout = [
    version,
    offered,
    higherLimit,
    report?.todo,
    report?.groups.map(({ status }) => status),
    activity.length,
  ];
  const actions = useActions(path, JSON.stringify(layout));
  useKeptFocus();
  useEffect(() => {
    if (report) document.title = pageTitle(report);
  }, [report]);

  const live = (
    <>
      {offered.includes("tell") && (
        <ActionForm
          label="A message for the next iteration"
          button="Tell"
          action={(text) => ({ kind: "tell", text })}
        />
      )}
      {activity.length > 0 && (
        <div class="activities">
          {activity.map((agent) => (
            <AgentAtWork key={agent.iteration} {...agent} />
          ))}
        </div>
      )}
    </>
  );
  const controls = <Controls offered={offered} higherLimit={higherLimit} />;
  return (
    <ActionsContext.Provider value={actions}>
      <RunContext.Provider value={{ path, version, canRedo: offered.includes("redo") }}>
        <SlotsContext.Provider value={report?.todo.isTakenOver ? WITHOUT_REVIEW : SLOTS}>
          {report && changes && !problem ? (
            <RunPage {...{ report, changes, requirements, controls, live }} home={HOME}>
              {queue.length > 0 && (
                <Section id="queue" title="The queue">
                  <Queue queue={queue} />
                </Section>
              )}
              {lessons.length > 0 && (
                <Section id="lessons" title="Lessons">
                  <Lessons lessons={lessons} runId={report.runId} />
                </Section>
              )}
            </RunPage>
          ) : (
            <Placeholder problem={problem} />
          )}
        </SlotsContext.Provider>
      </RunContext.Provider>
      <Notices texts={[warning, actions.notice]} />
    </ActionsContext.Provider>
  );
}

function AgentAtWork({ iteration, lane, task, lines }: RunFeed["activity"][number]): VNode {
  return (
    <div class="activity">
      <h3>
        {task ?? "The agent"}{" "}
        <span class="soft">{`${lane === null ? "" : `lane ${lane}, `}iteration ${iteration}`}</span>
      </h3>
      <pre>
        {lines.map((line, at) => (
          <span key={at}>{line}</span>
        ))}
      </pre>
    </div>
  );
}

function Placeholder({ problem }: { problem: string | null | undefined }): VNode {
  return (
    <>
      <header class="top wrap">
        <p class="crumbs">{HOME}</p>
      </header>
      {problem && (
        <main class="runs">
          <h1>This run cannot be read</h1>
          <p class="text">
            <Prose text={problem} />
          </p>
        </main>
      )}
    </>
  );
}
