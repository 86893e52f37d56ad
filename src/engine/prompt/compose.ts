import { openProblem } from "../../core/pull-requests.ts";
import { fitBytes } from "../../system/fit-bytes.ts";
import { feedbackSection } from "./feedback.ts";
import {
  checksSection,
  jobSection,
  limitsSection,
  notesSection,
  opening,
  signalsSection,
  tagsSection,
  timerSection,
} from "./instructions.ts";
import { attemptsSection, lessonsSection, recentSection } from "./memory.ts";
import { messageRuleSection } from "./message-rule.ts";
import { objectiveSection } from "./objective.ts";
import { planSection } from "./plan-words.ts";
import { type Brief, type PromptSection, USERS_WORDS } from "./section.ts";

/** What Ralph adds to a prompt stays under 8 KB, since a model follows a short prompt better than a long one. */
const MOST_BYTES = 7900;
/** If the fixed sections alone take more than this, they are shortened like the others. */
const MOST_FIXED_BYTES = 6500;
const GAP = "\n\n";

/** The sections are in the order of the prompt. Programs read what follows "## Your task", so other tasks come before. */
const SECTIONS: PromptSection[] = [
  { id: "opening", maxBytes: 1000, isFixed: true, render: opening },
  { id: "limits", maxBytes: 250, isFixed: true, render: limitsSection },
  {
    id: "goal",
    maxBytes: USERS_WORDS,
    render: ({ state: { input } }) => input.goal && `## The goal${GAP}${input.goal}`,
  },
  { id: "lessons", maxBytes: 2500, render: lessonsSection },
  { id: "recent", maxBytes: 500, render: recentSection },
  { id: "plan", maxBytes: 3000, render: planSection },
  { id: "job", maxBytes: 1000, isFixed: true, render: jobSection },
  { id: "objective", maxBytes: 4000, render: objectiveSection },
  { id: "task", maxBytes: USERS_WORDS, render: ({ task, state }) => task?.text ?? openProblem(state)?.text },
  { id: "whole-task", maxBytes: USERS_WORDS, render: ({ recovery }) => recovery?.whole },
  { id: "notes", maxBytes: USERS_WORDS, render: notesSection },
  { id: "timer", maxBytes: 500, isFixed: true, render: timerSection },
  { id: "checks", maxBytes: 1000, isFixed: true, render: checksSection },
  { id: "recovery", maxBytes: 900, isFixed: true, render: ({ recovery }) => recovery?.advice },
  { id: "attempts", maxBytes: 3000, render: attemptsSection },
  { id: "feedback", maxBytes: 3300, render: ({ feedback }, bytes) => feedbackSection(feedback, bytes) },
  { id: "message-rule", maxBytes: 900, isFixed: true, render: messageRuleSection },
  { id: "tags", maxBytes: 600, isFixed: true, render: tagsSection },
  { id: "signals", maxBytes: 700, isFixed: true, render: signalsSection },
];

/** The user's text comes first, byte for byte. */
export function composePrompt(brief: Brief): string {
  const { prompt, process, signs } = brief.texts;
  const render = (section: PromptSection, bytes: number): string => fitBytes(section.render(brief, bytes) || "", bytes);
  const parts = SECTIONS.map((section) => ({ section, text: render(section, section.maxBytes) }));
  const own = parts.filter(({ section, text }) => text !== "" && section.maxBytes !== USERS_WORDS);
  const sizeOf = ({ text }: Part): number => Buffer.byteLength(text);
  const mayFix = sum(own.filter(({ section }) => section.isFixed).map(sizeOf)) <= MOST_FIXED_BYTES;
  const isFixed = ({ section }: Part): boolean => mayFix && section.isFixed === true;
  const need = (part: Part): number => (isFixed(part) ? 0 : sizeOf(part) / part.section.maxBytes);

  // The sections share the room in proportion to their limits. Those that need least go first, and leave the rest more.
  let room = MOST_BYTES - GAP.length * parts.length;
  const waiting = own.toSorted((one, other) => need(one) - need(other));
  for (const [at, part] of waiting.entries()) {
    const rest = waiting.slice(at);
    const isTight = !isFixed(part) && sum(rest.map(sizeOf)) > room;
    const share = Math.floor((room * part.section.maxBytes) / sum(rest.map(({ section }) => section.maxBytes)));
    if (isTight && sizeOf(part) > share) part.text = render(part.section, share);
    room -= sizeOf(part);
  }
  return `${[prompt, process, signs, ...parts.map(({ text }) => text)].filter(Boolean).join(GAP)}\n`;
}

interface Part {
  section: PromptSection;
  text: string;
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
