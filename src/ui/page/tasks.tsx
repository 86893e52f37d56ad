import type { VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { count, duration } from "../../core/text.ts";
import type { Attempt, Group } from "../report/model.ts";
import { Badge, Mark, Prose } from "./bits.tsx";
import { shortCost } from "./format.ts";
import { PartsContext } from "./slots.ts";
import { lookOf, STATUSES } from "./words.ts";

export function Tasks({ groups, attempts }: { groups: Group[]; attempts: Attempt[] }): VNode {
  return (
    <div class="card list">
      {groups.map(({ key, label, status, note, cost, attempts: keys }) => {
        const own = keys.flatMap((each) => attempts[each] ?? []);
        const tries = own.filter(({ result }) => result !== "failed").length;
        const facts = [
          status && STATUSES[status].word,
          note,
          tries > 1 && count(tries, status ? "attempt" : "iteration"),
          cost,
        ];
        return (
          <article class="task" key={key}>
            <header>
              {status && <Mark {...STATUSES[status]} />}
              <h3>{label}</h3>
              <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
            </header>
            {own.map((attempt) => (
              <AttemptRow key={attempt.key} attempt={attempt} />
            ))}
          </article>
        );
      })}
    </div>
  );
}

/** The id is on what it hides, since a browser opens that to follow a link. */
function AttemptRow({ attempt }: { attempt: Attempt }): VNode {
  const { Detail } = useContext(PartsContext);
  const [isOpen, setOpen] = useState(false);
  const { key, iteration, lane, startedAt, endedAt, note, spend } = attempt;
  const facts = [lane !== null && `lane ${lane}`, endedAt !== null && duration(endedAt - startedAt), shortCost(spend)];
  return (
    <details class="attempt" onToggle={(event) => setOpen(event.newState === "open")}>
      <summary>
        <span class="number">Iteration {iteration}</span>
        <Badge {...lookOf(attempt)} />
        <span class="line">
          <Prose text={note} />
        </span>
        <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
      </summary>
      <div id={`attempt-${key}`} class="evidence">
        <Detail attempt={attempt} isOpen={isOpen} />
      </div>
    </details>
  );
}
