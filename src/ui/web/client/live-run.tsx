import type { VNode } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { Prose } from "../../page/common.tsx";
import { pageTitle } from "../../page/format.ts";
import { RunPage } from "../../page/run-page.tsx";
import { type DetailComponent, Evidence } from "../../page/tasks.tsx";
import type { Attempt, Detail, PendingNeed } from "../../report/model.ts";
import type { RunFeed } from "../protocol.ts";
import { isTimeout, request, useFeed } from "./api.ts";
import { Link, Notices } from "./common.tsx";
import { type Act, ActionForm, Controls, Reply } from "./controls.tsx";

const NOTICE_MS = 8000;
const NO_ANSWER = "No answer came from `ralph ui`. If six of its windows are open, close one.";

export function LiveRun({ path }: { path: string }): VNode {
  const [feed, warning] = useFeed<RunFeed>(path, ["problem", "report", "changes", "offered", "activity"]);
  const { problem, report, changes = null, offered = [], activity = [] } = feed;
  const [act, notice] = useActions(path);
  // A new component on each render would lose the details that it has fetched.
  const DetailView = useCallback<DetailComponent>(
    ({ attempt, isOpen }) => (isOpen ? <FetchedDetail path={path} attempt={attempt} /> : null),
    [path],
  );
  useEffect(() => {
    if (report) document.title = pageTitle(report);
  }, [report]);

  const tell = (text: string): Promise<boolean> => act({ kind: "tell", text });
  const controls = <Controls offered={offered} act={act} />;
  const replyForm = (need: PendingNeed): VNode => <Reply need={need} act={act} />;
  const approveForm = (task: string): VNode => (
    <ActionForm button="Approve as done" class="main" send={() => act({ kind: "prove", task })} />
  );
  const home = (
    <Link to={null} class="brand">
      All runs
    </Link>
  );
  const live = (
    <>
      {offered.includes("tell") && <ActionForm label="A message for the next iteration" button="Tell" send={tell} />}
      {activity.map(({ iteration, lines }) => (
        <div class="activity" key={iteration}>
          <h4>The agent, in iteration {iteration}</h4>
          <pre>{lines.join("\n")}</pre>
        </div>
      ))}
    </>
  );
  return (
    <>
      {report && !problem ? (
        <RunPage {...{ report, changes, DetailView, home, controls, live, replyForm, approveForm }} />
      ) : (
        <Placeholder home={home} problem={problem} />
      )}
      <Notices texts={[warning, notice]} />
    </>
  );
}

/** Returns a function that sends an action, and the server's latest response for a few seconds. */
function useActions(path: string): [Act, string] {
  const [notice, setNotice] = useState({ text: "" });
  useEffect(() => {
    const timer = notice.text ? setTimeout(() => setNotice({ text: "" }), NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  const act: Act = async (action) => {
    try {
      setNotice({ text: await (await request(path, action)).text() });
      return true;
    } catch (error) {
      setNotice({ text: describeFailure(error as Error) });
      return false;
    }
  };
  return [act, notice.text];
}

function describeFailure(error: Error): string {
  return isTimeout(error) ? `That may not have been done. ${NO_ANSWER}` : `That was not done. ${error.message}`;
}

function Placeholder({ home, problem }: { home: VNode; problem: string | null | undefined }): VNode {
  return (
    <>
      <header class="top wrap">
        <p class="crumbs">{home}</p>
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

function FetchedDetail({ path, attempt: { key, result } }: { path: string; attempt: Attempt }): VNode {
  const [detail, setDetail] = useState<Detail | string>("Loading…");
  useEffect(() => {
    let isWanted = true;
    request(`${path}/${key}`)
      .then((response) => response.json())
      .catch((error: Error) => (isTimeout(error) ? NO_ANSWER : error.message))
      .then((fetched) => isWanted && setDetail(fetched));
    return () => {
      isWanted = false;
    };
  }, [path, key, result]);
  if (result === "running") return <p class="soft">Its account, checks and diff come when it ends.</p>;
  return typeof detail === "string" ? (
    <p class="soft">
      <Prose text={detail} />
    </p>
  ) : (
    <Evidence detail={detail} />
  );
}
