import type { VNode } from "preact";
import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import { Prose } from "../../page/bits.tsx";
import { Evidence } from "../../page/evidence.tsx";
import { pageTitle } from "../../page/format.ts";
import { RunPage } from "../../page/run-page.tsx";
import { type Parts, PartsContext } from "../../page/slots.ts";
import type { Attempt, Detail } from "../../report/model.ts";
import type { RunFeed } from "../protocol.ts";
import { isTimeout, request, useFeed } from "./api.ts";
import { type Act, Controls, Reply, TextForm } from "./controls.tsx";
import { Go } from "./navigation.tsx";
import { Notices } from "./notices.tsx";

const NOTICE_MS = 8000;
const NO_ANSWER = "No answer came from `ralph ui`. If six of its windows are open, close one.";

export function LiveRun({ path }: { path: string }): VNode {
  const [feed, link] = useFeed<RunFeed>(path, ["problem", "report", "changes", "offered", "doing"]);
  const { problem, report, changes = null, offered = [], doing = [] } = feed;
  const [act, notice] = useActions(path);
  const parts = useMemo(
    (): Parts => ({
      Detail: ({ attempt, isOpen }) => (isOpen ? <FetchedDetail path={path} attempt={attempt} /> : null),
      Reply: ({ need }) => <Reply need={need} act={act} />,
    }),
    [path, act],
  );
  useEffect(() => {
    if (report) document.title = pageTitle(report);
  }, [report]);

  const home = (
    <Go to={null} class="brand">
      All runs
    </Go>
  );
  const live = (
    <>
      {offered.includes("tell") && (
        <TextForm label="A message for the next iteration" button="Tell" send={(text) => act({ kind: "tell", text })} />
      )}
      {doing.map(({ iteration, lines }) => (
        <div class="doing" key={iteration}>
          <h4>The agent, in iteration {iteration}</h4>
          <pre>{lines.join("\n")}</pre>
        </div>
      ))}
    </>
  );
  return (
    <PartsContext.Provider value={parts}>
      {report && !problem ? (
        <RunPage {...{ report, changes, home, live }} controls={<Controls offered={offered} act={act} />} />
      ) : (
        <Unread home={home} problem={problem} />
      )}
      <Notices link={link} text={notice} />
    </PartsContext.Provider>
  );
}

/** And the server's word on the last action, for a while. */
function useActions(path: string): [Act, string] {
  const [notice, setNotice] = useState({ text: "" });
  useEffect(() => {
    const timer = notice.text ? setTimeout(() => setNotice({ text: "" }), NOTICE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  const act = useCallback<Act>(
    async (action) => {
      try {
        setNotice({ text: await (await request(path, action)).text() });
        return true;
      } catch (error) {
        setNotice({ text: describeFailure(error as Error) });
        return false;
      }
    },
    [path],
  );
  return [act, notice.text];
}

function describeFailure(error: Error): string {
  return isTimeout(error) ? `That may not have been done. ${NO_ANSWER}` : `That was not done. ${error.message}`;
}

function Unread({ home, problem }: { home: VNode; problem: string | null | undefined }): VNode {
  return (
    <>
      <header class="top">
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
