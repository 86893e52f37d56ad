import type { ComponentChildren, VNode } from "preact";
import { grouped, percent } from "./format.ts";
import type { Look } from "./words.ts";

/** It only repeats a word that stands near it. */
export function Mark({ glyph, tone }: Omit<Look, "word">): VNode {
  return (
    <i class={`mark ${tone}`} aria-hidden="true">
      {glyph}
    </i>
  );
}

export function Badge({ word, glyph, tone }: Look): VNode {
  return (
    <span class={`badge ${tone}`}>
      <i aria-hidden="true">{glyph}</i>
      {word}
    </span>
  );
}

/** Ralph's sentences put commands in backticks. */
export function Prose({ text }: { text: string }): VNode {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

/** One click selects it all. */
export function Command({ text }: { text: string }): VNode {
  return <code class="command">{text}</code>;
}

/** `parts` are shares of 1, from the left. */
export function Bar({ parts }: { parts: { share: number; tone: string }[] }): VNode {
  const start = (at: number): number => parts.slice(0, at).reduce((sum, { share }) => sum + share, 0);
  return (
    <svg class="bar" aria-hidden="true">
      {parts.map(({ share, tone }, at) => (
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

export function More({ shown, of }: { shown: number; of: number }): VNode | null {
  return of > shown ? <li class="soft">and {grouped(of - shown)} more</li> : null;
}
