import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { count } from "../../../core/text.ts";
import { Badge } from "../../page/bits.tsx";
import { moment, projectName } from "../../page/format.ts";
import { GLYPHS } from "../../page/words.ts";
import type { Listed, ListFeed } from "../protocol.ts";
import { useFeed } from "./api.ts";
import { Go } from "./navigation.tsx";
import { Notices } from "./notices.tsx";

export function RunList(): VNode {
  const [{ runs }, link] = useFeed<ListFeed>("/api/runs", ["runs"]);
  useEffect(() => {
    document.title = "Runs · Ralph";
  }, []);
  // A run's id sorts by its time.
  const newest = (runs ?? []).toSorted((a, b) => b.run.localeCompare(a.run));
  const projects = [...new Set(newest.map(({ project }) => project))];
  return (
    <>
      <header class="top">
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
      <Notices link={link} />
    </>
  );
}

function Project({ name, runs }: { name: string; runs: Listed[] }): VNode {
  const root = runs.find((run) => run.root)?.root;
  return (
    <section>
      <h2>
        {root ? projectName(root) : name} <span class="soft">{root}</span>
      </h2>
      <div class="card list">
        {runs.map(({ project, run, startedAt, standing: { headline, tone, reason }, facts, needs }) => (
          <Go key={run} to={{ project, run }} class="run">
            <Badge word={headline} glyph={GLYPHS[tone]} tone={tone} />
            <span>{startedAt === null ? run : moment(startedAt)}</span>
            <span class="line">
              {needs > 0 && <b>{count(needs, "thing")} for you to do.</b>} {reason}
            </span>
            <span class="soft">{facts}</span>
          </Go>
        ))}
      </div>
    </section>
  );
}
