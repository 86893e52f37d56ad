import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MachineError } from "../../../core/errors.ts";
import type { Fact, Snapshot } from "../../../core/events.ts";
import { INTEGRATION } from "../../../core/lanes.ts";
import { acceptedSnapshots, keepsWorkLocal } from "../../../core/local-work.ts";
import type { State } from "../../../core/state.ts";
import { duration } from "../../../core/text.ts";
import { refs } from "../../../system/git/refs.ts";
import { RALPH_IDENTITY, refuseOldGit } from "../../../system/git/repository.ts";
import { type NewLogs, packLogs } from "../logs.ts";
import { createLocalStore, ForbiddenPush, localStore, Remote } from "../remote.ts";
import type { Clone } from "./clone.ts";

const RETRY = { firstMs: 2000, laterMs: 10 * 60_000, longestPauseMs: 15_000 };

/** This process has pushed to these remotes. With any other, a failure is more likely a mistake than an outage. */
const verifiedRemotes = new Set<string>();

interface TransferOptions {
  state: State;
  leaseId: string;
  /** This signal aborts when the lease has ended. */
  released: AbortSignal;
  /** Tells the run of a failure while the transfer is being retried. */
  warn(text: string): void;
}

/**
 * Pushes one lease's objects, refs and logs to where other workers find them, and fetches theirs. By default the
 * project's remote gets only accepted work, and this machine's local store gets everything.
 */
export class GitTransfer {
  readonly remote: Remote;
  readonly #store: { path: string; remote: Remote } | null;
  readonly #clone: Clone;
  readonly #options: TransferOptions;
  readonly #runId: string;
  /** These refspecs, each a commit and one of the run's refs, have been delivered. */
  #delivered = new Set<string>();
  /** Maps each of this lease's refs to the objects that it holds. */
  readonly #packed = new Map<string, Set<string>>();
  readonly #chains = new Map<string, string>();

  constructor(clone: Clone, options: TransferOptions) {
    const { git, own, url } = clone;
    this.#clone = clone;
    this.#options = options;
    this.#runId = options.state.runId;
    const remoteAt = (name: string): Remote => new Remote(git, name, { folder: own, stop: options.released });
    const path = localStore(url, git.env);
    this.remote = remoteAt("origin");
    this.#store = keepsWorkLocal(options.state) ? { path, remote: remoteAt(path) } : null;
  }

