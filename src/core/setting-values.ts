import { type ChosenTarget, parseTarget, TARGET_WANTED } from "./notify-targets.ts";
import {
  choice,
  command,
  list,
  NOT_BLANK,
  numeric,
  orNone,
  refine,
  TIME_WANTED,
  type Time,
  text,
} from "./setting-kinds.ts";
import { type AgentChoice, EFFORTS, LOOPBACK_HOST, type NotifyTarget } from "./settings.ts";
import { MAX_PROMISE, RESERVED_SIGNALS } from "./signals.ts";
import { DURATION, parseDuration } from "./text.ts";

const MAX_GOAL_LENGTH = 4000;
const MAX_LANES = 64;
const LANES_WANTED = `a whole number from 1 to ${MAX_LANES}`;
const AGENT_WANTED = "an agent, as NAME, NAME:MODEL, cmd:COMMAND or acp:COMMAND";
const HOST = /^(?:(?:\*\.[\w-]+\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::[1-9]\d{0,4})?$/i;
const HOST_WANTED = "a host such as example.com or *.example.com, or a local one with its port, as in localhost:8080";

export const goal = refine(
  {
    ...text("TEXT", "a condition in plain words"),
    schema: { type: "string", maxLength: MAX_GOAL_LENGTH, pattern: NOT_BLANK.source },
  },
  (condition) => condition.length <= MAX_GOAL_LENGTH,
  `at most ${MAX_GOAL_LENGTH} characters`,
);

export const promise = refine(
  text("TEXT", "some text"),
  (words) => !RESERVED_SIGNALS.includes(words.trim()) && !/[<`]/.test(words) && words.length <= MAX_PROMISE,
  `up to ${MAX_PROMISE} characters with no tag or backtick, and neither ${RESERVED_SIGNALS.join(" nor ")}`,
);

export const agent = {
  ...refine(text("AGENT", AGENT_WANTED), (name) => !/^(?:[:@]|(?:cmd|acp)(?:@|:?\s*$))/.test(name), AGENT_WANTED),
  store: (name: string): AgentChoice | null => (name === "none" ? null : parseAgent(name)),
};

export const effort = choice([...EFFORTS, "default"], "LEVEL");
export const agentArguments = list(text("ARG", "one argument, as text", /^[^\0]*$/));

/** A later list of commands replaces an earlier one. */
export const commands = { ...list(command), store: (chosen: string[]): string[] => [...new Set(chosen)] };
export const commandOrNone = orNone(text("CMD", "a shell command, or none"));
export const variables = list(text("NAME", "the name of a variable, without its value", /^[\w.-]+$/));
export const hosts = list(refine(text("HOST", HOST_WANTED), isHost, HOST_WANTED));
export const positive = numeric(text("N", "a whole number from 1", /^[1-9]\d{0,5}$/), Number);
export const percent = {
  ...numeric(
    text("PERCENT", "a whole percentage up to 100, or 0 for no limit", /^(?:100|\d\d?)%?$/),
    Number.parseFloat,
  ),
  unset: 0,
};
export const lanes = refine(
  numeric(text("N", LANES_WANTED, /^[1-9]\d*$/), Number),
  (n) => n <= MAX_LANES,
  LANES_WANTED,
);

export const address = text(
  "ADDRESS",
  "a host and its port, such as localhost:7233, or none",
  /^(?:[\w.-]+|\[[\da-fA-F:]+\])(?::[1-9]\d{0,4})?$/,
);

export const dollars = numeric(
  text("USD", "dollars, such as 20 or 2.50", /^\$?(?:\d{1,9}(?:\.\d+)?|\.\d+)$/),
  (amount) => Number(amount.replace("$", "")),
);

export const timeOrAuto = numeric<Time, number | "auto">(
  text("T|auto", `${TIME_WANTED}, or auto`, new RegExp(`^auto$|${DURATION.source}`)),
  (every) => (every === "auto" ? every : parseDuration(every)),
);

const targetTexts = list(
  refine(text("TARGET", TARGET_WANTED), (each) => each.trim() === "none" || !!parseTarget(each.trim()), TARGET_WANTED),
);

/** A later list of targets replaces an earlier one. `Settings` holds no target's address or command. */
export const targets = {
  ...targetTexts,
  parse: (given: string | readonly string[]): ChosenTarget[] =>
    [...new Set(targetTexts.parse(given).map((each) => each.trim()))].flatMap((each) => parseTarget(each) ?? []),
  store: (chosen: ChosenTarget[]): NotifyTarget[] => chosen.map(({ target }) => target),
  unset: [] as NotifyTarget[],
};

/** Only a known level after the last `@` is an effort, since a model's name or a command may hold an `@` too. */
export function parseAgent(text: string): AgentChoice {
  const effort = /^(?:cmd|acp):/.test(text) ? undefined : EFFORTS.find((level) => text.endsWith(`@${level}`));
  const plain = effort ? text.slice(0, text.lastIndexOf("@")) : text;
  const [, name = "", rest] = /^([^:]*)(?::(.*))?$/s.exec(plain) ?? [];
  const isCommand = name === "cmd" || name === "acp";
  return { name, model: (!isCommand && rest) || null, command: (isCommand && rest) || null, ...(effort && { effort }) };
}

function isHost(host: string): boolean {
  const local = LOOPBACK_HOST.exec(host);
  return HOST.test(host) && (!local || local[1] !== undefined);
}
