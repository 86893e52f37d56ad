// What no snapshot holds.
import { join } from "node:path";
import { some } from "../../core/text.ts";
import { Copies, MOST_COPIED_BYTES } from "../../system/git/copies.ts";
import { irreplaceableFiles, isBusy, isReadable, smallOnes } from "../../system/git/irreplaceable.ts";
import { recoverCommand } from "../../system/git/keeper.ts";
import { statFile } from "../../system/git/left-out.ts";
import { secretsAmong, untrackedPaths } from "../../system/git/secret-files.ts";
import type { Snapshots } from "../../system/git/snapshots.ts";

/**
 * Files such as `.env` are put back. Other ignored files are only copied and named, since a server of the user's may be
 * writing to them. Nested repositories are only named.
 */
export class Unseen {
  readonly #snapshots: Snapshots;
  readonly #secrets: string;
  readonly #ignored: string;

  constructor(snapshots: Snapshots, folder: string) {
    this.#snapshots = snapshots;
    this.#secrets = join(folder, "secrets");
    this.#ignored = join(folder, "users-files");
  }

  /** Resolves to the nested repositories, for `undoEdits`. */
  async copy(): Promise<string[]> {
    const { git, index } = this.#snapshots;
    const { secrets, repositories } = await this.#list();
    Copies.make(git.root, this.#secrets, secrets, MOST_COPIED_BYTES);
    const others = (await irreplaceableFiles(git, index)).filter((path) => !this.#isOurs(path));
    Copies.make(git.root, this.#ignored, smallOnes(git.root, without(others, secrets)));
    return repositories;
  }

  /** Resolves to warnings. */
  async undoEdits(before: string[]): Promise<string[]> {
    const { secrets, repositories } = await this.#list();
    const copies = Copies.open(this.#secrets);
    const aside = this.#snapshots.keeper.nextFolder("replaced");
    const changed = copies?.changed(secrets) ?? [];
    const undone = copies?.bringBack(changed, aside) ?? [];
    const reports: [string[], (paths: string) => string][] = [
      [undone, (paths) => `changed ${paths}. That is undone, and anything that it wrote there is kept in ${aside}`],
      [without(repositories, before), (paths) => `left a git repository in ${paths}. It is still there`],
      [without(before, repositories), (paths) => `removed the git repository in ${paths}, and that cannot be undone`],
    ];
    const lost = without(changed, [...undone, ...(copies?.paths ?? [])]);
    reports.push([lost, (paths) => `changed ${paths}, and that cannot be undone`]);
    const ignored = Copies.open(this.#ignored);
    const isLoss = (path: string): boolean => !isBusy(path) || !statFile(join(this.#snapshots.git.root, path));
    return [
      ...reports.flatMap(([paths, say]) => (paths.length > 0 ? `The planner ${say(some(paths))}.` : [])),
      ...this.#offer(copies, without(changed, [...undone, ...lost])),
      ...this.#offer(ignored, ignored?.changed().filter(isLoss) ?? []),
    ];
  }

  discard(): void {
    for (const folder of [this.#secrets, this.#ignored]) Copies.discard(folder);
  }

  #offer(copies: Copies | null, paths: string[]): string[] {
    if (!copies || paths.length === 0) return [];
    const { folder } = copies.subset(paths, this.#snapshots.keeper.nextFolder("yours"));
    return [
      `Your files that git does not track changed during the planning: ${some(paths)}. To get them back: ${recoverCommand(folder)}`,
    ];
  }

  async #list(): Promise<{ secrets: string[]; repositories: string[] }> {
    const { git, index } = this.#snapshots;
    const paths = (await untrackedPaths(git, index)).filter((path) => !this.#isOurs(path));
    return {
      secrets: secretsAmong(paths, git.root).filter((path) => isReadable(join(git.root, path))),
      repositories: paths.filter((path) => path.endsWith("/")),
    };
  }

  #isOurs(path: string): boolean {
    const { special } = this.#snapshots;
    return path === special.tasks || path.startsWith(`${special.home}/`);
  }
}

function without(all: string[], others: string[]): string[] {
  const unwanted = new Set(others);
  return all.filter((path) => !unwanted.has(path));
}
