import type { ComponentChildren, TargetedMouseEvent, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Address } from "../protocol.ts";

/** The run that the address bar names, or null for the list. */
export function useAddress(): Address | null {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener("popstate", () => setSearch(location.search)), []);
  const { project, run } = Object.fromEntries(new URLSearchParams(search));
  return project && run ? { project, run } : null;
}

export function Go(props: { to: Address | null; class: string; children: ComponentChildren }): VNode {
  const { to, ...rest } = props;
  const href = to ? `/?${new URLSearchParams({ project: to.project, run: to.run })}` : "/";
  const follow = (event: TargetedMouseEvent<HTMLAnchorElement>): void => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    history.pushState(null, "", href);
    dispatchEvent(new PopStateEvent("popstate"));
    scrollTo(0, 0);
  };
  return <a href={href} onClick={follow} {...rest} />;
}
