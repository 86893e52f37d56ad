import type { ComponentChildren, TargetedMouseEvent, VNode } from "preact";
import { Prose } from "../../page/common.tsx";
import type { RunAddress } from "../protocol.ts";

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
