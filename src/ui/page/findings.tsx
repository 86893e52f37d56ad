import type { VNode } from "preact";
import type { Finding } from "../report/model.ts";
import { More, Prose } from "./bits.tsx";

const MOST_ITEMS = 8;

export function Findings({ findings }: { findings: Finding[] }): VNode {
  return (
    <div class="card list">
      {findings.map(({ title, items, advice }) => (
        <div class="finding" key={title}>
          <div>
            <h3>{title}</h3>
            <p class="soft">
              <Prose text={advice} />
            </p>
          </div>
          <ul>
            {items.slice(0, MOST_ITEMS).map(({ text, note }) => (
              <li key={text}>
                <span>
                  <Prose text={text} />
                </span>{" "}
                <span class="soft">{note}</span>
              </li>
            ))}
            <More shown={MOST_ITEMS} of={items.length} />
          </ul>
        </div>
      ))}
    </div>
  );
}
