import type { VNode } from "preact";
import { duration } from "../../core/text.ts";
import type { Attempt, Detail } from "../report/model.ts";
import { appearanceOf, CHECKS } from "../report/words.ts";
import { Badge, Command, Facts, Fold, Mark, Prose } from "./common.tsx";
import { useSlots } from "./slots.ts";

export function AttemptRow({ attempt }: { attempt: Attempt }): VNode {
  const { Detail, Diff } = useSlots();
  const { key, iteration, lane, startedAt, endedAt, note, cost, diff } = attempt;
  const facts = [lane !== null && `lane ${lane}`, endedAt !== null && duration(endedAt - startedAt), cost];
  const summary = (
    <>
      <span class="number soft">Iteration {iteration}</span>
      <Badge {...appearanceOf(attempt)} />
      <span class="line">
        <Prose text={note} />
      </span>
      <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
    </>
  );
  return (
    <Fold id={`attempt-${key}`} class="attempt" summary={summary}>
      <Detail attempt={attempt} />
      {diff && <Diff id={`attempt-${key}`} source={diff} />}
    </Fold>
  );
}

export function Evidence({ detail }: { detail: Detail | undefined }): VNode | null {
  if (!detail) return null;
  const { said, reasons, isRefused, facts, checks, isCut, command } = detail;
  return (
    <>
      {reasons.length > 0 && <h5>{isRefused ? "Why it was refused" : "What it was asked for"}</h5>}
      {reasons.map((reason) => (
        <p key={reason}>
          <Prose text={reason} />
        </p>
      ))}
      {said && <h5>The agent's account</h5>}
      {said && <blockquote>{said}</blockquote>}
      {checks.length > 0 && <h5>Checks</h5>}
      {checks.map(({ command, passed, figures, output }) => {
        const appearance = CHECKS[passed ? "passed" : "failed"];
        const line = (
          <>
            <Mark {...appearance} /> <code>{command}</code> {appearance.word} <span class="soft">({figures})</span>
          </>
        );
        if (!output) return <p key={command}>{line}</p>;
        return (
          <details key={command} open={!passed}>
            <summary>{line}</summary>
            <pre>{output}</pre>
          </details>
        );
      })}
      {isCut && (
        <p class="soft">
          Cut short. All of it: <Command text={command} />
        </p>
      )}
      <Facts facts={facts} />
    </>
  );
}
