import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { pathOf } from "./api.ts";
import { LiveRun } from "./live-run.tsx";
import { keepScrollOverReloads } from "./place.tsx";
import { RunList } from "./run-list.tsx";

function Dashboard(): VNode {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener("popstate", () => setSearch(location.search)), []);
  const { project, run } = Object.fromEntries(new URLSearchParams(search));
  const path = project && run && pathOf({ project, run });
  return path ? <LiveRun key={path} path={path} /> : <RunList />;
}

keepScrollOverReloads();
render(<Dashboard />, document.body);
