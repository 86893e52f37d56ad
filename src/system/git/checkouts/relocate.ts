// Copies files from the project into a checkout of it, so that nothing in them leads back to the project.

import { constants, realpathSync } from "node:fs";
import { copyFile, link, mkdir, readFile, readlink, rm, symlink, utimes, writeFile } from "node:fs/promises";
import { delimiter, dirname, join, posix } from "node:path";
import { rawNamesIn, statFile } from "../../files/inspect.ts";
import { foldersAbove, isWithin } from "../../files/paths.ts";
import { onDisk, toRaw } from "../../files/raw-paths.ts";
import { ignoringErrors } from "../../ignore-errors.ts";
import { MOST_COPIED_BYTES } from "../restore/copies.ts";

/** Installers write the project's own path in these files: scripts, and Python's records of editable installs. */
const HOLDS_PATHS = /\/\.?bin\/[^/]+$|\.(?:pth|egg-link)$|\/(?:__editable__[^/]*\.py|direct_url\.json|pyvenv\.cfg)$/;
/** Tools write these in place, so a hard link would carry a write back to the project. */
const DEPENDENCY_CACHE = /\/(?:__pycache__|node_modules\/\.(?:vite|vitest|tmp))$/;
const LARGEST_SCRIPT = 256 * 1024;

/** Python runs this as it starts. An environment outside the project may have the project installed as editable. */
const SITE_CUSTOMIZE = `import os, sys
def _moved(path):
    new = os.environ.get("RALPH_CHECKOUT_ROOT")
    inside = lambda root: (path + os.sep).startswith(root + os.sep)
    for old in map(os.environ.get, ("RALPH_PROJECT_ROOT", "RALPH_ORIGINAL_ROOT")):
        if old and new and inside(old) and not inside(new):
            return new + path[len(old):]
    return path
_here = os.path.dirname(__file__)
sys.path[:] = [_moved(path) for path in sys.path if path != _here]
for _name, _finder in list(sys.modules.items()):
    if _name.startswith("__editable__"):
        for _key, _path in getattr(_finder, "MAPPING", {}).items():
            _finder.MAPPING[_key] = _moved(_path)
        for _paths in getattr(_finder, "NAMESPACES", {}).values():
            _paths[:] = map(_moved, _paths)
_this = sys.modules.pop(__name__)
try:
    import sitecustomize
except ImportError:
    sys.modules[__name__] = _this
`;

/** Carries files and paths from the project at `from` to the checkout at `to`. Paths below them are raw. */
export class Relocation {
  readonly from: string;
  readonly to: string;

  constructor(from: string, to: string) {
    this.from = from;
    this.to = to;
  }

  /** Replaces the project's path with the checkout's, in a command or a variable. */
  text(text: string): string {
    return replaceRoot(text, this.from, this.to);
  }

  /** Returns the variables to change for a command in the checkout. It writes a file for Python to `scratch`. */
  async environment(env: NodeJS.ProcessEnv, scratch: string): Promise<NodeJS.ProcessEnv> {
    const moved: NodeJS.ProcessEnv = {};
    for (const [name, value = ""] of Object.entries(env))
      if (name !== "PWD" && this.text(value) !== value) moved[name] = this.text(value);
    await mkdir(scratch, { recursive: true });
    await writeFile(join(scratch, "sitecustomize.py"), SITE_CUSTOMIZE);
    const PYTHONPATH = [scratch, moved.PYTHONPATH ?? env.PYTHONPATH].filter(Boolean).join(delimiter);
    // The project may be a checkout itself, and an editable install then names the folder that it was made from.
    if (env.RALPH_CHECKOUT_ROOT === this.from) moved.RALPH_ORIGINAL_ROOT = env.RALPH_PROJECT_ROOT;
    return { ...moved, PYTHONPATH, RALPH_PROJECT_ROOT: this.from, RALPH_CHECKOUT_ROOT: this.to };
  }

  /** Makes the folders above a path. Resolves to false if a file or a link of the commit is in their way. */
  async makeRoom(path: string): Promise<boolean> {
    const above = foldersAbove(path).map((folder) => statFile(onDisk(this.to, folder)));
    if (above.some((stats) => stats?.isDirectory() === false)) return false;
    if (above.includes(undefined)) await mkdir(onDisk(this.to, posix.dirname(path)), { recursive: true });
    return true;
  }

