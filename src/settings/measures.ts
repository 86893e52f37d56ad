import * as z from "zod";
import type { Measure } from "../core/measures.ts";

/** The `[[measure]]` tables of the settings file. */
export function parseMeasures(tables: unknown): Measure[] {
  return z.array(z.object({ name: z.string(), command: z.string() })).parse(tables);
}
