import type { ComponentChildren, VNode } from "preact";
import { useContext } from "preact/hooks";
import type { Blocked, Request, Todo } from "../report/model.ts";
import { Command, Mark, More, Prose } from "./bits.tsx";
import { splitAdvice } from "./format.ts";
import { PartsContext } from "./slots.ts";
import { NEEDS } from "./words.ts";

const MOST_SHOWN = 20;

export function WhatNow({ todo, children }: { todo: Todo; children: ComponentChildren }): VNode {
  const { needs, blocked, said, unheard, steps } = todo;
  const hasItems = needs.length + blocked.length > 0 || said !== null;
  return (
    <section id="now" class="card now" aria-labelledby="now-title">
      <h2 id="now-title">What do I do now?</h2>
      {hasItems && (
        <ul class="needs">
          {needs.slice(0, MOST_SHOWN).map((need) => (
            <Need key={need.key} need={need} />
          ))}
          <More shown={MOST_SHOWN} of={needs.length} />
          {blocked.slice(0, MOST_SHOWN).map((task) => (
            <HandOver key={task.label} {...task} />
          ))}
          <More shown={MOST_SHOWN} of={blocked.length} />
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
      {unheard.slice(-MOST_SHOWN).map((text, at) => (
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

function Need({ need }: { need: Request }): VNode {
  const { Reply } = useContext(PartsContext);
  const about = [need.task?.label, need.iteration !== null && `iteration ${need.iteration}`].filter(Boolean);
  return (
    <li class="need warn">
      <Mark glyph="?" tone="warn" />
      <h3>
        {NEEDS[need.kind]} <span class="soft">{about.join(", ")}</span>
      </h3>
      {need.question && <blockquote>{need.question}</blockquote>}
      {Reply ? <Reply need={need} /> : <Step text={need.command} />}
    </li>
  );
}

function HandOver({ label, reason, failure, suggestions, shelf, retry }: Blocked): VNode {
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
      <dl class="facts">
        {shelf && (
          <div>
            <dt>Its work</dt>
            <dd>
              <Command text={`git show ${shelf}`} />
            </dd>
          </div>
        )}
        <div>
          <dt>Try again</dt>
          <dd>
            <Step text={retry} />
          </dd>
        </div>
      </dl>
    </li>
  );
}
