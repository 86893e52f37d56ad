import type { Task, TaskStatus } from "../../core/tasks.ts";
import { count, oneLine } from "../../core/text.ts";
import { isSettled } from "./boxes.ts";
import { LIMITS, OverLimit } from "./limits.ts";

/** `depends` and `mentions` hold unparsed lists. A mention is a dependency that is ignored if it names no task. */
export interface Fields extends Pick<Task, "check" | "files" | "model" | "testsMayChange" | "humanGate"> {
  depends: string[];
  mentions: string[];
  gateNotice: string | null;
}

export interface Field {
  name: string;
  value: string;
}

const FIELD =
  /^\s*(?:[-*+]|\d+[.)])\s+(\*{0,2}|_{1,2}|`)(depends|check|files|model|tests|gate)(?: on)?(?:\1\s*[:：]|\s*[:：]\1)/i;
const NOTHING = /^(?:(?:none|nothing|n\/a|无|無|[-–—])(?:\s*\([^()]*\))?\.?)?$/i;
const MENTION = /[(（]depends on:?\s([^()（）]*)[)）]/gi;
const GLOB = /(?:\{[^{}]*\}|[^,，])+/g;
const GATE_IN_TITLE = /[([（]\s*gate\s*[:：]([^()[\]（）]*)[)\]）]/gi;
const PERSON =
  /^\W*?(?:(?:needs?|requires?|wait for|ask) (?:an? |my )?)?(?:(?:humans?|manual(?:ly)?|person|approval|approve|sign[- ]?off)\b|人工)/i;
const YES = /^\W*(?:yes|y|true|on|1|required|me|user|confirm(?:ation)?)\W*$/i;
const NO = /^[\s\p{P}`]*(?:(?:no|n|false|off|0|null|none|nothing|n\/a|无|無)[\s\p{P}`]*)?$/iu;

export function readField(line: string): Field | null {
  const [label, , name] = FIELD.exec(line) ?? [];
  if (!label || !name) return null;
  checkLength(name, line);
  return { name: name.toLowerCase(), value: line.slice(label.length).trim() };
}

export function gatherFields(title: string, fields: Field[]): Fields {
  for (const { name, value } of fields) checkLength(name, value);
  const values = (wanted: string): string[] =>
    fields.flatMap(({ name, value }) => (name === wanted && !NOTHING.test(value) ? value : []));
  const checks = values("check").map(withoutRemark).filter(Boolean);
  const gates = [...values("gate"), ...gatesInTitle(title)];
  return {
    depends: values("depends"),
    mentions: [...values("mentions"), ...Array.from(title.matchAll(MENTION), ([, list = ""]) => list)],
    check: checks.length > 1 ? checks.map((check) => `(${check})`).join(" && ") : (checks[0] ?? null),
    files: values("files").flatMap((value) => value.match(GLOB)?.map(unquote).filter(Boolean) ?? []),
    model: values("model").filter(isModelName).map(unquote)[0] ?? null,
    testsMayChange: values("tests").some((value) => /^\W*may\schange\b/i.test(value)),
    humanGate: gates.some(isHumanGate),
    gateNotice: unclearGateNotice(gates),
  };
}

/** Tells a model's name from a note on the work, such as `Model: User (id, email)`. */
export function isModelName(value: string): boolean {
  return /^\S+$/.test(unquote(value));
}

function checkLength(name: string, text: string): void {
  if (text.length <= LIMITS.fieldLength) return;
  throw new OverLimit(`has a "${name}:" field of more than ${count(LIMITS.fieldLength, "character")}`);
}

export function unquote(text: string): string {
  return withoutRemark(text.trim()).replace(/^["'“‘](.*)["'”’]$/, "$1");
}

/** If a value opens with a code span, returns that span and drops the remark after it. */
function withoutRemark(value: string): string {
  const [opening, ...runs] = value.startsWith("`") ? value.matchAll(/`+/g) : [];
  const closing = runs.find(([run]) => run === opening?.[0]);
  return closing ? value.slice(closing[0].length, closing.index).trim() : value;
}

function gatesInTitle(title: string): string[] {
  return Array.from(title.matchAll(GATE_IN_TITLE), ([, value = ""]) => value.trim());
}

/** A human gate guards a step that is hard to undo, so every clear way to ask for one counts. */
function isHumanGate(value: string): boolean {
  return PERSON.test(value) || YES.test(value);
}

/** Returns a notice if a task's gate values do not make it wait for a person, though its author may think so. */
function unclearGateNotice(values: string[]): string | null {
  const unclear = values.some(isHumanGate) ? undefined : values.find((value) => !NO.test(value));
  if (unclear === undefined) return null;
  return `"gate: ${oneLine(unclear, 60)}" does not hold this task back: write "gate: human" to wait for a person`;
}

export function gateNotices(tasks: { status: TaskStatus; line: number; gateNotice: string | null }[]): string[] {
  return tasks
    .filter(({ status, gateNotice }) => gateNotice && !isSettled(status))
    .map(({ line, gateNotice }) => `line ${line}: ${gateNotice}`);
}
