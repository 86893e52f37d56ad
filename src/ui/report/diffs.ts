import { spawn } from "node:child_process";
import type { TreePair } from "../../store/net-change.ts";
import { readLines } from "../../system/process/lines.ts";
import type { Diff, DiffLine, Patch } from "./model.ts";

/** A window limits what is kept of each diff. Every file is still listed, with its counts. */
export interface Window {
  /** A file's lines may have this size, by `sizeOf`, and those of all the files in one diff a few times as much. */
  size: number;
  /** With a `page`, only the file at that index has lines, and they begin after the first `skip`. */
  page?: { file: number; skip: number };
}

const SETTINGS = ["core.quotePath=false", "core.fsmonitor=false"];
const COMMAND =
  "diff-tree --stdin -r --numstat --patch --no-prefix --no-renames --no-color --no-ext-diff --no-textconv --ignore-submodules=none";
const HEADING = /^[\da-f]{40,64} [\da-f]{40,64}$/;
const LARGE_FILES_KEPT = 4;
const PREVIEW_LINES = 30;
const PREVIEW_SIZE = 5000;
const KINDS = { "+": "added", "-": "removed", " ": "context" } as const;

/** Estimates the bytes that a line takes in a page, with its markup and its colours. */
function sizeOf({ text }: DiffLine): number {
  return 2 * text.length + 30;
}

/** Reads the diffs between pairs of trees from one git process. */
export async function readDiffs(root: string, pairs: (TreePair | "lost" | null)[], window: Window): Promise<Diff[]> {
  const headings = pairs.map((pair) =>
    pair === "lost" ? pair : pair && pair.from !== pair.to ? `${pair.from} ${pair.to}` : null,
  );
  const patches = new Map<string, Patch>();
  let wanted = [...new Set(headings)].filter((each): each is string => HEADING.test(each ?? ""));
  while (wanted.length > 0) {
    // Git skips a missing tree but exits on a missing blob, so the remaining pairs need a new process.
    const diedAt = await readInto(patches, root, wanted, window);
    wanted = diedAt === null ? [] : wanted.slice(wanted.indexOf(diedAt) + 1);
  }
  return headings.map((heading) => (heading === null ? emptyPatch("") : (patches.get(heading) ?? "lost")));
}

/** Resolves to the heading at which git died, if it did. */
async function readInto(patches: Map<string, Patch>, root: string, headings: string[], window: Window) {
  const args = [...SETTINGS.flatMap((setting) => ["-c", setting]), ...COMMAND.split(" ")];
  const git = spawn("git", args, { cwd: root, stdio: ["pipe", "pipe", "ignore"] });
  // Git fails to start if the project's folder is gone, and that counts as an exit.
  const exit = new Promise((resolve) => git.on("close", resolve).on("error", resolve));
  git.stdin.on("error", () => {}).end(`${headings.join("\n")}\n`);

  let current: PatchParser | undefined;
  readLines(git.stdout, Number.POSITIVE_INFINITY, (lines) => {
    for (const line of lines) {
      if (HEADING.test(line)) {
        current = new PatchParser(line, window);
        patches.set(line, current.patch);
      } else current?.add(line);
    }
  });
  if ((await exit) === 0 || !current) return null;
  patches.delete(current.patch.id);
  return current.patch.id;
}

function emptyPatch(id: string): Patch {
  return { id, files: 0, added: 0, removed: 0, listed: [] };
}

/** Parses one diff line by line. The counts of all the files come before the first file's hunks. */
class PatchParser {
  readonly patch: Patch;
  readonly #window: Window;
  readonly #indexes = new Map<string, number>();
  #part: "counts" | "header" | "hunks" = "counts";
  #index = -1;
  /** These are the numbers of the next line in the old file and in the new one. */
  #next = { old: 0, new: 0 };
  #used = { byFile: 0, byAll: 0 };
  #skipped = 0;

  constructor(id: string, window: Window) {
    this.patch = emptyPatch(id);
    this.#window = window;
  }

