// What no snapshot holds. Other ignored files are let be: a server of the user's may be writing to them.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { some } from "../core/text.ts";
import { Copies, MOST_COPIED_BYTES } from "../workspace/copies.ts";
import { secretsAmong, untrackedPaths } from "../workspace/secret-files.ts";
import type { Snapshots } from "../workspace/snapshots.ts";

/** Files such as `.env`, which are put back, and nested repositories, which are only named. */
export class Unseen {
  readonly #snapshots: Snapshots;
  readonly #store: string;
  readonly #aside: string;

  constructor(snapshots: Snapshots, folder: string) {
    this.#snapshots = snapshots;
    this.#store = join(folder, "secrets");
    this.#aside = undoneFolder(folder);
  }

  /** Resolves to the nested repositories, for `undoEdits`. */
  async copy(): Promise<string[]> {
    const { secrets, repositories } = await this.#list();
    Copies.make(this.#snapshots.git.root, this.#store, secrets, MOST_COPIED_BYTES);
    return repositories;
  }

  /** Resolves to warnings. */
  async undoEdits(before: string[]): Promise<string[]> {
    const { secrets, repositories } = await this.#list();
    const copies = Copies.open(this.#store);
    const aside = join(this.#aside, String(Date.now()));
    const changed = copies?.changed(secrets) ?? [];
    const undone = copies?.bringBack(changed, aside) ?? [];
    const without = (all: string[], others: string[]): string[] => all.filter((path) => !others.includes(path));
    const reports: [string[], (paths: string) => string][] = [
      [undone, (paths) => `changed ${paths}. That is undone, and anything that it wrote there is kept in ${aside}`],
      [without(changed, undone), (paths) => `changed ${paths}, and that cannot be undone`],
      [without(repositories, before), (paths) => `left a git repository in ${paths}. It is still there`],
      [without(before, repositories), (paths) => `removed the git repository in ${paths}, and that cannot be undone`],
    ];
    return reports.flatMap(([paths, say]) => (paths.length > 0 ? `The planner ${say(some(paths))}.` : []));
  }

  discard(): void {
    Copies.discard(this.#store);
  }

  async #list(): Promise<{ secrets: string[]; repositories: string[] }> {
    const { git, special } = this.#snapshots;
    const isOurs = (path: string): boolean => path === special.tasks || path.startsWith(`${special.home}/`);
    const paths = (await untrackedPaths(git, this.#snapshots.index)).filter((path) => !isOurs(path));
    return {
      secrets: secretsAmong(paths, git.root).filter((path) => isReadable(join(git.root, path))),
      repositories: paths.filter((path) => path.endsWith("/")),
    };
  }
}

/** Keeps what the planner wrote to secrets. */
export function undoneFolder(planning: string): string {
  return join(planning, "undone");
}

/** A container may have left a key that is root's alone. */
function isReadable(file: string): boolean {
  try {
    accessSync(file, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
