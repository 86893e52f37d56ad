import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { Measure } from "../../core/measures.ts";
import { parseTarget, TARGET_WANTED, withoutAddresses } from "../../core/notify-targets.ts";
import { GUARD_MODES, LOOPBACK_HOST, ON_FAIL_MODES } from "../../core/settings.ts";
import { MAX_PROMISE, RESERVED_SIGNALS } from "../../core/signals.ts";
import { DURATION, oneLine, parseDuration } from "../../core/text.ts";
import type { OptionName } from "./options.ts";

const MAX_GOAL_LENGTH = 4000;
const MOST_LANES = 64;
const LANES_WANTED = `a whole number from 1 to ${MOST_LANES}`;
const HOST = /^(?:(?:\*\.[\w-]+\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::[1-9]\d{0,4})?$/i;
const NAME_WANTED = "the name of a variable, without its value";
const HOST_WANTED = "a host such as example.com or *.example.com, or a local one with its port, as in localhost:8080";
const ADDRESS_WANTED = "a host and its port, such as localhost:7233, or none";
const TIME_WANTED = "a time such as 90s, 10m or 1h30m";
const AGENT_WANTED = "an agent, as NAME, NAME:MODEL, cmd:COMMAND or acp:COMMAND";

/** Not blank, and with no NUL, which no command line can hold. */
export const text = (wanted: string): z.ZodString => z.string({ error: wanted }).regex(/^[^\0]*[^\s\0][^\0]*$/, wanted);
const choice = <const T extends readonly [string, ...string[]]>(values: T): z.ZodType<T[number]> =>
  z.enum(values, { error: `one of ${values.join(", ")}` });
const list = (wanted: string, item = text(wanted)): z.ZodType<string[]> =>
  z.preprocess((value) => [value].flat(), z.array(item));
/** A flag's value is text, and a file's may be a number. */
const typed = (pattern: RegExp, wanted: string): z.ZodType<string> =>
  z.preprocess(
    (value) => (typeof value === "number" ? String(value) : value),
    z.string({ error: wanted }).trim().regex(pattern, wanted),
  );

const whole = typed(/^\d{1,15}$/, "a whole number, or 0 for no limit").transform(Number);
const agent = text(AGENT_WANTED).refine((value) => !/^(?::|(?:cmd|acp):?\s*$)/.test(value), AGENT_WANTED);
const globs = list("a path or a glob, such as tests/**");
const toggle = z.boolean({ error: "true or false" });
const time = typed(DURATION, TIME_WANTED).transform(parseDuration);
const commandOrNone = text("a shell command, or none");
const targets = list(TARGET_WANTED)
  .transform((texts) => [...new Set(texts.map((each) => each.trim()))].filter((each) => each !== "none"))
  .refine((texts) => texts.every(parseTarget), TARGET_WANTED)
  .transform((texts) => texts.flatMap((each) => parseTarget(each) ?? []));

export const shape = {
  "prompt-file": text("the name of a file"),
  tasks: text("the name of a file, or github, linear or none"),
  goal: text("a condition in plain words").max(MAX_GOAL_LENGTH, `at most ${MAX_GOAL_LENGTH} characters`),
  "completion-promise": text("some text").refine(
    (promise) => !RESERVED_SIGNALS.includes(promise.trim()) && !/[<`]/.test(promise) && promise.length <= MAX_PROMISE,
    `up to ${MAX_PROMISE} characters with no tag or backtick, and neither ${RESERVED_SIGNALS.join(" nor ")}`,
  ),
  pick: choice(["runner", "agent"]),
  label: list("the name of a label"),
  repo: text("a repository, as OWNER/NAME").regex(/^[\w-]+\/(?!\.\.?$)[\w.-]+$/, "a repository, as OWNER/NAME"),
  milestone: typed(/^[^\0]+$/, "the title or number of a milestone"),
  assignee: text("a GitHub login"),
  "from-anyone": toggle,
  team: text("the key or name of a team"),
  project: text("the name of a project"),
  agent,
  model: text("the name of a model"),
  "agent-cmd": text("a shell command"),
  permissions: choice(["standard", "full"]),
  allow: list("a command, or a rule such as Bash(docker:*)"),
  "pass-env": list(NAME_WANTED, z.string({ error: NAME_WANTED }).regex(/^[\w.-]+$/, NAME_WANTED)),
  fallback: agent,
  escalate: agent,
  "escalate-after": typed(/^[1-9]\d{0,5}$/, "a whole number from 1").transform(Number),
  sandbox: toggle,
  "no-sandbox": toggle,
  "allow-host": list(HOST_WANTED).refine((hosts) => hosts.every(isHost), HOST_WANTED),
  "allow-write": list("the path of a file or a folder"),
  check: list("a shell command"),
  "no-checks": toggle,
  "hidden-check": list("a shell command"),
  "test-report": globs,
  "on-fail": choice(ON_FAIL_MODES),
  "max-attempts": whole,
  protect: globs,
  "test-guard": choice(GUARD_MODES),
  "tests-may-change": globs,
  "allow-secret": globs,
  review: agent,
  judge: agent,
  push: toggle,
  pr: toggle,
  approve: choice(["first", "each", "none"]),
  "wait-for-human": toggle,
  notify: targets,
  "before-iteration": commandOrNone,
  "after-iteration": commandOrNone,
  "after-run": commandOrNone,
  "hook-timeout": time,
  worktree: toggle,
  parallel: typed(/^[1-9]\d*$/, LANES_WANTED)
    .transform(Number)
    .refine((lanes) => lanes <= MOST_LANES, LANES_WANTED),
  setup: commandOrNone,
  copy: globs,
  temporal: text(ADDRESS_WANTED).regex(/^(?:[\w.-]+|\[[\da-fA-F:]+\])(?::[1-9]\d{0,4})?$/, ADDRESS_WANTED),
  namespace: text("the name of a namespace"),
  "task-queue": text("the name of a task queue"),
  heartbeat: time.refine((ms) => ms >= 2000 && ms <= 3_600_000, "a time from 2s to 1h"),
  "local-logs": toggle,
  "no-local-logs": toggle,
  "max-iterations": whole,
  "max-cost": typed(/^\$?(?:\d{1,9}(?:\.\d+)?|\.\d+)$/, "dollars, such as 20 or 2.50").transform((amount) =>
    Number(amount.replace("$", "")),
  ),
  "max-tokens": whole,
  "max-time": time,
  timeout: time,
  "idle-timeout": time,
  "check-timeout": time,
  delay: time,
  every: typed(new RegExp(`^auto$|${DURATION.source}`), `${TIME_WANTED}, or auto`).transform((value) =>
    value === "auto" ? value : parseDuration(value),
  ),
  "no-wait": toggle,
} satisfies Record<OptionName, z.ZodType>;

const schema = z.object(shape).partial();

/** Only a file can hold measures. */
export type Choices = z.infer<typeof schema> & { measure?: Measure[] };

/** `nameOf` says how a message calls a setting: as a flag, or as a key in a file. */
export function parseChoices(values: Record<string, unknown>, nameOf: (key: string) => string): Choices {
  const { data, error } = schema.safeParse(values);
  if (!data) {
    const key = String(error.issues[0]?.path[0]);
    const given =
      key === "notify" || key === "pass-env"
        ? "what was given, which is not shown as it may be a secret"
        : oneLine(withoutAddresses(JSON.stringify(values[key])), 60);
    throw new UsageError(`${nameOf(key)} cannot be ${given}.`, `Give ${error.issues[0]?.message}.`);
  }
  const clash = (["agent", "model"] as const).find((key) => data[key] && data["agent-cmd"]);
  if (clash) throw conflict(nameOf(clash), nameOf("agent-cmd"));
  if (data.check?.length && data["no-checks"]) throw conflict(nameOf("check"), nameOf("no-checks"));
  return data;
}

function isHost(host: string): boolean {
  const local = LOOPBACK_HOST.exec(host);
  return HOST.test(host) && (!local || local[1] !== undefined);
}

function conflict(one: string, other: string): UsageError {
  return new UsageError(`${one} and ${other} cannot go together.`, "Leave one of them out.");
}
