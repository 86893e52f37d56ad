import type { ComponentChildren, TargetedMouseEvent, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Prose } from "../../page/common.tsx";
import type { RunAddress } from "../protocol.ts";

/** Returns the run that the address bar names, or null for the list of runs. */
export function useAddress(): RunAddress | null {
  const [search, setSearch] = useState(location.search);
  useEffect(() => addEventListener("popstate", () => setSearch(location.search)), []);
  const { project, run } = Object.fromEntries(new URLSearchParams(search));
  return project && run ? { project, run } : null;
}

export function Link(props: { to: RunAddress | null; class: string; children: ComponentChildren }): VNode {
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

export function Notices({ texts }: { texts: string[] }): VNode {
  return (
    <div class="notices" role="status">
      {texts.filter(Boolean).map((text) => (
        <p key={text}>
          <Prose text={text} />
        </p>
      ))}
    </div>
  );
}
