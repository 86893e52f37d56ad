// The dashboard fetches an attempt's details, and a diff, only once they are shown.
import { createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { Evidence } from "../../page/attempts.tsx";
import { Changes, Lines, type RestOfFile } from "../../page/changes.tsx";
import { Prose } from "../../page/common.tsx";
import type { Slots } from "../../page/slots.ts";
import type { Detail, Diff, FileDiff } from "../../report/model.ts";
import { request } from "./api.ts";
import { IsShown } from "./place.tsx";

const TIMEOUT_MS = 120_000;

/** `version` changes whenever any of the run's details or diffs may have. */
export const RunContext = createContext({ path: "", version: "", canRedo: false });

/** Returns the latest answer, or an error's message. An older answer stays until the new one has come. */
function useFetched<T>(route: string, query: Record<string, string> = {}): { data?: T; problem?: string } {
  const { path, version } = useContext(RunContext);
  const isShown = useContext(IsShown);
  const [result, setResult] = useState<{ data?: T; problem?: string }>({});
  useEffect(() => {
    if (!isShown) return;
    let isWanted = true;
    request(`${path}/${route}`, { query, timeoutMs: TIMEOUT_MS })
      .then((text) => ({ data: JSON.parse(text) }))
      .catch((error: Error) => ({ problem: error.message }))
      .then((fetched) => isWanted && setResult(fetched));
    return () => {
      isWanted = false;
    };
  }, [path, route, JSON.stringify(query), version, isShown]);
  return result;
}

function Pending({ problem = "Loading…" }: { problem: string | undefined }): VNode {
  return (
    <p class="soft">
      <Prose text={problem} />
    </p>
  );
}

export const FetchedDetail: Slots["Detail"] = ({ attempt: { key, result } }) => {
  const { data, problem } = useFetched<Detail>(`${key}`);
  if (result === "running") return <p class="soft">Its account, checks and diff come when it ends.</p>;
  return data ? <Evidence detail={data} /> : <Pending problem={problem} />;
};

export const FetchedDiff: Slots["Diff"] = ({ id, source }) => {
  const { data, problem } = useFetched<Diff>("diff", { of: source.subject });
  return data ? <Changes id={id} source={source} diff={data} Rest={MoreLines} /> : <Pending problem={problem} />;
};

/** Fetches the rest of a large file a page at a time, so that no size of diff can hang the browser. */
const MoreLines: RestOfFile = ({ source, file, index }) => {
  const { path } = useContext(RunContext);
  const [pages, setPages] = useState<FileDiff[]>([]);
  const [problem, setProblem] = useState("");
  const skip = [file, ...pages].reduce((sum, { lines }) => sum + lines.length, 0);
  const fetchMore = async (): Promise<void> => {
    try {
      const query = { of: source.subject, file: index, skip };
      const diff: Diff = JSON.parse(await request(`${path}/diff`, { query, timeoutMs: TIMEOUT_MS }));
      if (diff === "lost") return setProblem("Git no longer has the snapshots of this work.");
      // A second press gives the same page again, which takes the first one's place.
      setPages([...pages, ...diff.listed]);
      setProblem("");
    } catch (error) {
      setProblem((error as Error).message);
    }
  };
  return (
    <>
      {pages.map(({ lines }, at) => (
        <Lines key={at} lines={lines} />
      ))}
      {pages.at(-1)?.isCut !== false && (
        <p class="rest soft">
          <button type="button" onClick={fetchMore}>
            Show more of this file
          </button>{" "}
          <Prose text={problem} />
        </p>
      )}
    </>
  );
};