  add(line: string): void {
    if (line.startsWith("diff --git ")) this.#beginFile(line.slice("diff --git ".length));
    else if (this.#part === "counts") this.#count(line);
    else if (line.startsWith("@@")) this.#beginHunk(line);
    else if (this.#part === "hunks") this.#addToHunk(line);
    else this.#addToHeader(line);
  }

  #count(line: string): void {
    const [plus, minus, path] = line.split("\t");
    if (path === undefined) return;
    const [added, removed] = plus === "-" ? [null, null] : [Number(plus), Number(minus)];
    this.#indexes.set(path, this.patch.files++);
    this.patch.added += added ?? 0;
    this.patch.removed += removed ?? 0;
    this.patch.listed.push({ path, added, removed, change: null, lines: [], isCut: false });
  }

  /** Without renames, the header has the same name twice with a space between. */
  #beginFile(names: string): void {
    this.#part = "header";
    this.#index = this.#indexes.get(names.slice(0, (names.length - 1) / 2)) ?? -1;
    this.#used.byFile = 0;
  }

  #addToHeader(line: string): void {
    const file = this.patch.listed[this.#index];
    const change = (["new", "deleted"] as const).find((word) => line.startsWith(word));
    // A file that becomes a link is deleted first, and then made anew.
    if (file && change) file.change = file.change ? null : change;
    if (!/^(?:index|---|\+\+\+|new file mode 100644)(?: |$)/.test(line)) this.#keep({ kind: "note", text: line });
  }

  #beginHunk(line: string): void {
    const [, old, now] = /^@@ -(\d+)\S* \+(\d+)/.exec(line) ?? [];
    this.#part = "hunks";
    this.#next = { old: Number(old), new: Number(now) };
    this.#keep({ kind: "note", text: line });
  }

  #addToHunk(line: string): void {
    // Under `diff.suppressBlankEmpty`, an empty line of context has no sign.
    const kind = KINDS[(line.charAt(0) || " ") as keyof typeof KINDS];
    const number = kind === "removed" ? this.#next.old : this.#next.new;
    this.#keep(kind ? { kind, text: line.slice(1), number } : { kind: "note", text: line });
    if (kind === "removed" || kind === "context") this.#next.old++;
    if (kind === "added" || kind === "context") this.#next.new++;
  }

  #keep(line: DiffLine): void {
    const { size, page } = this.#window;
    const file = this.patch.listed[this.#index];
    if (!file || file.isCut || (page && (page.file !== this.#index || this.#skipped++ < page.skip))) return;
    const { byFile, byAll } = this.#used;
    const fits = byFile + sizeOf(line) <= size && byAll <= size * LARGE_FILES_KEPT;
    // A page has at least one line, however long that is.
    file.isCut = !fits && !(page && file.lines.length === 0);
    if (file.isCut) return;
    file.lines.push(line);
    this.#used = { byFile: byFile + sizeOf(line), byAll: byAll + sizeOf(line) };
  }
}

/**
 * Cuts the files of some diffs until they fit a size, and returns how much of it is left. The smallest files stay whole,
 * so that a lock file cannot crowd out the code. The others keep their first lines while there is room.
 */
export function cutToFit(diffs: Diff[], size: number): number {
  const total = (lines: DiffLine[]): number => lines.reduce((sum, line) => sum + sizeOf(line), 0);
  const files = diffs.flatMap((diff) => (diff === "lost" ? [] : diff.listed));
  const sized = files.map((file) => ({ file, own: file.isCut ? Number.MAX_SAFE_INTEGER : total(file.lines) }));
  let left = size;
  for (const { file, own } of sized.sort((a, b) => a.own - b.own)) {
    if (own > left) {
      const preview = file.lines.slice(0, PREVIEW_LINES);
      while (total(preview) > Math.min(left, PREVIEW_SIZE)) preview.pop();
      Object.assign(file, { lines: preview, isCut: true });
    }
    left -= total(file.lines);
  }
  return left;
}
