import { join } from "node:path";
import { statFile } from "../../files/inspect.ts";
import { toRaw } from "../../files/raw-paths.ts";
import { programsStarted } from "../../process/supervisor.ts";
import { indexSignature } from "../cache.ts";
import { type Git, nulSplit } from "../git.ts";
import type { Difference } from "./exclusions.ts";

/** A scan is reused for this long. An edit in that time counts as one that came just after the next snapshot. */
export const FRESH_MS = 500;

interface Scan {
  found: Promise<readonly Difference[]>;
  isDone: boolean;
  startedAt: number;
  programs: number;
  /** The index had this `indexSignature`. */
  index: string | null;
}

/**
 * Lists every path at which the work tree differs from an index, ignored or not, so that one walk serves all who ask.
 * The paths are raw. A folder with no tracked file is one path, which ends with `/`.
 */
export class WorkTreeListing {
  readonly #git: Git;
  readonly #index: string;
  #last: Scan | undefined;

  constructor(git: Git, index: string) {
    this.#git = git;
    this.#index = index;
  }

  /** Walks the work tree, or joins a walk that is under way. With `mayReuse`, one that has just ended will do too. */
  list(mayReuse = false): Promise<readonly Difference[]> {
    const last = this.#fresh();
    if (last && (mayReuse || !last.isDone)) return last.found;
    const scan: Scan = {
      startedAt: performance.now(),
      programs: programsStarted(),
      index: indexSignature(this.#index),
      isDone: false,
      found: this.#walk().finally(() => {
        scan.isDone = true;
      }),
    };
    this.#last = scan;
    return scan.found;
  }

  /** Runs `add`, which puts the `differences` into the index as they are, and keeps the last walk in step if it can. */
  async whileAdding<Result>(differences: Difference[], add: () => Promise<Result>): Promise<Result> {
    const last = this.#fresh();
    this.#last = undefined;
    const result = await add();
    const found = (await last?.found) ?? [];
    const listed = new Set(found.map(({ path }) => path));
    // A removal, or a file in a new folder, changes which folders are listed whole.
    const isSimple = ({ path, isNew }: Difference): boolean =>
      (!isNew || listed.has(toRaw(path))) && statFile(join(this.#git.root, path))?.isFile() === true;
    if (last && differences.every(isSimple)) {
      const added = new Set(differences.map(({ path }) => toRaw(path)));
      const rest = Promise.resolve(found.filter(({ path }) => !added.has(path)));
      this.#last = { ...last, found: rest, isDone: true, index: indexSignature(this.#index) };
    }
    return result;
  }

  forget(): void {
    this.#last = undefined;
  }

  #fresh(): Scan | undefined {
    const last = this.#last;
    const isFresh = last?.programs === programsStarted() && performance.now() - last.startedAt <= FRESH_MS;
    return isFresh && last.index === indexSignature(this.#index) ? last : undefined;
  }

  async #walk(): Promise<Difference[]> {
    const args = ["ls-files", "-z", "-t", "--others", "--modified", "--directory"];
    const lines = nulSplit((await this.#git.bytes(args, { index: this.#index })).toString("latin1"));
    return lines.map((line) => ({ path: line.slice("? ".length), isNew: line.startsWith("?") }));
  }
}