  async fetch({ logs = false, project = false } = {}): Promise<void> {
    if (this.#options.state.input.parallel) await refuseOldGit(this.#clone.git, "--parallel");
    await this.retry(() => this.remote.fetchRun(this.#runId, { logs, project }));
    if (this.#store) await createLocalStore(this.#clone.git, this.#store.path);
    await this.#store?.remote.fetchRun(this.#runId, { logs });
    this.#delivered = new Set(await this.#namedRefs());
  }

  /** Checks that this worker may push before it spends anything, by pushing the commit that the run started from. */
  async verifyPushAccess(): Promise<void> {
    if (verifiedRemotes.has(this.#clone.url)) return;
    const start = refs.objects(this.#runId, "start");
    const ref = refs.objects(this.#runId, `proof-${this.#options.leaseId}`);
    await this.retry(() => this.remote.push([`${start}:${ref}`]));
    verifiedRemotes.add(this.#clone.url);
  }

  /** Pushes all that these facts name, the refs that were made with them, and the new logs. `state` has the facts in it. */
  async deliver(facts: Fact[], state: State, logs: NewLogs): Promise<void> {
    const [objects, logged, named] = await Promise.all([
      this.#packObjects(snapshotsIn(facts), this.#options.leaseId),
      this.#packLogs(logs),
      this.#namedRefs(),
    ]);
    const fresh = named.filter((refspec) => !this.#delivered.has(refspec));
    const everything = forced([objects, logged, ...fresh]);
    if (everything.length > 0) await this.#store?.remote.push(everything);
    const tip = fresh.filter((refspec) => refspec.endsWith(`:${refs.tip(this.#runId)}`));
    const refspecs = this.#store ? forced([await this.#packAccepted(facts, state), ...tip]) : everything;
    if (refspecs.length > 0) await this.retry(() => this.remote.push(refspecs), { isOnlyCopy: true });
    if (this.#store) await this.#removeRefused(facts);
    this.#delivered = new Set(named);
  }

  /** Waits out an outage. For work that would otherwise be lost, it also gives a person time to lift a refusal. */
  async retry<T>(attempt: () => Promise<T>, { isOnlyCopy = false } = {}): Promise<T> {
    const { released, warn } = this.#options;
    const isVerified = verifiedRemotes.has(this.#clone.url);
    const giveUpAt = Date.now() + (isVerified ? RETRY.laterMs : RETRY.firstMs);
    for (let failures = 1; ; failures++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof MachineError) || released.aborted || Date.now() > giveUpAt) throw error;
        if (error instanceof ForbiddenPush && !isOnlyCopy) throw error;
        if (isVerified && failures === 2) warn(`${error.message} It is tried again for ${duration(RETRY.laterMs)}.`);
        await sleep(Math.min(250 * 2 ** failures, RETRY.longestPauseMs), null, { signal: released });
      }
    }
  }

  async #namedRefs(): Promise<string[]> {
    const listed = await this.#clone.git.run([
      "for-each-ref",
      "--format=%(objectname):%(refname)",
      refs.all(this.#runId),
    ]);
    const isChain = (line: string): boolean =>
      [refs.objects, refs.logs].some((ref) => line.includes(ref(this.#runId, "")));
    return listed.split("\n").filter((line) => line && !isChain(line));
  }

  /** Work that has passed its checks may yet be refused by a merge or by a person, so it gets refs of its own. */
  #packAccepted(facts: Fact[], state: State): Promise<string | null> {
    const accepted = new Set(acceptedSnapshots(state).map(idsOf));
    const snapshots = snapshotsIn(facts).filter((snapshot) => accepted.has(idsOf(snapshot)));
    const [queued] = facts.flatMap((fact) => (fact.type === "iteration-landed" && fact.lane ? fact.iteration : []));
    const iteration = queued ?? state.held?.iteration;
    return this.#packObjects(snapshots, `${iteration ? checkedWork(iteration) : "accepted"}/${this.#options.leaseId}`);
  }

  /** Takes off the remote what a merge or a person has refused. A remote that forbids that must not end the run. */
  async #removeRefused(facts: Fact[]): Promise<void> {
    for (const iteration of facts.flatMap(refusedBy)) {
      const pattern = refs.objects(this.#runId, `${checkedWork(iteration)}/*`);
      // No local ref has this name, so pruning deletes every match on the remote.
      await this.remote
        .push([`${refs.objects(this.#runId, "none/*")}:${pattern}`], ["--prune"])
        .catch((error: unknown) => {
          if (!(error instanceof MachineError)) throw error;
          this.#options.warn(`The refused work of iteration ${iteration} is still on the remote. ${error.message}`);
        });
    }
  }

  /** Makes one commit that holds the snapshots, with their trees as its folders and their commits as its parents. */
  async #packObjects(snapshots: Snapshot[], name: string): Promise<string | null> {
    const ref = refs.objects(this.#runId, name);
    const packed = this.#packed.get(ref) ?? new Set();
    this.#packed.set(ref, packed);
    const unsent = (ids: (string | null)[]): string[] =>
      ids.filter((id): id is string => id !== null && !packed.has(id) && Boolean(packed.add(id)));
    const trees = unsent(snapshots.flatMap(({ tree, index }) => [tree, index]));
    const commits = unsent(snapshots.map(({ head }) => head));
    if (trees.length + commits.length === 0) return null;
    const tree = await this.#clone.git.run(["mktree"], {
      input: trees.map((id) => `040000 tree ${id}\t${id}\n`).join(""),
    });
    return this.#extend(ref, tree, commits);
  }

  async #packLogs(which: NewLogs): Promise<string | null> {
    const { git, own } = this.#clone;
    const logs = await packLogs(git, this.#clone.folderOf(this.#runId), which);
    if (logs.length === 0) return null;
    const [ref, index] = [refs.logs(this.#runId, this.#options.leaseId), join(own, "logs-index")];
    if (!this.#chains.has(ref)) await git.run(["read-tree", "--empty"], { index });
    await git.setEntries(logs, index);
    return this.#extend(ref, await git.run(["write-tree"], { index }), []);
  }

  /** Adds a commit to one of this lease's refs, and resolves to the refspec that pushes it. */
  async #extend(ref: string, tree: string, commits: string[]): Promise<string> {
    const parents = new Set([this.#chains.get(ref) ?? [], commits].flat());
    const args = ["commit-tree", "--no-gpg-sign", ...[...parents].flatMap((id) => ["-p", id]), tree];
    const commit = await this.#clone.git.run(args, { input: "Ralph's records", env: RALPH_IDENTITY });
    this.#chains.set(ref, commit);
    return `${commit}:${ref}`;
  }
}

/** Returns the folders in which a step in this lane may have written logs. */
export function logFolders(lane: number, states: State[], facts: Fact[]): string[] {
  const steps = states.flatMap(({ current, merge }) => [current, lane === INTEGRATION ? merge : null]);
  const named = [...steps, ...facts].flatMap((each) => (each && "folder" in each ? each.folder : []));
  return [...named, lane === INTEGRATION ? "surveys" : `lanes/${lane}`, "hooks"];
}

function snapshotsIn(value: unknown): Snapshot[] {
  if (typeof value !== "object" || value === null) return [];
  return "checkPrint" in value ? [value as Snapshot] : Object.values(value).flatMap(snapshotsIn);
}

function idsOf({ tree, head, index }: Snapshot): string {
  return [tree, head, index].join();
}

function forced(refspecs: (string | null)[]): string[] {
  return refspecs.flatMap((refspec) => (refspec ? `+${refspec}` : []));
}

function checkedWork(iteration: number): string {
  return `iteration-${iteration}`;
}

/** Returns the iterations whose checked work this fact refuses. */
function refusedBy(fact: Fact): number[] {
  if (fact.type === "rejection-undone") return [fact.iteration];
  return fact.type === "merge-ended" && fact.result === "returned" ? fact.iterations : [];
}
