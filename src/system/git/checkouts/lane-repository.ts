// Gives a lane its own repository, because linked worktrees would share the stash, branches, tags and configuration. It
// borrows the project's objects, includes its configuration, and has a copy of its refs. Its files follow
// gitrepository-layout(5), and are written directly, since a lane is reset for every task.

import {
  constants,
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { shellQuote } from "../../../core/text.ts";
import { entriesOf, filesBelow, pathOf, statFile } from "../../files/inspect.ts";
import { ignoringMissing } from "../../ignore-errors.ts";
import { Git } from "../git.ts";
import { allLocks } from "../lock-files.ts";
import { refs } from "../refs.ts";
import { gitFolders } from "../repository.ts";

/** A lane gets no copy of the user's stash, or of the refs that belong to one work tree. */
const PRIVATE_REF = /^refs\/(?:stash$|bisect\/|worktree\/|rewritten\/)/;
const LOOSE_OBJECT = /^objects\/[\da-f]{2}\/[\da-f]{38,}$/;
const PACK_FILE = /^objects\/pack\/pack-[\da-f]+\.(?:pack|promisor|idx)$/;
const LFS_OBJECT = /^lfs\/objects\/[\da-f]{2}\/[\da-f]{2}\/[\da-f]{64}$/;

/** A lane's git folder is inside the project's, so that an `includeIf "gitdir:…"` for the project holds there too. */
export async function laneGitFolder(project: Git, root: string): Promise<string> {
  return join((await gitFolders(project)).common, "ralph", "lanes", `${basename(dirname(root))}-${basename(root)}`);
}

/** Runs git in a lane. The objects and refs that Ralph keeps there also go to the project's repository. */
export class LaneGit extends Git {
  readonly #project: Git;
  readonly #folder: string;
  readonly #common: string;

  static async at(project: Git, root: string): Promise<LaneGit> {
    return new LaneGit(project, root, await laneGitFolder(project, root), (await gitFolders(project)).common);
  }

  private constructor(project: Git, root: string, folder: string, common: string) {
    super(root, project.env);
    this.#project = project;
    this.#folder = folder;
    this.#common = common;
  }

  /** Makes the repository, with HEAD detached at a commit and no files yet. */
  async create(commit: string): Promise<void> {
    const [{ own }, format] = await Promise.all([
      gitFolders(this.#project),
      this.#project.constant(["rev-parse", "--show-object-format"]),
    ]);
    const included = [join(this.#common, "config"), join(own, "config.worktree")];
    const config = [
      ...included.map((file) => `[include]\npath = ${JSON.stringify(file)}`),
      `[core]\nbare = false\nrepositoryformatversion = ${format === "sha1" ? 0 : 1}`,
      ...(format === "sha1" ? [] : [`[extensions]\nobjectformat = ${format}`]),
      "[gc]\nauto = 0\n[maintenance]\nauto = false\n",
    ];
    rmSync(this.#folder, { recursive: true, force: true });
    this.#write("config", config.join("\n"));
    this.#write("HEAD", `${commit}\n`);
    this.#write("objects/info/alternates", `${join(this.#common, "objects")}\n`);
    await this.#copyProject();
    mkdirSync(this.root, { recursive: true });
    writeFileSync(join(this.root, ".git"), `gitdir: ${this.#folder}\n`);
  }

  /** Forgets the branches, tags and stashes of the last task, and takes the project's refs and hooks as they are now. */
  async reset(): Promise<void> {
    if (existsSync(this.#folder)) await this.#copyProject();
  }

  /** Removes the lock files from a lane that a killed run has left. Only that run's processes ever worked in it. */
  async clearLocks(): Promise<void> {
    for (const lock of existsSync(this.#folder) ? await allLocks(this) : []) rmSync(lock, { force: true });
  }

  /** Shows the lane that one of the project's branches has moved. It starts no process. */
  followBranch(branch: string, commit: string): void {
    if (existsSync(this.#folder)) this.#write(`refs/heads/${branch}`, `${commit}\n`);
  }

  override async setRef(ref: string, id: string): Promise<void> {
    this.shareObjects();
    await Promise.all([super.setRef(ref, id), this.#project.setRef(ref, id)]);
  }

  stashes(): string[] {
    const log = join(this.#folder, "logs", "refs", "stash");
    const entries = ignoringMissing(() => readFileSync(log, "utf8"))?.matchAll(/^\w+ (\w+) /gm) ?? [];
    return Array.from(entries, ([, id = ""]) => id);
  }

  /** Gives the project's repository the objects that were made here. Call it before anything outside the lane names one. */
  shareObjects(): void {
    const entries = ["objects", "lfs/objects"].flatMap((folder) => filesBelow(join(this.#folder, folder)));
    const files = entries.filter((entry) => entry.isFile()).map((entry) => relative(this.#folder, pathOf(entry)));
    // Git treats a pack as complete once it has an index, so the indexes are copied last.
    const all = files.toSorted((a, b) => Number(a.endsWith(".idx")) - Number(b.endsWith(".idx")));
    for (const path of all.filter((each) => [LOOSE_OBJECT, PACK_FILE, LFS_OBJECT].some((kind) => kind.test(each)))) {
      const [source, target] = [join(this.#folder, path), join(this.#common, path)];
      if (!existsSync(target)) {
        const draft = join(dirname(target), `tmp_${basename(this.#folder)}`);
        mkdirSync(dirname(target), { recursive: true });
        rmSync(draft, { force: true });
        copyFileSync(source, draft, constants.COPYFILE_FICLONE);
        renameSync(draft, target);
      }
      if (LOOSE_OBJECT.test(path)) rmSync(source, { force: true });
    }
  }

  async #copyProject(): Promise<void> {
    const [{ own }, listing] = await Promise.all([
      gitFolders(this.#project),
      this.#project.run(["for-each-ref", "--format=%(objectname) %(refname) %(symref)"]),
    ]);
    const runs = refs.all(basename(dirname(this.root)));
    const all = Array.from(listing.matchAll(/^(\w+) ([^ ]+) (.*)$/gm), ([, id, ref = "", to]) => ({ id, ref, to }));
    const wanted = all.filter(
      ({ ref }) => !PRIVATE_REF.test(ref) && (!ref.startsWith("refs/ralph/") || ref.startsWith(runs)),
    );
    this.#dropRefs();
    this.#write("packed-refs", wanted.map(({ id, ref, to }) => (to ? "" : `${id} ${ref}\n`)).join(""));
    for (const { ref, to } of wanted) if (to) this.#write(ref, `ref: ${to}\n`);

    for (const name of ["shallow", "info/exclude", "info/attributes", "info/sparse-checkout"]) {
      const file = join(name === "info/sparse-checkout" ? own : this.#common, name);
      if (existsSync(file)) this.#write(name, readFileSync(file));
    }
    // A hook may find its other parts by its own path, so it runs from where it is.
    for (const { name } of entriesOf(join(this.#common, "hooks"))) {
      const hook = shellQuote(join(this.#common, "hooks", name));
      if (/^[\da-z-]+$/.test(name))
        this.#write(`hooks/${name}`, `#!/bin/sh\n[ ! -x ${hook} ] || exec ${hook} "$@"\n`, 0o755);
    }
  }

  /** The `refs` folder is only emptied, because a kill that came while it was gone would leave no repository. */
  #dropRefs(): void {
    const folder = join(this.#folder, "refs");
    const stale = statFile(folder)?.isDirectory() ? entriesOf(folder).map(pathOf) : [folder];
    for (const path of [...stale, join(this.#folder, "logs", "refs")]) rmSync(path, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
  }

  /** Replaces a file atomically, because the lane's git may read it at any moment. */
  #write(name: string, content: string | Buffer, mode?: number): void {
    const [draft, file] = [join(this.#folder, "ralph-draft"), join(this.#folder, name)];
    mkdirSync(dirname(file), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { flag: "wx", mode });
    renameSync(draft, file);
  }
}
