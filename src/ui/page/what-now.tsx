import type { ComponentChildren, VNode } from "preact";
import type { ProofNote } from "../../core/describe.ts";
import { oneLine } from "../../core/text.ts";
import type { Blocked, PendingNeed, Todo } from "../report/model.ts";
import { NEEDS } from "../report/words.ts";
import { Command, Facts, Mark, More, Prose } from "./common.tsx";
import { splitAdvice } from "./format.ts";

const MOST_SHOWN = 20;

interface Props {
  todo: Todo;
  replyForm: ((need: PendingNeed) => VNode) | undefined;
  approveForm: ((task: string) => VNode) | undefined;
  children: ComponentChildren;
}

export function WhatNow({ todo, replyForm, approveForm, children }: Props): VNode {
  const { needs, blocked, unproven, said, unreadMessages, steps } = todo;
  const hasItems = needs.length + blocked.length + unproven.length > 0 || said !== null;
  return (
    <section id="now" class="card now" aria-labelledby="now-title">
      <h2 id="now-title">What do I do now?</h2>
      {hasItems && (
        <ul class="needs">
          {needs.slice(0, MOST_SHOWN).map((need) => (
            <Need key={need.key} need={need} reply={replyForm?.(need) ?? <Step text={need.command} />} />
          ))}
          <More shown={MOST_SHOWN} of={needs.length} />
          {blocked.slice(0, MOST_SHOWN).map((task) => (
            <HandOver key={task.label} {...task} />
          ))}
          <More shown={MOST_SHOWN} of={blocked.length} />
          {unproven.slice(0, MOST_SHOWN).map((note) => (
            <Unproven
              key={note.command}
              note={note}
              reply={note.task === null ? undefined : approveForm?.(note.task)}
            />
          ))}
          <More shown={MOST_SHOWN} of={unproven.length} />
          {said && (
            <li class="need bad">
              <Mark glyph="!" tone="bad" />
              <h3>The agent said</h3>
              <blockquote>{said}</blockquote>
            </li>
          )}
        </ul>
      )}
      {steps.length > 0 && (
        <p class="steps">
          {steps.map((step, at) => (
            <Step key={step} text={at === 0 ? step : `then ${step}`} />
          ))}
        </p>
      )}
      {unreadMessages.slice(-MOST_SHOWN).map((text, at) => (
        <p key={at} class="line">
          <span class="soft">Not heard yet:</span> {text}
        </p>
      ))}
      {children}
    </section>
  );
}

function Step({ text }: { text: string }): VNode {
  const parts = splitAdvice(text).map((part, at) =>
    at % 2 === 1 ? <Command key={at} text={part} /> : part.replace(/^,/, ""),
  );
  return <span>{parts}</span>;
}

function Need({ need, reply }: { need: PendingNeed; reply: VNode }): VNode {
  const about = [need.task?.label, need.iteration !== null && `iteration ${need.iteration}`].filter(Boolean);
  return (
    <li class="need warn">
      <Mark glyph="?" tone="warn" />
      <h3>
        {NEEDS[need.kind]} <span class="soft">{about.join(", ")}</span>
      </h3>
      {need.question && <blockquote>{need.question}</blockquote>}
      {reply}
    </li>
  );
}

function Unproven({ note: { label, remarks, command }, reply }: { note: ProofNote; reply: VNode | undefined }): VNode {
  return (
    <li class="need warn">
      <Mark glyph="!" tone="warn" />
      <h3>
        Unproven <span class="soft">{label}</span>
      </h3>
      {remarks.map((remark) => (
        <p key={remark} class="text">
          <Prose text={oneLine(remark, 600)} />
        </p>
      ))}
      {reply ?? <Facts facts={[["If it is done", <Command key={command} text={command} />]]} />}
    </li>
  );
}

function HandOver({ label, reason, lastFailure: failure, suggestions, shelf, retry }: Blocked): VNode {
  const work = shelf && <Command text={`git show ${shelf}`} />;
  return (
    <li class="need bad">
      <Mark glyph="!" tone="bad" />
      <h3>
        Blocked <span class="soft">{label}</span>
      </h3>
      <p class="text">
        <Prose text={reason} />
      </p>
      {suggestions && <blockquote>{suggestions}</blockquote>}
      {failure && (
        <details>
          <summary>
            The last failure of <code>{failure.command}</code>
          </summary>
          <pre>{failure.excerpt}</pre>
        </details>
      )}
      <Facts facts={Object.entries({ "Its work": work, "Try again": <Step text={retry} /> })} />
    </li>
  );
}
