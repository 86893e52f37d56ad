import type { ComponentChildren, VNode } from "preact";
import type { ProofNote } from "../../core/describe.ts";
import { oneLine, some } from "../../core/text.ts";
import type { Blocked, Group, PendingNeed, Report } from "../report/model.ts";
import { NEEDS } from "../report/words.ts";
import { Command, Facts, Mark, More, Prose } from "./common.tsx";
import { anchorOf, splitAdvice } from "./format.ts";
import { useSlots } from "./slots.ts";

const MOST_SHOWN = 20;

/** Lists all that needs a person, with the most pressing first. Work is judged beside its diff, so those items link there. */
export function NeedsYou({ report: { todo, groups } }: { report: Report }): VNode | null {
  const { needs, blocked, unproven, attention, changedTests, said } = todo;
  const groupOf = (task: string | null): Group | undefined =>
    groups.find(({ key }) => key === (task === null ? "prompt" : `task ${task}`));
  const held = groups.find((group) => group.held !== null);
  const kinds = [
    needs.map((need) => <Need key={need.key} need={need} group={need.kind === "approval" ? held : undefined} />),
    blocked.map((task) => <HandOver key={task.task} blocked={task} group={groupOf(task.task)} />),
    unproven.map((note) => <Unproven key={note.task} note={note} group={groupOf(note.task)} />),
    (changedTests.length > 0 ? [some(changedTests, MOST_SHOWN)] : []).map((files) => (
      <Item key={files} glyph="!" tone="warn" title="Tests were changed or removed" link={["#all", "See the diff"]}>
        <code>{files}</code>
      </Item>
    )),
    attention.toReversed().map(({ task, iteration, text }) => (
      <Item key={`${iteration} ${text}`} glyph="i" tone="busy" title="The agent notes" {...aboutGroup(groupOf(task))}>
        <blockquote>{text}</blockquote>
      </Item>
    )),
    (said ? [said] : []).map((text) => (
      <Item key={text} glyph="!" tone="bad" title="The agent said">
        <blockquote>{text}</blockquote>
      </Item>
    )),
  ];
  if (kinds.flat().length === 0) return null;
  return (
    <section id="needs" aria-labelledby="needs-title">
      <h2 id="needs-title">Needs you</h2>
      <ul class="card list">
        {kinds.map((items) => [items.slice(0, MOST_SHOWN), <More key="more" shown={MOST_SHOWN} of={items.length} />])}
      </ul>
    </section>
  );
}

export function WhatNow({ steps, children }: { steps: string[]; children: ComponentChildren }): VNode {
  return (
    <section id="now" class="card now" aria-labelledby="now-title">
      <h2 id="now-title">What do I do now?</h2>
      {steps.length > 0 && (
        <p class="steps">
          {steps.map((step, at) => (
            <Step key={step} text={at === 0 ? step : `then ${step}`} />
          ))}
        </p>
      )}
      {children}
    </section>
  );
}

interface ItemProps {
  glyph: string;
  tone: "warn" | "bad" | "busy";
  title: string;
  about?: string | undefined;
  link?: [href: string, text: string];
  children: ComponentChildren;
}

function Item({ glyph, tone, title, about, link, children }: ItemProps): VNode {
  return (
    <li class={`need ${tone}`}>
      <Mark glyph={glyph} tone={tone} />
      <div>
        <h3>
          {title} <span class="soft">{about}</span>
        </h3>
        {children}
      </div>
      {link && (
        <a class="button" href={link[0]} aria-label={about && `${link[1]} ${about}`}>
          {link[1]}
        </a>
      )}
    </li>
  );
}

function aboutGroup(group: Group | undefined): Pick<ItemProps, "about" | "link"> {
  return group ? { about: group.label, link: [`#${anchorOf(group.key)}`, "Review"] } : {};
}

function Step({ text }: { text: string }): VNode {
  const parts = splitAdvice(text).map((part, at) =>
    at % 2 === 1 ? <Command key={at} text={part} /> : part.replace(/^,/, ""),
  );
  return <span>{parts}</span>;
}

function Need({ need, group }: { need: PendingNeed; group: Group | undefined }): VNode {
  const { Reply } = useSlots();
  return (
    <Item glyph="?" tone="warn" title={NEEDS[need.kind]} about={need.task?.label} {...aboutGroup(group)}>
      {need.question && <blockquote>{need.question}</blockquote>}
      {Reply ? <Reply need={need} /> : <Step text={need.command} />}
    </Item>
  );
}

function Unproven({ note: { remarks, command }, group }: { note: ProofNote; group: Group | undefined }): VNode {
  const { Review } = useSlots();
  return (
    <Item glyph="!" tone="warn" title="Unproven" {...aboutGroup(group)}>
      <p class="clauses">
        <Prose text={remarks.map((remark) => oneLine(remark, 600)).join("; ")} />
      </p>
      {!Review && <Facts facts={[["If it is done", <Command key={command} text={command} />]]} />}
    </Item>
  );
}

function HandOver({ blocked, group }: { blocked: Blocked; group: Group | undefined }): VNode {
  const { Review } = useSlots();
  const { reason, lastFailure: failure, suggestions, shelf, retry } = blocked;
  const work = shelf && <Command text={`git show ${shelf}`} />;
  return (
    <Item glyph="!" tone="bad" title="Blocked" {...aboutGroup(group)}>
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
      {!Review && <Facts facts={Object.entries({ "Its work": work, "Try again": <Step text={retry} /> })} />}
    </Item>
  );
}
