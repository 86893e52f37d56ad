import type { ComponentChildren, VNode } from "preact";
import type { Tone } from "../report/model.ts";
import type { Appearance } from "../report/words.ts";
import { grouped, percent } from "./format.ts";
import { type FoldProps, useSlots } from "./slots.ts";

/** A mark only repeats a word that stands near it, so screen readers skip it. */
export function Mark({ glyph, tone }: Omit<Appearance, "word">): VNode {
  return (
    <i class={`mark ${tone}`} aria-hidden="true">
      {glyph}
    </i>
  );
}

export function Badge({ word, glyph, tone }: Appearance): VNode {
  return (
    <span class={`badge ${tone}`}>
      <i aria-hidden="true">{glyph}</i>
      {word}
    </span>
  );
}

/** Shows one of Ralph's sentences, with the commands that it has in backticks as code. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

export function Command({ text }: { text: string }): VNode {
  return <code class="command">{text}</code>;
}

/** Draws `parts` from the left. Each is a fraction of the bar, in the colour of its tone. */
export function Bar({ parts }: { parts: Partial<Record<Tone, number>> }): VNode {
  const entries = Object.entries(parts);
  const start = (at: number): number => entries.slice(0, at).reduce((sum, [, share]) => sum + share, 0);
  return (
    <svg class="bar" aria-hidden="true">
      {entries.map(([tone, share], at) => (
        <rect key={tone} class={tone} x={percent(start(at))} width={percent(share)} height="100%" />
      ))}
    </svg>
  );
}

export function Section({ id, title, children }: { id: string; title: string; children: ComponentChildren }): VNode {
  return (
    <section id={id} aria-labelledby={`${id}-title`}>
      <h2 id={`${id}-title`}>{title}</h2>
      {children}
    </section>
  );
}

/** The id is on the hidden content, because a browser opens a `details` element to follow a link into it. */
export function Fold({ id, summary, children, ...rest }: FoldProps & { summary: ComponentChildren }): VNode {
  const { Details = PlainDetails } = useSlots();
  return (
    <Details id={id} {...rest}>
      <summary>{summary}</summary>
      <div id={id}>{children}</div>
    </Details>
  );
}

function PlainDetails({ id, class: name, ...rest }: FoldProps): VNode {
  return <details class={`fold ${name}`} {...rest} />;
}

export function More({ shown, of }: { shown: number; of: number }): VNode | null {
  return of > shown ? <li class="soft">and {grouped(of - shown)} more</li> : null;
}

export function Facts({ facts }: { facts: [label: string, value: ComponentChildren][] }): VNode {
  const shown = facts.filter(([, value]) => value);
  return (
    <dl class="facts wrap">
      {shown.map(([label, value]) => (
        <div key={label}>
          <dt class="soft">{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
