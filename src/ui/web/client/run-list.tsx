import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { count } from "../../../core/text.ts";
import { Badge } from "../../page/common.tsx";
import { dateTime, projectName } from "../../page/format.ts";
import { GLYPHS } from "../../report/words.ts";
import type { ListedRun, ListFeed } from "../protocol.ts";
import { useFeed } from "./api.ts";
import { Link, Notices } from "./common.tsx";

export function RunList(): VNode {
  const [{ runs }, warning] = useFeed<ListFeed>("/api/runs", ["runs"]);
  useEffect(() => {
    document.title = "Runs · Ralph";
  }, []);
  // A run's id sorts by its time.
  const newest = (runs ?? []).toSorted((a, b) => b.run.localeCompare(a.run));
  const projects = [...new Set(newest.map(({ project }) => project))];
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
        {projects.map((name) => (
          <Project key={name} name={name} runs={newest.filter(({ project }) => project === name)} />
        ))}
      </main>
      <Notices texts={[warning]} />
    </>
  );
}

function Project({ name, runs }: { name: string; runs: ListedRun[] }): VNode {
  const root = runs.find((run) => run.root)?.root;
  return (
    <section>
      <h2>
        {root ? projectName(root) : name} <span class="soft">{root}</span>
      </h2>
      <div class="card list">
        {runs.map(({ project, run, startedAt, status: { headline, tone, reason }, facts, needs }) => (
          <Link key={run} to={{ project, run }} class="run">
            <Badge word={headline} glyph={GLYPHS[tone]} tone={tone} />
            <span>{startedAt === null ? run : dateTime(startedAt)}</span>
            <span class="line">
              {needs > 0 && <b>{count(needs, "thing")} for you to do.</b>} {reason}
            </span>
            <span class="soft">{facts}</span>
          </Link>
        ))}
      </div>
    </section>
  );
}
