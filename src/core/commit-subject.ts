// These functions word the subject of a commit for which the agent gave no message, in the style of the repository.
import { type Task, taskLabel } from "./tasks.ts";
import { oneLine, some } from "./text.ts";

/** A summary says what a commit does, in no style yet. */
export interface Summary {
  text: string;
  /** This is the type that Conventional Commits would give it. */
  type: string;
  /** The id of the task goes before the text or after it, as the style has it. */
  id?: string;
}

export interface Style {
  wording: "plain" | "lower-case" | "conventional";
  /** A hook has accepted a subject with this prefix, such as a ticket's number, or with this scope. */
  prefix?: string;
  scope?: string;
  length?: number;
}

/** A rule is what the run has learnt from a git hook that refused a commit's message. */
export interface MessageRule {
  complaint: string;
  /** The hook has since accepted this subject. */
  passed?: string;
}

/** Each changed file has its kind, and whether it was there before and after. */
export interface ChangedFile {
  path: string;
  isTest: boolean;
  from: unknown;
  to: unknown;
}

const SUBJECT_LENGTH = 72;
const COMPLAINT_LENGTH = 400;
/** Hooks that limit a subject's length usually go by git's own advice. */
const SHORT_SUBJECT = 50;
/** Fewer subjects than this say nothing of a habit such as lower case. */
const LEAST_HISTORY = 5;
const CONVENTIONAL = /^(?:feat|fix|chore|docs|test|refactor|build|ci|perf|style|revert)(\([^()]*\))?!?: /;
const TICKET = /[A-Z][A-Z\d]+-\d+/;
const PREFIX = new RegExp(String.raw`^(?:\[[^\]]{1,30}\]:?|${TICKET.source}:?|[\w/.-]{1,30}:) `);
const TYPES_BY_VERB: [string, RegExp][] = [
  ["fix", /^(?:fix|repair|correct|resolve|prevent|stop|bug)\b/i],
  ["refactor", /^(?:refactor|rename|move|extract|simplify|restructure|reorgani[sz]e|clean|tidy)\b/i],
  ["perf", /^(?:speed|optimi[sz]e)\b/i],
  ["build", /^(?:bump|upgrade)\b/i],
];
const TYPES_BY_FILES: [string, (file: ChangedFile) => boolean][] = [
  ["test", ({ isTest }) => isTest],
  ["docs", ({ path }) => /\.(?:mdx?|rst|adoc)$|^docs?\//i.test(path)],
  ["ci", ({ path }) => /^\.(?:github\/workflows|circleci|ci)\/|^\.gitlab-ci\.yml$/.test(path)],
];

export function ruleFrom(complaint: string, passed?: string): MessageRule {
  const [subject] = passed?.split("\n") ?? [];
  return {
    complaint: oneLine(complaint, COMPLAINT_LENGTH),
    ...(subject && { passed: oneLine(subject, SUBJECT_LENGTH) }),
  };
}

export function summaryOfTask(task: Task, files: readonly ChangedFile[], { isDone = true } = {}): Summary {
  const type = typeOf(task.title, files);
  if (!isDone) return { type, text: `Work on ${taskLabel(task)}` };
  return { type, text: task.title, ...(taskLabel(task) !== task.title && { id: task.id }) };
}

/** Names the files, as in `Add a.js and update b.js`, and gives up detail until the text fits in a subject. */
export function summaryOfFiles(files: readonly ChangedFile[]): Summary {
  const groups = Object.entries({
    add: files.filter(({ from }) => !from),
    update: files.filter(({ from, to }) => from && to),
    remove: files.filter(({ to }) => !to),
  }).filter(([, members]) => members.length > 0);
  const wording = (most: number, shorten: (path: string) => string): string => {
    const names = (members: ChangedFile[]): string[] => members.map(({ path }) => shorten(path));
    return groups.map(([verb, members]) => `${verb} ${some(names(members), most)}`).join("; ");
  };
  const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
  const fitting = [wording(3, String), wording(3, baseName)].find(({ length }) => length <= SUBJECT_LENGTH - 10);
  const text = (fitting ?? wording(1, baseName)) || "update the task list";
  const type = files.some(({ from }) => !from) ? "feat" : "chore";
  return { type: typeOf(text, files, type), text: text.replace(/^./, (first) => first.toUpperCase()) };
}

function typeOf(title: string, files: readonly ChangedFile[], otherwise = "feat"): string {
  const byFiles = TYPES_BY_FILES.find(([, holds]) => files.length > 0 && files.every(holds));
  return (byFiles ?? TYPES_BY_VERB.find(([, verb]) => verb.test(title)))?.[0] ?? otherwise;
}

/**
 * Returns the styles to write a subject in. The first is the one to use, and the others are tried only if a hook refuses
 * it. `history` has the repository's subjects, with the newest first.
 */
export function stylesFor(history: readonly string[], rule?: MessageRule, branch?: string | null): [Style, ...Style[]] {
  const share = (pattern: RegExp): number => history.filter((each) => pattern.test(each)).length / history.length;
  const isConventional = CONVENTIONAL.test(history[0] ?? "") || share(CONVENTIONAL) >= 0.5;
  const isLowerCase = history.length >= LEAST_HISTORY && share(/^\p{Ll}+ /u) >= 0.8;
  const usual: Style = { wording: isConventional ? "conventional" : isLowerCase ? "lower-case" : "plain" };
  const first = rule?.passed ? styleOf(rule.passed) : usual;
  const ticket = TICKET.exec(branch ?? "")?.[0];
  return [
    first,
    { wording: "conventional" },
    { wording: "plain" },
    ...(ticket ? [{ ...usual, prefix: `${ticket}: ` }] : []),
    { ...first, length: SHORT_SUBJECT },
  ];
}

function styleOf(subject: string): Style {
  const prefix = CONVENTIONAL.test(subject) ? "" : (PREFIX.exec(subject)?.[0] ?? "");
  const rest = subject.slice(prefix.length);
  const [type, scope = ""] = CONVENTIONAL.exec(rest) ?? [];
  return { wording: type ? "conventional" : /^\p{Ll}/u.test(rest) ? "lower-case" : "plain", prefix, scope };
}

export function subjectOf({ text, type, id }: Summary, style: Style): string {
  const { wording, prefix = "", scope = "", length = SUBJECT_LENGTH } = style;
  // A task that is a ticket has its own number in place of another's.
  const lead = id && TICKET.test(id) && TICKET.test(prefix) ? prefix.replace(TICKET, () => id) : prefix;
  const shownId = id && !lead.includes(id) ? id : null;
  const lowered = text.replace(/^\p{Lu}(?=[\p{Ll} ])/u, (first) => first.toLowerCase());
  if (wording === "conventional" || CONVENTIONAL.test(text)) {
    const typed = CONVENTIONAL.test(text) ? text : `${type}${scope}: ${lowered}`;
    const suffix = shownId ? ` (${oneLine(shownId, 20)})` : "";
    return oneLine(lead + typed.replace(/\.$/, ""), length - suffix.length) + suffix;
  }
  const words = [shownId ?? [], wording === "plain" ? text : lowered].flat().join(" ");
  // Git would take a subject that begins with `#7` for a comment, when the commit is next edited.
  return oneLine(lead + words.replace(/^#/, "Task #"), length);
}
