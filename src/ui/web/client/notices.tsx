import type { VNode } from "preact";
import { Prose } from "../../page/bits.tsx";
import type { Link } from "./api.ts";

const LINKS: Record<Link, string> = {
  open: "",
  retrying: "The connection is lost, so this may be out of date. Trying again…",
  refused: "This run is gone, or `ralph ui` was started again. Open the address that it printed.",
};

export function Notices({ link, text = "" }: { link: Link; text?: string }): VNode {
  return (
    <div class="notices" role="status">
      {[LINKS[link], text].map(
        (each) =>
          each && (
            <p key={each}>
              <Prose text={each} />
            </p>
          ),
      )}
    </div>
  );
}
