import type { TaskStatus } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { isSettled } from "./boxes.ts";

const IN_TITLE = /[([（]\s*gate\s*[:：]([^()[\]（）]*)[)\]）]/gi;
const PERSON =
  /^\W*?(?:(?:needs?|requires?|wait for|ask) (?:an? |my )?)?(?:(?:humans?|manual(?:ly)?|person|approval|approve|sign[- ]?off)\b|人工)/i;
const YES = /^\W*(?:yes|y|true|on|1|required|me|user|confirm(?:ation)?)\W*$/i;
const NO = /^[\s\p{P}`]*(?:(?:no|n|false|off|0|null|none|nothing|n\/a|无|無)[\s\p{P}`]*)?$/iu;

/** Returns the gate values in a title such as `Deploy (gate: human)`. */
export function gatesInTitle(title: string): string[] {
  return Array.from(title.matchAll(IN_TITLE), ([, value = ""]) => value.trim());
}

/** A human gate guards a step that is hard to undo, so every clear way to ask for one counts. */
export function isHumanGate(value: string): boolean {
  return PERSON.test(value) || YES.test(value);
}

/** Returns a notice if a task's gate values do not make it wait for a person, though its author may think so. */
export function unclearGateNotice(values: string[]): string | null {
  const unclear = values.some(isHumanGate) ? undefined : values.find((value) => !NO.test(value));
  if (unclear === undefined) return null;
  return `"gate: ${oneLine(unclear, 60)}" does not hold this task back: write "gate: human" to wait for a person`;
}

export function gateNotices(tasks: { status: TaskStatus; line: number; gateNotice: string | null }[]): string[] {
  return tasks.flatMap(({ status, line, gateNotice }) =>
    gateNotice && !isSettled(status) ? `line ${line}: ${gateNotice}` : [],
  );
}
