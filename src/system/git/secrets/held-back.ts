// Keeps secrets and large files out of the snapshots, so that no ref, diff, report or push of Ralph's has them.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OUTPUT_FOLDERS } from "../../files/generated.ts";
import { readIfAble, statFile, statSignature } from "../../files/inspect.ts";
import { readRecord, replaceFile } from "../../files/record.ts";
import { defaultExcludesFile, untrackedPaths } from "../default-excludes.ts";
import type { Change, Git } from "../git.ts";
import type { Difference } from "../snapshots/exclusions.ts";
import type { CommitRules, Violation } from "./commit-rules.ts";
import { blanked } from "./scanner.ts";

const RECORD = "held-back.json";

interface Held {
  /** The file is not read again while it has this `statSignature`. */
  stamp: string | null;
  /**
   * With `blanked` and `users-edit`, the snapshots have the file without its secrets, so that it is judged and shelved
   * as any other is. With the others, they do not have the file, or have it as it was before.
   */
  how: "blanked" | "users-edit" | "users-secret" | "moved" | "large";
}

export class HeldBack {
  readonly #git: Git;
  readonly #folder: string;
  readonly #rules: CommitRules;
  /** Ralph itself reads and writes the prompts, signs and task list, so they are snapshotted as they are. */
  readonly #tunable: string[];
  readonly #held: Map<string, Held>;
  readonly #newlyMoved: string[] = [];

  constructor(git: Git, folder: string, rules: CommitRules, tunable: string[]) {
    this.#git = git;
    this.#folder = folder;
    this.#rules = rules;
    this.#tunable = tunable;
    this.#held = new Map(readRecord<[string, Held][]>(join(this.#folder, RECORD)));
  }

  /** Records the user's ignored files. Call it before the first snapshot, and whenever a person may have added some. */
  async noteIgnoredFiles(isAgents: (path: string) => boolean = () => false): Promise<void> {
    const git = this.#git;
    const [untracked, listed] = await Promise.all([
      untrackedPaths(git, undefined, OUTPUT_FOLDERS),
      git.lsFiles([
        "--cached",
        "--others",
        `--exclude-from=${defaultExcludesFile(this.#folder)}`,
        "--exclude-standard",
      ]),
    ]);
    const visible = new Set(listed);
    const ignored = untracked.filter((path) => !visible.has(path));
    this.#rules.ignored.forget(ignored.filter(isAgents));
    const usersFiles = ignored.filter((path) => !isAgents(path));
    this.#rules.ignored.add(usersFiles, [...visible]);
  }

  /** Goes on from the record in an earlier run's `folder`, so that the secrets which its agent left are not the user's. */
  inherit(folder: string): void {
    for (const [path, { how, stamp }] of readRecord<[string, Held][]>(join(folder, RECORD)) ?? [])
      if (how === "blanked" && stamp === statSignature(join(this.#git.root, path)))
        this.#held.set(path, { how, stamp: null });
  }

  /** Lists the files whose bytes the last snapshot lacks, for one of these reasons, or for any if none is given. */
  paths(...reasons: Held["how"][]): string[] {
    const chosen = [...this.#held].filter(([, { how }]) => reasons.length === 0 || reasons.includes(how));
    return chosen.map(([path]) => path).filter((path) => this.isUnchanged(path));
  }

  has(path: string): boolean {
    return this.#held.has(path);
  }

  /** Returns the user's ignored files that have turned up at other paths since the last call. */
  takeNewlyMoved(): string[] {
    return this.#newlyMoved.splice(0);
  }

  /** Makes the next snapshot judge these files again, once a person has committed them. */
  reconsider(paths: string[]): void {
    for (const path of paths) this.#held.delete(path);
    this.#rules.ignored.forget(paths);
  }

  /** Says whether the file is as it was when it was held back. Git would list it as changed for ever. */
  isUnchanged(path: string): boolean {
    const held = this.#held.get(path);
    const { policy } = this.#rules;
    // A file that the user has allowed since must come in as the agent's work, or it would never be committed.
    if (!held || (held.how === "blanked" && policy.allows(path) && policy.inIteration())) return false;
    return held.stamp === statSignature(join(this.#git.root, path));
  }

  /** Puts the differences into an index, except for what must stay out of git. */
  async addToIndex(differences: Difference[], index: string): Promise<void> {
    const before = JSON.stringify([...this.#held]);
    const plain: string[] = [];
    const copies: Change[] = [];
    for (const difference of differences) {
      const { path } = difference;
      const stamp = statSignature(join(this.#git.root, path));
      const isMoved = difference.isNew && this.#rules.isUsersIgnored(path) && !(await this.#isCommitted(path));
      const violation = isMoved || this.#tunable.includes(path) ? null : await this.#rules.checkFile(path);
      const how = isMoved ? "moved" : violation && this.#howToHold(difference, violation);
      if (isMoved && !this.#held.has(path)) this.#newlyMoved.push(path);
      if (how) this.#held.set(path, { stamp, how });
      else this.#held.delete(path);
      if (!how) plain.push(path);
      else if (violation && (how === "blanked" || how === "users-edit"))
        copies.push(await this.#blankedCopy(violation));
    }
    await this.#git.setEntries(copies, index);
    if (plain.length > 0) await this.#git.add(plain, index);
    const after = JSON.stringify([...this.#held]);
    if (after !== before) replaceFile(join(this.#folder, RECORD), after);
  }

  /** Puts files into an index whatever they hold, with any secret blanked. */
  async addBlanked(paths: string[], index: string): Promise<void> {
    const plain: string[] = [];
    for (const path of paths) {
      const violation = await this.#rules.checkFile(path);
      if (violation && violation.cause !== "size")
        await this.#git.setEntries([await this.#blankedCopy(violation)], index);
      else plain.push(path);
    }
    await this.#git.add(plain, index);
  }

  #howToHold({ path, isNew }: Difference, { cause }: Violation): Held["how"] {
    if (cause === "size") return "large";
    const last = this.#held.get(path)?.how;
    if (isNew && last === "users-secret") return last;
    if (this.#rules.policy.inIteration() || last === "blanked") return "blanked";
    return isNew ? "users-secret" : "users-edit";
  }

  /** The user may have committed the file since the start. */
  async #isCommitted(path: string): Promise<boolean> {
    const head = await this.#git.head();
    return head !== null && (await this.#git.files(head)).has(path);
  }

  async #blankedCopy({ path, cause, secrets }: Violation): Promise<Change> {
    const [file, copy] = [join(this.#git.root, path), join(this.#folder, "blanked")];
    writeFileSync(copy, cause === "content" ? blanked(readIfAble(file), secrets) : "[secret]\n");
    const id = await this.#git.run(["hash-object", "-w", "--no-filters", "--", copy]);
    rmSync(copy);
    const isExecutable = ((statFile(file)?.mode ?? 0) & 0o100) !== 0;
    return { path, from: null, to: { mode: isExecutable ? "100755" : "100644", id } };
  }
}
