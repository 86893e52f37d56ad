import type { VNode } from "preact";
import type { ProofNote } from "../../core/describe.ts";
import { count, oneLine, sentence } from "../../core/text.ts";
import type { Group, Report, Requirements } from "../report/model.ts";
import { standingOf } from "../report/words.ts";
import { AttemptRow } from "./attempts.tsx";
import { Badge, Fold, Prose } from "./common.tsx";
import { anchorOf } from "./format.ts";
import { useSlots } from "./slots.ts";

/** In a longer list, only the tasks that need a person begin unfolded. */
const MOST_OPEN = 3;
const FAILURE_LINES = 5;

export function Tasks({ report, requirements }: { report: Report; requirements: Requirements }): VNode {
  const texts = new Map(requirements.map(({ key, text }) => [key, text]));
  return (
    <div class="card list">
      {report.groups.map((group) => (
        <Task key={group.key} group={group} report={report} text={texts.get(group.key)} />
      ))}
    </div>
  );
}

function Task({ group, report, text }: { group: Group; report: Report; text: string | undefined }): VNode {
  const { Diff, Review } = useSlots();
  const { key, task, label, note, proof, cost, diffs, needsPerson } = group;
  const id = anchorOf(key);
  const attempts = group.attempts.flatMap((each) => report.attempts[each] ?? []);
  const tries = attempts.filter(({ result }) => result !== "failed").length;
  const facts = [note, tries > 1 && count(tries, task === null ? "iteration" : "attempt"), cost];
  const standing = standingOf(group);
  const notes = report.todo.attention.filter((each) => task !== null && each.task === task);
  const block = report.todo.blocked.find((each) => each.task === task);
  const summary = (
    <>
      <h3>{label}</h3>
      <span class="soft">{facts.filter(Boolean).join(" · ")}</span>
      {standing && <Badge {...standing} />}
    </>
  );
  return (
    <Fold id={id} class="task" open={needsPerson || report.groups.length <= MOST_OPEN} summary={summary}>
      <div class="brief">
        {text !== undefined && <Asked text={text} />}
        {proof && <Proof proof={proof} />}
        {block && <Remark title="Why it is blocked" texts={[block.reason]} />}
        {notes.length > 0 && <Remark title="The agent wants you to know" texts={notes.map(({ text }) => text)} />}
      </div>
      <div class="work">
        {diffs.map((source, at) => (
          <Diff key={source.subject} id={`${id}-${at}`} source={source} />
        ))}
        {Review && <Review group={group} />}
      </div>
      {attempts.length > 0 && (
        <div class="attempts">
          <h4>{[count(attempts.length, task === null ? "call" : "attempt"), cost].filter(Boolean).join(", ")}</h4>
          {attempts.map((attempt) => (
            <AttemptRow key={attempt.key} attempt={attempt} />
          ))}
        </div>
      )}
    </Fold>
  );
}

function Asked({ text }: { text: string }): VNode {
  return (
    <div>
      <h4>Requirements</h4>
      {!text && <p class="soft">The task says no more than its title.</p>}
      <div class="asked">
        {text.split(/\n(?=\s*[-*] )/).map((part, at) => {
          const [mark = "", indent] = /^(\s*)[-*] /.exec(part) ?? [];
          return (
            <p key={at} class={mark && (indent?.replace(/\n/g, "") ? "point inner" : "point")}>
              <Prose text={part.slice(mark.length)} />
            </p>
          );
        })}
      </div>
    </div>
  );
}

function Remark({ title, texts }: { title: string; texts: string[] }): VNode {
  return (
    <div>
      <h4>{title}</h4>
      {texts.map((text) => (
        <blockquote key={text}>{text}</blockquote>
      ))}
    </div>
  );
}

function Proof({ proof: { how, shown, tests, remarks, account } }: { proof: ProofNote }): VNode {
  const clauses = [...(shown ? [shown.text] : []), ...remarks].map((text) => oneLine(text, 600));
  return (
    <div>
      <h4>Proof</h4>
      <p>
        <b>It is {how}</b>
        <Prose text={sentence(clauses.length > 0 ? `: ${clauses.join("; ")}` : "")} />
      </p>
      {tests && !shown?.text.includes(tests) && <p class="soft">Tests: {tests}</p>}
      {shown?.failure && <Failure text={shown.failure} />}
      {account && <h5>What the reviewer found</h5>}
      {account && <blockquote>{account}</blockquote>}
    </div>
  );
}

function Failure({ text }: { text: string }): VNode {
  const lines = text.trim().split("\n");
  return (
    <>
      <pre>{lines.slice(0, FAILURE_LINES).join("\n")}</pre>
      {lines.length > FAILURE_LINES && (
        <details>
          <summary class="soft">The rest of that failure</summary>
          <pre>{lines.slice(FAILURE_LINES).join("\n")}</pre>
        </details>
      )}
    </>
  );
}
