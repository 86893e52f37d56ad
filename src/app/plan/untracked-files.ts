import { join } from "node:path";
import { some } from "../../core/text.ts";
import { canAccess, statFile } from "../../system/files/inspect.ts";
import { secretsAmong, untrackedPaths } from "../../system/git/default-excludes.ts";
import { Copies, MOST_COPIED_BYTES } from "../../system/git/restore/copies.ts";
import { recoverCommand } from "../../system/git/restore/safe-writer.ts";
import { chooseFilesToCopy, isWrittenInBackground, listUserFiles } from "../../system/git/restore/user-files.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";

/**
 * Protects from the planner what no snapshot holds. Files such as `.env` are put back. Other ignored files are only
 * copied and reported, since a server of the user's may be writing to them. Nested repositories are only reported.
 */
export class UntrackedFiles {
  readonly #snapshots: Snapshots;
  readonly #secrets: string;
  readonly #ignored: string;

  constructor(snapshots: Snapshots, folder: string) {
    this.#snapshots = snapshots;
    this.#secrets = join(folder, "secrets");
    this.#ignored = join(folder, "users-files");
  }

  /** Copies the files before a call. Resolves to the nested repositories, which `undoEdits` needs. */
  async copy(): Promise<string[]> {
    const { git, index } = this.#snapshots;
    const { secrets, repositories } = await this.#list();
    Copies.make(git.root, this.#secrets, secrets, MOST_COPIED_BYTES);
    const others = (await listUserFiles(git, index)).filter((path) => !this.#isRalphs(path));
    Copies.make(git.root, this.#ignored, chooseFilesToCopy(git.root, without(others, secrets)));
    return repositories;
  }

  /** Restores the secret files after a call, and resolves to warnings about every change. */
  async undoEdits(before: string[]): Promise<string[]> {
    const { secrets, repositories } = await this.#list();
    const copies = Copies.open(this.#secrets) ?? Copies.openNumbered(this.#snapshots.git.root, this.#secrets);
    const aside = this.#snapshots.safeWriter.nextFolder("replaced");
    const changed = copies?.changed(secrets) ?? [];
    const undone = copies?.bringBack(changed, aside) ?? [];
    const lost = without(changed, [...undone, ...(copies?.paths ?? [])]);
    const warn = (paths: string[], deed: (names: string) => string): string[] =>
      paths.length > 0 ? [`The planner ${deed(some(paths))}.`] : [];
    const ignored = Copies.open(this.#ignored);
    const isLoss = (path: string): boolean =>
      !isWrittenInBackground(path) || !statFile(join(this.#snapshots.git.root, path));
    return [
      ...warn(
        undone,
        (names) => `changed ${names}. That is undone, and anything that it wrote there is kept in ${aside}`,
      ),
      ...warn(without(repositories, before), (names) => `left a git repository in ${names}. It is still there`),
      ...warn(
        without(before, repositories),
        (names) => `removed the git repository in ${names}, and that cannot be undone`,
      ),
      ...warn(lost, (names) => `changed ${names}, and that cannot be undone`),
      ...this.#offerRecovery(copies, without(changed, [...undone, ...lost])),
      ...this.#offerRecovery(ignored, ignored?.changed().filter(isLoss) ?? []),
    ];
  }

  discard(): void {
    for (const folder of [this.#secrets, this.#ignored]) Copies.discard(folder);
  }

  #offerRecovery(copies: Copies | null, paths: string[]): string[] {
    if (!copies || paths.length === 0) return [];
    const { folder } = copies.subset(paths, this.#snapshots.safeWriter.nextFolder("yours"));
    return [
      `Your files that git does not track changed during the planning: ${some(paths)}. To get them back: ${recoverCommand(folder)}`,
    ];
  }

  async #list(): Promise<{ secrets: string[]; repositories: string[] }> {
    const { git, index } = this.#snapshots;
    const paths = (await untrackedPaths(git, index)).filter((path) => !this.#isRalphs(path));
    return {
      secrets: secretsAmong(paths, git.root).filter((path) => canAccess(join(git.root, path))),
      repositories: paths.filter((path) => path.endsWith("/")),
    };
  }

  #isRalphs(path: string): boolean {
    const { special } = this.#snapshots;
    return special.tasks.includes(path) || path.startsWith(`${special.home}/`);
  }
}

function without(all: string[], others: string[]): string[] {
  const unwanted = new Set(others);
  return all.filter((path) => !unwanted.has(path));
}
