import { render, type VNode } from "preact";
import { pathOf } from "./api.ts";
import { useAddress } from "./common.tsx";
import { LiveRun } from "./live-run.tsx";
import { RunList } from "./run-list.tsx";

function Dashboard(): VNode {
  const address = useAddress();
  return address ? <LiveRun key={pathOf(address)} path={pathOf(address)} /> : <RunList />;
}

render(<Dashboard />, document.body);
