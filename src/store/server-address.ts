import { join } from "node:path";
import type { Cluster } from "../core/settings.ts";
import { readRecord } from "../system/git/record.ts";

/** Where `ralph attach` keeps the address that it was given. */
export const addressFile = (folder: string): string => join(folder, "server.json");

/** The journal names the server's address at the run's start, and it may have moved since. */
export function currentCluster(folder: string, atStart: Cluster): Cluster {
  return { ...atStart, ...readRecord<Partial<Cluster>>(addressFile(folder)) };
}