  /** Copies one file or link, in place of any that is there. `source` has its content, if the project does not. */
  async file(path: string, source: Buffer | string = onDisk(this.from, path)): Promise<void> {
    const [stats, target] = [statFile(source), onDisk(this.to, path)];
    const taken = statFile(target);
    if (!stats || taken?.isDirectory() || !(await this.makeRoom(path))) return;
    if (taken) await rm(target);
    if (stats.isSymbolicLink()) await this.#link(path, source);
    else if (stats.size > MOST_COPIED_BYTES) await symlink(source, target);
    else await copy(source, target);
  }

  /** Works like `file`, and keeps the times of `source`, so that `make` rebuilds the file if it is generated. */
  async earlierFile(path: string, source: string): Promise<void> {
    const stats = statFile(source);
    await this.file(path, source);
    if (stats && statFile(onDisk(this.to, path))?.isFile())
      await utimes(onDisk(this.to, path), stats.atime, stats.mtime);
  }

  /** Gives the checkout a dependency folder. Its files are hard links where the file system allows that. */
  async dependency(path: string): Promise<void> {
    const [source, target] = [onDisk(this.from, path), onDisk(this.to, path)];
    const [stats, taken] = [statFile(source), statFile(target)];
    if (!stats || (taken && !(taken.isDirectory() && stats.isDirectory())) || DEPENDENCY_CACHE.test(path)) return;
    if (stats.isDirectory()) {
      await mkdir(target, { recursive: true });
      await Promise.all(rawNamesIn(source).map((name) => this.dependency(`${path}/${name}`)));
    } else if (stats.isSymbolicLink()) {
      await this.#link(path, source);
    } else if (stats.isFile()) {
      const text = HOLDS_PATHS.test(path) && stats.size <= LARGEST_SCRIPT ? await readFile(source, "latin1") : "";
      const moved = text.includes("\0") ? text : replaceRoot(text, toRaw(this.from), toRaw(this.to));
      if (moved !== text) await writeFile(target, moved, { encoding: "latin1", mode: stats.mode });
      else if (path.includes("/.cache/")) await copy(source, target);
      else await link(source, target).catch(() => copy(source, target));
    }
  }

  /** Links what lies beside the project, which a manifest may name as `../shared`. */
  async siblings(): Promise<void> {
    const [from, to] = [dirname(this.from), dirname(this.to)];
    for (const name of rawNamesIn(from))
      if (name !== ".git" && !statFile(onDisk(to, name))) await symlink(onDisk(from, name), onDisk(to, name));
  }

  /** Copies a link. One into the project then leads into the checkout, and any other leads where it did. */
  async #link(path: string, source: Buffer | string): Promise<void> {
    const [from, to] = [toRaw(this.from), toRaw(this.to)];
    const written = await readlink(source, "latin1");
    const named = posix.resolve(from, posix.dirname(path), written);
    // A path outside the project may lead back into it through another link, as after `npm link`.
    const resolveLinks = (): string => realpathSync.native(Buffer.from(named, "latin1"), "latin1");
    const place = named.startsWith(`${from}/`) ? named : (ignoringErrors(resolveLinks) ?? named);
    const isInside = isWithin(place, [from]);
    const leadsTo = isInside ? posix.relative(posix.dirname(`${to}/${path}`), to + place.slice(from.length)) : named;
    await symlink(Buffer.from(leadsTo || ".", "latin1"), onDisk(this.to, path));
  }
}

/** Skips a file that the user cannot read, since a check could not read it either. */
async function copy(source: Buffer | string, target: Buffer): Promise<void> {
  await copyFile(source, target, constants.COPYFILE_FICLONE).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "EACCES") throw error;
  });
}

function replaceRoot(text: string, from: string, to: string): string {
  const root = new RegExp(String.raw`(?<![\w.-])${from.replace(/\W/g, "\\$&")}(?![\w.-])`, "g");
  return text.replace(root, () => to);
}
