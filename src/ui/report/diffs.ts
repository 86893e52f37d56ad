import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MachineError } from "../../core/errors.ts";
import { clip } from "../../core/text.ts";
import type { Span } from "../../core/timeline.ts";
import { type Change, Git } from "../../system/git/git.ts";
import { readLines } from "../../system/process/lines.ts";
import { inTemporaryFolder } from "../../system/process/scratch.ts";
import type { Diff, Patch } from "./model.ts";

export interface TreePair {
  from: string;
  to: string;
}

/** Git treats a file above `bigFileThreshold` as binary, and so spends no time on its lines. */
const SETTINGS = ["core.quotePath=false", "core.bigFileThreshold=2m", "core.fsmonitor=false"];
const COMMAND =
  "diff-tree --stdin -r --numstat --patch --no-prefix --no-renames --no-color --no-ext-diff --no-textconv --ignore-submodules=none";
const HEADING = /^[\da-f]{40,64} [\da-f]{40,64}$/;
const LONGEST_READ = 20_000;
const LONGEST_LINE = 500;
const MOST_LISTED = 200;
/** The markup around a block counts as this many characters. */
const BLOCK_COST = 20;
/** A file may use only its share of the remaining budget, so that a lock file cannot crowd out the files after it. */
const MOST_SHARES = 3;
const KINDS = { "+": "added", "-": "removed", "@": "hunk" } as const;

/**
 * Returns the trees that show an iteration's work. An approval also keeps what was committed with no change to a file,
 * as by `git rm --cached`, so for held work those paths are shown as the commits have them.
 */
export async function treesOfSpan(root: string, { before, work, approval }: Span): Promise<TreePair> {
  const files = { from: before.tree, to: work.tree };
  if (!approval) return files;
  const git = new Git(root, process.env);
  try {
    const edited = new Set(await git.changedPaths(before.tree, work.tree));
    const unseen = (await git.diff(before.head, work.head)).filter(({ path }) => !edited.has(path));
    if (unseen.length === 0) return files;
    const reversed = unseen.map(({ path, from, to }) => ({ path, from: to, to: from }));
    return { from: await patched(git, before.tree, reversed), to: await patched(git, work.tree, unseen) };
  } catch (error) {
    // Git no longer has the snapshots, which the caller finds out and explains.
    if (MachineError.describe(error) === null) throw error;
    return files;
  }
}

function patched(git: Git, tree: string, changes: Change[]): Promise<string> {
  return inTemporaryFolder(join(tmpdir(), "ralph-diff-"), async (folder) => {
    const index = join(folder, "index");
    await git.run(["read-tree", tree], { index });
    await git.setEntries(changes, index);
    return git.run(["write-tree"], { index });
  });
}

/** Reads the diffs between pairs of trees from one git process, and cuts each to about `budget` characters. */
export async function readDiffs(root: string, pairs: (TreePair | null)[], budget: number): Promise<(Diff | null)[]> {
  const heading = ({ from, to }: TreePair): string => `${from} ${to}`;
  const changed = pairs.flatMap((pair) => (pair && pair.from !== pair.to ? heading(pair) : []));
  const patches = new Map<string, Patch>();
  let wanted = [...new Set(changed)].filter((each) => HEADING.test(each));
  while (wanted.length > 0) {
    // Git skips a missing tree but exits on a missing blob, so the remaining pairs need a new process.
    const diedAt = await readInto(patches, root, wanted, budget);
    wanted = diedAt === null ? [] : wanted.slice(wanted.indexOf(diedAt) + 1);
  }
  return pairs.map((pair) => pair && (pair.from === pair.to ? emptyPatch() : (patches.get(heading(pair)) ?? "lost")));
}

/** Resolves to the heading at which git died, if it did. */
async function readInto(patches: Map<string, Patch>, root: string, headings: string[], budget: number) {
  const args = [...SETTINGS.flatMap((setting) => ["-c", setting]), ...COMMAND.split(" ")];
  const git = spawn("git", args, { cwd: root, stdio: ["pipe", "pipe", "ignore"] });
  // Git fails to start if the project's folder is gone, and that counts as an exit.
  const exit = new Promise((resolve) => git.on("close", resolve).on("error", resolve));
  git.stdin.on("error", () => {}).end(`${headings.join("\n")}\n`);

  let current: { heading: string; add(line: string): void } | undefined;
  readLines(git.stdout, LONGEST_READ, (lines) => {
    for (const line of lines) {
      if (HEADING.test(line)) {
        const patch = emptyPatch();
        patches.set(line, patch);
        current = { heading: line, add: patchParser(patch, budget) };
      } else current?.add(line);
    }
  });
  if ((await exit) === 0 || !current) return null;
  patches.delete(current.heading);
  return current.heading;
}

function emptyPatch(): Patch {
  return { files: 0, added: 0, removed: 0, listed: [], blocks: [], isCut: false };
}

/** Returns a function that parses one diff line by line. The counts for each file come before the patch. */
function patchParser(patch: Patch, budget: number): (line: string) => void {
  let part: "counts" | "header" | "hunks" = "counts";
  let left = budget;
  let filesSeen = 0;
  /** The current file must leave this part of the budget for the others. */
  let reserved = 0;
  let isFileCut = false;
  const keep = (kind: Patch["blocks"][number]["kind"], line: string): void => {
    if (isFileCut) return;
    const text = clip(line, LONGEST_LINE);
    const last = patch.blocks.at(-1);
    const joins = last?.kind === kind && kind !== "file";
    left -= text.length + (joins ? 1 : BLOCK_COST);
    isFileCut = left < reserved;
    patch.isCut ||= isFileCut || text !== line;
    if (joins) last.text += `\n${text}`;
    else patch.blocks.push({ kind, text });
    if (isFileCut) patch.blocks.push({ kind: "hunk", text: "…" });
  };
  return (line) => {
    if (line.startsWith("diff --git ")) {
      part = "header";
      isFileCut = left <= 0;
      patch.isCut ||= isFileCut;
      reserved = left * (1 - 1 / Math.max(1, Math.min(patch.files - filesSeen++, MOST_SHARES)));
      // Without renames, the header has the same name twice with a space between.
      const names = line.slice("diff --git ".length);
      keep("file", names.slice(0, (names.length - 1) / 2));
    } else if (part === "counts") {
      if (line) countFile(patch, line);
    } else if (part === "hunks" || line.startsWith("@@")) {
      part = "hunks";
      keep(KINDS[line.charAt(0) as keyof typeof KINDS] ?? "context", line);
    } else if (!/^(?:index|---|\+\+\+|new file mode 100644)(?: |$)/.test(line)) keep("hunk", line);
  };
}

function countFile(patch: Patch, line: string): void {
  const [plus, minus, path = ""] = line.split("\t");
  const [added, removed] = plus === "-" ? [null, null] : [Number(plus), Number(minus)];
  patch.files++;
  patch.added += added ?? 0;
  patch.removed += removed ?? 0;
  if (patch.listed.length < MOST_LISTED) patch.listed.push({ path, added, removed });
}
