import type { ComponentChildren, VNode } from "preact";
import { tallyProofs } from "../../core/describe.ts";
import { count } from "../../core/text.ts";
import type { Cost, Diff, FileDiff, Report } from "../report/model.ts";
import { CHECKS, proofMark } from "../report/words.ts";
import { Counts, FileList } from "./changes.tsx";
import { Bar, Mark, More } from "./common.tsx";
import { grouped } from "./format.ts";

const MOST_FILES = 5;
const MOST_FINDINGS = 3;
const MOST_CHECKS = 8;
const NEAR_LIMIT = 0.9;

export function Answers({ report, changes }: { report: Report; changes: Diff }): VNode {
  return (
    <div class="answers">
      <Done report={report} />
      <Changed changes={changes} />
      <Spent cost={report.cost} />
      <Struggled report={report} />
    </div>
  );
}

function Answer(props: { question: string; figure: string; unit?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.question}>
      <h2>{props.question}</h2>
      <p class="figure soft">
        <b>{props.figure}</b> <span>{props.unit}</span>
      </p>
      {props.children}
    </section>
  );
}

function Done({ report: { verification, status } }: { report: Report }): VNode {
  const { done, open, blocked } = verification.tasks;
  const total = done + open + blocked;
  const word = verification.isFinished ? (status.tone === "good" ? "Yes" : "Unverified") : "Not yet";
  const unit = `${total === 1 ? "task" : "tasks"}${blocked > 0 ? `, ${blocked} blocked` : ""}`;
  return (
    <Answer
      question="Is it done?"
      figure={total > 0 ? `${grouped(done)} of ${grouped(total)}` : word}
      unit={total > 0 && unit}
    >
      {total > 0 && <Bar parts={{ good: done / total, bad: blocked / total }} />}
      <ul class="rows">
        {verification.proofs[0] && (
          <li>
            <Mark {...proofMark(verification.proofs[0])} />
            <a href="#tasks">{tallyProofs(verification.proofs)}</a>
          </li>
        )}
        {verification.checks.slice(0, MOST_CHECKS).map(({ command, result, figures, hidden }) => (
          <li key={`${hidden} ${command}`}>
            <Mark {...CHECKS[result]} />
            <span>
              <code>{command}</code>{" "}
              <span class="soft">
                {hidden && "(hidden) "}
                {result}
              </span>
              <span class="soft line">{figures}</span>
            </span>
          </li>
        ))}
        <More shown={MOST_CHECKS} of={verification.checks.length} />
        {verification.gates.map(({ text, passed }) => (
          <li key={text}>
            <Mark {...CHECKS[passed ? "passed" : "not run"]} />
            {text}
          </li>
        ))}
        {verification.caveats.map((caveat) => (
          <li key={caveat}>
            <Mark glyph="!" tone="warn" />
            {caveat}
          </li>
        ))}
      </ul>
    </Answer>
  );
}

function Changed({ changes }: { changes: Diff }): VNode {
  const question = "What changed?";
  if (changes === "lost") {
    return (
      <Answer question={question} figure="Unknown">
        <p class="soft">Git no longer has this run's snapshots.</p>
      </Answer>
    );
  }
  const size = ({ added, removed }: FileDiff): number => (added ?? 0) + (removed ?? 0);
  if (changes.files === 0) return <Answer question={question} figure="No file" />;
  return (
    <Answer question={question} figure={count(changes.files, "file")} unit={<Counts {...changes} />}>
      <FileList files={changes.listed.toSorted((a, b) => size(b) - size(a)).slice(0, MOST_FILES)} />
      <a href="#all">{changes.files > MOST_FILES ? `See all ${changes.files}` : "See the diff"}</a>
    </Answer>
  );
}

function Spent({ cost }: { cost: Cost }): VNode {
  return (
    <Answer question="What did it cost?" figure={cost.total} unit={cost.kind}>
      <p class="soft">{cost.details}</p>
      {cost.meters.map(({ label, text, share }) => (
        <div class="meter wrap" key={label}>
          <span class="soft">{label}</span> <span>{text}</span>
          {share !== null && <Bar parts={share >= NEAR_LIMIT ? { warn: share } : { busy: share }} />}
        </div>
      ))}
    </Answer>
  );
}

function Struggled({ report: { findings, attempts } }: { report: Report }): VNode {
  const question = "Where did it struggle?";
  const problems = findings.filter(({ isProblem }) => isProblem);
  if (problems.length === 0) {
    return (
      <Answer question={question} figure="No findings">
        <p class="soft">{attempts.length > 0 ? "No attempt was refused or idle." : "There has been no iteration."}</p>
      </Answer>
    );
  }
  return (
    <Answer question={question} figure={count(problems.length, "finding")}>
      <ul class="rows">
        {problems.slice(0, MOST_FINDINGS).map(({ title, items }) => (
          <li key={title}>
            <Mark glyph="!" tone="warn" />
            <span>
              {title} <span class="soft line">{items[0]?.text.replaceAll("`", "")}</span>
            </span>
          </li>
        ))}
      </ul>
      <a href="#tuning">See the details</a>
    </Answer>
  );
}
