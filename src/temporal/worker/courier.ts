import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MachineError } from "../../core/errors.ts";
import type { Fact, Snapshot } from "../../core/events.ts";
import { TRUNK } from "../../core/schedule.ts";
import { required, type State } from "../../core/state.ts";
import { duration } from "../../core/text.ts";
import type { Git } from "../../workspace/git.ts";
import { refs } from "../../workspace/refs.ts";
import { RALPH_IDENTITY } from "../../workspace/repository.ts";
import { type NewLogs, packLogs } from "../logs.ts";
import { ForbiddenPush, Remote } from "../remote.ts";

const PATIENCE = { firstMs: 2000, laterMs: 10 * 60_000, longestPauseMs: 15_000 };

/** The remotes that this process has pushed to. With any other, a failure is more likely a mistake than an outage. */
const proven = new Set<string>();

interface Trip {
  state: State;
  visit: string;
  /** The run's folder, and one for scratch files. */
  folder: string;
  own: string;
  gone: AbortSignal;
  /** Tells the run of a failure, while it is being waited out. */
  warn(text: string): void;
}

/** Carries one visit's objects, refs and logs to the remote, and the others' from it. */
export class Courier {
  readonly remote: Remote;
  readonly #git: Git;
  readonly #trip: Trip;
  readonly #runId: string;
  /** The run's refs that the remote is known to have, each with its commit. */
  #shared = new Set<string>();
  /** The objects that are on the remote, or on their way. */
  readonly #packed = new Set<string>();
  readonly #chains = new Map<string, string>();

  constructor(git: Git, trip: Trip) {
    this.#git = git;
    this.#trip = trip;
    this.#runId = trip.state.runId;
    this.remote = new Remote(git, "origin", { folder: trip.own, stop: trip.gone });
  }

  async fetch({ logs = false, project = false } = {}): Promise<void> {
    await this.persist(() => this.remote.fetchRun(this.#runId, { logs, project }));
    this.#shared = new Set(await this.#namedRefs());
  }

  /** Shows that this worker may push, before it spends anything. */
  async prove(commit: string): Promise<void> {
    const url = this.#url;
    if (proven.has(url)) return;
    await this.persist(() => this.remote.push([`${commit}:${refs.objects(this.#runId, this.#trip.visit)}`]));
    this.#chains.set(refs.objects(this.#runId, this.#trip.visit), commit);
    proven.add(url);
  }

  /** Pushes all that these facts name, the refs that were made with them, and the new logs. */
  async deliver(facts: Fact[], logs: NewLogs | null): Promise<void> {
    const [objects, logged, named] = await Promise.all([
      this.#packObjects(facts),
      logs && this.#packLogs(logs),
      this.#namedRefs(),
    ]);
    const fresh = named.filter((refspec) => !this.#shared.has(refspec));
    const refspecs = [objects, logged, ...fresh].flatMap((refspec) => (refspec ? `+${refspec}` : []));
    if (refspecs.length > 0) await this.persist(() => this.remote.push(refspecs), { isOnlyCopy: true });
    this.#shared = new Set(named);
  }

  /** Waits out an outage. For work that would otherwise be lost, it also gives a person time to lift a refusal. */
  async persist<T>(attempt: () => Promise<T>, { isOnlyCopy = false } = {}): Promise<T> {
    const { gone, warn } = this.#trip;
    const isProven = proven.has(this.#url);
    const giveUpAt = Date.now() + (isProven ? PATIENCE.laterMs : PATIENCE.firstMs);
    for (let failures = 1; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof MachineError) || gone.aborted || Date.now() > giveUpAt) throw error;
        if (error instanceof ForbiddenPush && !isOnlyCopy) throw error;
        if (isProven && failures === 2) warn(`${error.message} It is tried again for ${duration(PATIENCE.laterMs)}.`);
        await sleep(Math.min(250 * 2 ** failures, PATIENCE.longestPauseMs), null, { signal: gone });
      }
    }
  }

  get #url(): string {
    return required(this.#trip.state.input.temporal, "cluster").remote.url;
  }

  async #namedRefs(): Promise<string[]> {
    const listed = await this.#git.run(["for-each-ref", "--format=%(objectname):%(refname)", refs.all(this.#runId)]);
    const isChain = (line: string): boolean =>
      [refs.objects, refs.logs].some((ref) => line.includes(ref(this.#runId, "")));
    return listed.split("\n").filter((line) => line && !isChain(line));
  }

  /** One commit that holds the snapshots: their trees as its folders, and their commits as its parents. */
  async #packObjects(facts: Fact[]): Promise<string | null> {
    const snapshots = snapshotsIn(facts);
    const unsent = (ids: (string | null)[]): string[] =>
      ids.filter((id): id is string => id !== null && !this.#packed.has(id) && Boolean(this.#packed.add(id)));
    const trees = unsent(snapshots.flatMap(({ tree, index }) => [tree, index]));
    const commits = unsent(snapshots.map(({ head }) => head));
    if (trees.length + commits.length === 0) return null;
    const tree = await this.#git.run(["mktree"], { input: trees.map((id) => `040000 tree ${id}\t${id}\n`).join("") });
    return this.#extend(refs.objects(this.#runId, this.#trip.visit), tree, commits);
  }

  async #packLogs(which: NewLogs): Promise<string | null> {
    const { folder, own, visit } = this.#trip;
    const logs = await packLogs(this.#git, folder, which);
    if (logs.length === 0) return null;
    const [ref, index] = [refs.logs(this.#runId, visit), join(own, "logs-index")];
    if (!this.#chains.has(ref)) await this.#git.run(["read-tree", "--empty"], { index });
    await this.#git.setEntries(logs, index);
    return this.#extend(ref, await this.#git.run(["write-tree"], { index }), []);
  }

  /** Resolves to the refspec that pushes it. */
  async #extend(ref: string, tree: string, commits: string[]): Promise<string> {
    const parents = new Set([this.#chains.get(ref) ?? [], commits].flat());
    const args = ["commit-tree", "--no-gpg-sign", ...[...parents].flatMap((id) => ["-p", id]), tree];
    const commit = await this.#git.run(args, { input: "Ralph's records", env: RALPH_IDENTITY });
    this.#chains.set(ref, commit);
    return `${commit}:${ref}`;
  }
}

/** Where an order in this lane may write logs. */
export function logFolders(lane: number, states: State[], facts: Fact[]): string[] {
  const steps = states.flatMap(({ current, merge }) => [current, lane === TRUNK ? merge : null]);
  const named = [...steps, ...facts].flatMap((each) => (each && "folder" in each ? each.folder : []));
  return [...named, lane === TRUNK ? "surveys" : `lanes/${lane}`, "hooks"];
}

function snapshotsIn(value: unknown): Snapshot[] {
  if (typeof value !== "object" || value === null) return [];
  return "checkPrint" in value ? [value as Snapshot] : Object.values(value).flatMap(snapshotsIn);
}
