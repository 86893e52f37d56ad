import * as z from "zod";
import { ignoringErrors } from "../system/ignore-errors.ts";
import { Tail } from "../system/process/lines.ts";
import type { Program, RunningProgram } from "../system/process/program.ts";
import type { Call } from "./agent.ts";

// A field of an agent's event that is missing or has the wrong type reads as empty.
export const count = z.number().nonnegative().catch(0);
export const text = z.string().catch("");
export const flag = z.boolean().catch(false);
export const fields = z.record(z.string(), z.unknown()).catch({});
export const optional = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

/** An event can hold a whole file or an image. */
const MAX_EVENT_LENGTH = 8 * 1024 * 1024;

export interface Cli extends Omit<Program, "onLine"> {
  onStdout(line: string): void;
  onStderr?(line: string): void;
}

/** Starts a program that prints an event on each line. Its stderr is shown, and the end of that is kept. */
export function startCli(
  call: Call,
  { onStdout, onStderr, ...program }: Cli,
): { running: RunningProgram; stderr: Tail } {
  const stderr = new Tail(1000);
  const running = call.start({
    ...program,
    maxLineLength: MAX_EVENT_LENGTH,
    onLine(line, source) {
      if (source === "stdout") onStdout(line);
      else {
        stderr.add(line);
        call.onActivity({ kind: "stderr", text: line });
        onStderr?.(line);
      }
    },
  });
  return { running, stderr };
}

export function parseLine<Event>(schema: z.ZodType<Event>, line: string): Event | null {
  return line.startsWith("{") ? (ignoringErrors(() => schema.safeParse(JSON.parse(line)).data) ?? null) : null;
}
