import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { count } from "../../../core/text.ts";
import { Badge, Section } from "../../page/common.tsx";
import { dateTime, projectName } from "../../page/format.ts";
import { GLYPHS } from "../../report/words.ts";
import type { ListedRun, ListFeed, QueueRow } from "../protocol.ts";
import { useFeed } from "./api.ts";
import { Link, Notices } from "./common.tsx";
import { Queue } from "./project.tsx";

export function RunList(): VNode {
  const [{ runs, queue = [] }, warning] = useFeed<ListFeed>("/api/runs", ["runs", "queue"]);
  useEffect(() => {
    document.title = "Runs · Ralph";
  }, []);
  // A queued run's id is the time at which it was queued, which may be long before its start.
  const newest = (runs ?? []).toSorted((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
  const projects = [...new Set([...newest, ...queue].map(({ project }) => project))];
  const waiting = newest.filter(({ needs }) => needs > 0);
  const live = newest.filter(({ needs, isLive }) => isLive && needs === 0);
  return (
    <>
      <header class="top wrap">
        <p class="crumbs brand">Ralph</p>
      </header>
      <main class="runs">
        <h1>Runs</h1>
        {runs?.length === 0 && (
          <p class="soft">
            There has been no run yet. Start one with <code>ralph run</code>, and it appears here.
          </p>
        )}
        {waiting.length > 0 && (
          <Section id="waiting" title="Needs you">
            <Rows runs={waiting} />
          </Section>
        )}
        {live.length > 0 && (
          <Section id="live" title="Live">
            <Rows runs={live} />
          </Section>
        )}
        {projects.map((name) => (
          <Project
            key={name}
            name={name}
            runs={newest.filter(({ project }) => project === name)}
            queue={queue.filter(({ project }) => project === name)}
          />
        ))}
      </main>
      <Notices texts={[warning]} />
    </>
  );
}

function Project({ name, runs, queue }: { name: string; runs: ListedRun[]; queue: QueueRow[] }): VNode | null {
  const root = runs.find((run) => run.root)?.root;
  const rest = runs.filter((run) => !isPressing(run));
  if (rest.length + queue.length === 0) return null;
  return (
    <section>
      <h2>
        {root ? projectName(root) : name} <span class="soft">{root}</span>
      </h2>
      {queue.length > 0 && <Queue queue={queue} />}
      {rest.length > 0 && <Rows runs={rest} />}
    </section>
  );
}

/** A pressing run is listed above all the projects, so its row names its own. */
function isPressing({ needs, isLive }: ListedRun): boolean {
  return needs > 0 || isLive;
}

function Rows({ runs }: { runs: ListedRun[] }): VNode {
  return (
    <div class="card list">
      {runs.map((listed) => {
        const { project, run, root, startedAt, status, facts, needs } = listed;
        return (
          <Link key={`${project}/${run}`} to={{ project, run }} class="run">
            <Badge word={status.headline} glyph={GLYPHS[status.tone]} tone={status.tone} />
            <span>
              {isPressing(listed) && <b class="line">{projectName(root)}</b>}
              {startedAt === null ? run : dateTime(startedAt)}
            </span>
            <span class="line">
              {needs > 0 && <b>{count(needs, "thing")} for you to do.</b>} {status.reason}
            </span>
            <span class="soft">{facts}</span>
          </Link>
        );
      })}
    </div>
  );
}
