// Loading Ralph for every tool call is slow. So a hook that finds the run within its limits records the headroom, which
// says how much more can happen before one could be reached. Until then, `plugin/hooks/hook.sh` answers by itself.
import { basename, dirname, relative } from "node:path";
import { loadPricer, type Tokens } from "../../agents/prices.ts";
import { deadline } from "../../core/call-policy.ts";
import { addUsage, costLimit } from "../../core/spend.ts";
import { spentSoFar } from "../../core/state.ts";
import { lockEntries } from "../../store/lock.ts";
import type { StoredRun } from "../../store/runs.ts";
import { journalFile } from "../../system/home.ts";
import type { TranscriptPart } from "./transcript.ts";

/** The plugin is installed apart from the command, and ignores a record that begins with any other line. */
const FORMAT = "headroom 1";
const TOKEN_FIELDS: Record<string, keyof Tokens> = {
  input_tokens: "input",
  cache_read_input_tokens: "cacheRead",
  cache_creation_input_tokens: "cacheWrite",
  output_tokens: "output",
};
/** A request of this size pays a model's highest rates. */
const LONG_REQUEST: Tokens = { input: 1e7, cacheRead: 0, cacheWrite: 0, output: 0 };
/** Some models' prices rise at certain hours, so the plugin counts each token at this many times its present price. */
const PRICE_MARGIN = 4;
const UNLIMITED = 1e15;

/** Returns the headroom of a run that waits for Claude, or an empty text if its lock has moved since it was read. */
export async function headroomFor(run: StoredRun, transcript: string, part: TranscriptPart): Promise<string> {
  const { state, holder } = run;
  const lock = holder && lockEntries(run.project, holder);
  if (!lock) return "";
  const { maxCostUsd, maxTokens } = state.settings;
  // The next request may show that no subscription pays, and then all of the iteration counts against the default cap.
  const spend = { ...addUsage(spentSoFar(state), { ...part.usage, subscription: false }), subscription: false };
  const { cap, used } = costLimit(maxCostUsd, spend);
  const left = (limit: number, amount: number): number => (limit > 0 ? limit - amount : UNLIMITED);
  const folder = dirname(transcript);
  const forShell = [FORMAT, holder.pid, lock.held, lock.next, journalFile(run.folder), folder, basename(transcript)];
  const forAwk = [
    `deadline ${Math.floor(Math.min(deadline(state, Date.now()) / 1000, UNLIMITED))}`,
    `tokens ${left(maxTokens, spend.tokens)}`,
    `dollars ${left(cap, used)}`,
    ...(await highestRates(part.models)).map(([field, dollars]) => `rate ${field} ${dollars * PRICE_MARGIN}`),
    ...part.models.map((model) => `model ${JSON.stringify(model)}`),
    ...Object.entries(part.end).map(([file, offset]) => `offset ${relative(folder, file)} ${offset}`),
  ];
  return `${[...forShell, ...forAwk].join("\n")}\n`;
}

/** Returns the most that any of the models charges for one token, by the token's field in a transcript. */
async function highestRates(models: string[]): Promise<[field: string, dollars: number][]> {
  const price = await loadPricer();
  return Object.entries(TOKEN_FIELDS).map(([field, kind]) => {
    const longer = { ...LONG_REQUEST, [kind]: LONG_REQUEST[kind] + 1e6 };
    const rates = models.map((model) => ((price(model, longer) ?? 0) - (price(model, LONG_REQUEST) ?? 0)) / 1e6);
    return [field, Math.max(0, ...rates)];
  });
}
