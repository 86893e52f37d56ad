import { readdirSync } from "node:fs";
import { join } from "node:path";
import { statFile } from "./left-out.ts";

/**
 * The files that no snapshot sees and that a check may still depend on: ignored ones, dependencies, secrets and other
 * repositories. A pass stands only while they are as they were.
 */
export class Surroundings {
  readonly #root: string;
  readonly #paths: string[];
  readonly #at = Date.now() + 1;

  constructor(root: string, paths: string[]) {
    this.#root = root;
    this.#paths = paths;
  }

  /** `paths` is the same listing, made again. Changes to the `aside` file do not count. */
  areUntouched(paths: string[], aside: string | null): boolean {
    const isTouched = (path: string): boolean => {
      if (path === aside) return false;
      const stats = statFile(join(this.#root, path));
      if (!stats || stats.ctimeMs > this.#at) return true;
      return stats.isDirectory() && readdirSync(join(this.#root, path)).some((name) => isTouched(join(path, name)));
    };
    try {
      return paths.join("\0") === this.#paths.join("\0") && !paths.some(isTouched);
    } catch {
      // A folder that cannot be read may hold anything.
      return false;
    }
  }
}
