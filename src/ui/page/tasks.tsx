import type { FunctionComponent, VNode } from "preact";
import { useState } from "preact/hooks";
import { describeProof } from "../../core/describe.ts";
import { count, duration, oneLine } from "../../core/text.ts";
import type { Attempt, Detail, Diff, Report } from "../report/model.ts";
import { appearanceOf, CHECKS, proofMark, STATUSES } from "../report/words.ts";
import { Counts, PatchView } from "./changes.tsx";
import { Badge, Command, Facts, Mark, Prose } from "./common.tsx";

/** The report holds every attempt's details, and the dashboard fetches them when a row is opened. */
export type DetailComponent = FunctionComponent<{ attempt: Attempt; isOpen: boolean }>;

export function Tasks({ report, DetailView }: { report: Report; DetailView: DetailComponent }): VNode {
  return (
    <div class="card list">
      {report.groups.map(({ key, label, status, note, proof, cost, attempts: keys }) => {
        const own = keys.flatMap((each) => report.attempts[each] ?? []);
        const tries = own.filter(({ result }) => result !== "failed").length;
        const facts = [
          status && STATUSES[status].word,
          note,
          tries > 1 && count(tries, status ? "attempt" : "iteration"),
          cost,
        ];
        return (
          <article class="task" key={key}>
            <header class="wrap">
              {proof ? <Mark {...proofMark(proof)} /> : status && <Mark {...STATUSES[status]} />}
              <h3>{label}</h3>
              <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
            </header>
            {proof && <p class="proof soft">It is {describeProof(proof, (text) => oneLine(text, 600))}</p>}
            {proof?.account && (
              <details class="proof">
                <summary class="soft">What the reviewer found</summary>
                <blockquote>{proof.account}</blockquote>
              </details>
            )}
            {own.map((attempt) => (
              <AttemptRow key={attempt.key} attempt={attempt} DetailView={DetailView} />
            ))}
          </article>
        );
      })}
    </div>
  );
}

/** The id is on the hidden content, because a browser opens a `details` element to follow a link into it. */
function AttemptRow({ attempt, DetailView }: { attempt: Attempt; DetailView: DetailComponent }): VNode {
  const [isOpen, setOpen] = useState(false);
  const { key, iteration, lane, startedAt, endedAt, note, cost } = attempt;
  const facts = [lane !== null && `lane ${lane}`, endedAt !== null && duration(endedAt - startedAt), cost];
  return (
    <details class="attempt" onToggle={(event) => setOpen(event.newState === "open")}>
      <summary>
        <span class="number soft">Iteration {iteration}</span>
        <Badge {...appearanceOf(attempt)} />
        <span class="line">
          <Prose text={note} />
        </span>
        <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
      </summary>
      <div id={`attempt-${key}`} class="evidence">
        <DetailView attempt={attempt} isOpen={isOpen} />
      </div>
    </details>
  );
}

export function Evidence({ detail }: { detail: Detail | undefined }): VNode | null {
  if (!detail) return null;
  const { said, reasons, isRefused, facts, checks, diff, isCut, commands } = detail;
  return (
    <>
      {reasons.length > 0 && <h4>{isRefused ? "Why it was refused" : "What it was asked for"}</h4>}
      {reasons.map((reason) => (
        <p key={reason}>
          <Prose text={reason} />
        </p>
      ))}
      {said && <h4>The agent's account</h4>}
      {said && <blockquote>{said}</blockquote>}
      {checks.length > 0 && <h4>Checks</h4>}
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
          Cut short. All of it: <Command text={commands.logs} />
        </p>
      )}
      {diff && <Work diff={diff} command={commands.diff} />}
      <Facts facts={facts} />
    </>
  );
}

function Work({ diff, command }: { diff: Diff; command: string }): VNode {
  if (diff === "lost") return <p class="soft">Git no longer has this iteration's snapshots.</p>;
  if (diff.files === 0) return <p class="soft">No file changed.</p>;
  return (
    <>
      <h4>
        Changes <Counts {...diff} />
      </h4>
      <PatchView patch={diff} command={command} />
    </>
  );
}
