import { realpathSync, statSync } from "node:fs";
import { closest } from "fastest-levenshtein";
import * as z from "zod";
import { customName } from "../../agents/custom.ts";
import { UsageError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { type Choices, parseChoices } from "../../engine/settings/choices.ts";
import { ALL_OPTIONS } from "../../engine/settings/options.ts";
import type { Agent, TaskSource } from "./interfaces.ts";
import type { ResumeOptions, RunOptions } from "./options.ts";

const camelCase = (flag: string): string => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());

const FLAGS = ALL_OPTIONS.filter(({ group }) => group !== "Temporal");

const isFunction = (value: unknown): boolean => typeof value === "function";
const method = (wanted: string): z.ZodType => z.custom(isFunction, wanted);
const NAME_WANTED = "up to 40 letters, digits, dots, dashes and underscores";
const name = z.string(NAME_WANTED).regex(/^[\w.-]{1,40}$/, NAME_WANTED);
const agent = z.object({ name, call: method("a function") }, "an agent's name, or an Agent");
const source = z.object(
  { name, list: method("a function"), update: method("a function"), comment: method("a function").optional() },
  "a TaskSource",
);
const common = {
  cwd: z.string("the path of a folder").refine(isFolder, "the path of a folder that exists"),
  env: z.custom(isEnvironment, "an object whose values are text"),
  signal: z.instanceof(AbortSignal, { error: "an AbortSignal" }),
  onEvent: method("a function"),
  agent,
  tasks: source,
};

/** Each function accepts these flags as options, and its `own` options besides. */
const ACCEPTED = {
  run: { flags: FLAGS, own: { ...common, prompt: z.string("text") } },
  resume: {
    flags: FLAGS.filter(({ fixed }) => !fixed),
    own: { ...common, runId: z.string("a run's id"), retry: z.boolean("true or false") },
  },
};

export interface ParsedOptions extends Pick<RunOptions, "signal" | "onEvent"> {
  cwd: string;
  /** The environment is a copy, because the run may change it. */
  env: NodeJS.ProcessEnv;
  flags: Choices;
  agent: Agent | undefined;
  source: TaskSource | undefined;
}

export function readOptions(options: RunOptions | ResumeOptions, caller: keyof typeof ACCEPTED): ParsedOptions {
  if (typeof options !== "object" || options === null)
    throw new UsageError(`${caller}() takes an object of options.`, `Call it as in ${caller}({ maxIterations: 10 }).`);
  const { flags, own } = ACCEPTED[caller];
  const flagOf = new Map(flags.map(({ name }) => [camelCase(name), name]));
  const values: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(options)) {
    if (value === undefined) continue;
    const flag = flagOf.get(key);
    const schema = Object.hasOwn(own, key) ? own[key as keyof typeof own] : null;
    if (flag && (!schema || typeof value !== "object")) values[flag] = value;
    else if (schema) check(key, schema, value);
    else throw unknown(key, caller, [...flagOf.keys(), ...Object.keys(own)]);
  }

  const { cwd = process.cwd(), env = process.env, signal, onEvent } = options;
  const agent = typeof options.agent === "object" ? options.agent : undefined;
  const source = typeof options.tasks === "object" ? options.tasks : undefined;
  if (agent) values.agent = customName(agent.name);
  // The caller's source takes the place of any source that the settings file names.
  if (source) values.tasks = "none";
  const choices = parseChoices(values, (flag) => `\`${camelCase(flag)}\``);
  return { cwd: realpathSync(cwd), env: { ...env }, signal, onEvent, flags: choices, agent, source };
}

/** Replaces the flags in an error with the library's options. A whole `ralph` command stays as it is. */
export function withOptionNames({ message, fix }: UsageError): UsageError {
  const reword = (text: string): string =>
    text.replace(/\bralph [^`\n]*|(?<![\w-])--([a-z-]+)/g, (found, flag) =>
      FLAGS.some(({ name }) => name === flag) ? `\`${camelCase(flag)}\`` : found,
    );
  return new UsageError(reword(message), reword(fix));
}

function check(key: string, schema: z.ZodType, value: unknown): void {
  const [issue] = schema.safeParse(value).error?.issues ?? [];
  if (issue) throw new UsageError(`\`${[key, ...issue.path].join(".")}\` is not valid.`, `Give ${issue.message}.`);
}

function unknown(key: string, caller: string, known: string[]): UsageError {
  const cause = `${caller}() has no option \`${oneLine(key, 60)}\`.`;
  if (key.startsWith("temporal")) return new UsageError(cause, "Only the command can run on Temporal.");
  if (ALL_OPTIONS.some(({ name, fixed }) => fixed && camelCase(name) === key) || key === "prompt")
    return new UsageError(cause, "That is fixed when a run starts. Leave it out, or start a new run.");
  return new UsageError(cause, `The nearest is \`${closest(key.slice(0, 100), known)}\`.`);
}

function isEnvironment(env: unknown): boolean {
  const isText = (value: unknown): boolean => value === undefined || typeof value === "string";
  return typeof env === "object" && env !== null && !Array.isArray(env) && Object.values(env).every(isText);
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}
