// An agent's own settings are only ever read. What Ralph adds to them goes in flags, variables or a file of its own.

import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parse as parseJsonc } from "jsonc-parser/lib/esm/main.js";
import type * as z from "zod";
import { ignoringErrors } from "../system/ignore-errors.ts";
import type { Call } from "./agent.ts";
import { fields } from "./json-lines.ts";

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

export function expandHome(path: string, env: NodeJS.ProcessEnv): string {
  return path.replace(/^~(?=\/|$)/, () => homeOf(env));
}

export function xdgFolder(kind: "CONFIG" | "DATA", env: NodeJS.ProcessEnv): string {
  const usual = { CONFIG: ".config", DATA: ".local/share" }[kind];
  return env[`XDG_${kind}_HOME`] || resolve(homeOf(env), usual);
}

export function hostOf(url = ""): string | undefined {
  return URL.parse(url)?.host || undefined;
}

/** Reads the JSON in an environment variable. Anything but an object reads as an empty one. */
export function objectIn(json = ""): Record<string, unknown> {
  return fields.parse(parseJsonc(json));
}

/** Returns null for a missing or broken file, and leaves it to the agent to report that. */
export function readSettings<Shape>(
  path: string,
  schema: z.ZodType<Shape>,
  parse: (text: string) => unknown = parseJsonc,
): Shape | null {
  return ignoringErrors(() => schema.parse(parse(new TextDecoder().decode(readFileSync(path))))) ?? null;
}

/** Writes a settings file for as long as `use` runs. It is outside the project, and readable in a sandbox. */
export async function withSettingsFile<Result>(
  { readable }: Call,
  file: { extension: string; content: string },
  use: (path: string) => Promise<Result>,
): Promise<Result> {
  const path = join(readable, `settings-${randomUUID()}.${file.extension}`);
  writeFileSync(path, file.content, { mode: 0o600 });
  return use(path).finally(() => rmSync(path, { force: true }));
}
