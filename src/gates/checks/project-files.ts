import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { withoutBom } from "../../system/git/text-file.ts";

const SKIPPED = /^(?:\.|node_modules$|venv$|env$|site-packages$|vendor$|target$|build$|dist$|__pycache__$)/;

/** Reads the project's folder for detection. A file that cannot be read counts as missing. */
export class ProjectFiles {
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  has(...names: string[]): boolean {
    return names.some((name) => attempt(() => statSync(join(this.#cwd, name)).isFile(), false));
  }

  hasEntry(name: string): boolean {
    return existsSync(join(this.#cwd, name));
  }

  read(name: string): string {
    return attempt(() => withoutBom(readFileSync(join(this.#cwd, name), "utf8")), "");
  }

  /** Finds the files with a matching name in a folder, and up to `depth` folders below it. */
  find(pattern: RegExp, folder: string, depth: number): string[] {
    return attempt(() => readdirSync(join(this.#cwd, folder), { withFileTypes: true }), []).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) return pattern.test(entry.name) ? [path] : [];
      return depth > 0 && !SKIPPED.test(entry.name) ? this.find(pattern, path, depth - 1) : [];
    });
  }
}

function attempt<T>(read: () => T, absent: T): T {
  try {
    return read();
  } catch {
    return absent;
  }
}
