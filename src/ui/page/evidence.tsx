import type { VNode } from "preact";
import type { Detail, Diff } from "../report/model.ts";
import { Command, Mark, Prose } from "./bits.tsx";
import { Counts, PatchView } from "./changes.tsx";
import { CHECKS } from "./words.ts";

/** What one attempt said, what the checks said, and what it changed. */
export function Evidence({ detail }: { detail: Detail | undefined }): VNode | null {
  if (!detail) return null;
  const { said, reasons, facts, checks, diff, isCut, commands } = detail;
  return (
    <>
      {reasons.length > 0 && <h4>Why it was refused</h4>}
      {reasons.map((reason) => (
        <p key={reason}>
          <Prose text={reason} />
        </p>
      ))}
      {said && <h4>The agent's account</h4>}
      {said && <blockquote>{said}</blockquote>}
      {checks.length > 0 && <h4>Checks</h4>}
      {checks.map(({ command, passed, figures, output }) => {
        const look = CHECKS[passed ? "passed" : "failed"];
        const line = (
          <>
            <Mark {...look} /> <code>{command}</code> {look.word} <span class="soft">({figures})</span>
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
      <dl class="facts">
        {facts.map(([label, text]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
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
