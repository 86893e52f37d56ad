import { groupBy } from "../../core/lists.ts";
import type { Change, Entry, Git } from "./git.ts";

const FOLDER = "40000";
const SUBMODULE = "160000";

/** A path is split at its slashes. Each character of a name stands for one byte, since a name need not be UTF-8. */
interface Edit {
  names: string[];
  to: Entry | null;
}

/** Returns a tree with the `to` side of each change. It rewrites only the folders above those, and needs no index. */
export async function patchedTree(git: Git, tree: string, changes: readonly Change[]): Promise<string> {
  const edits = changes.map(({ path, to }) => ({ names: Buffer.from(path).toString("latin1").split("/"), to }));
  return (await patch(git, await git.treeOf(tree), edits)) ?? git.treeish(null);
}

/** Resolves to null if nothing is left in the folder. */
async function patch(git: Git, tree: string | null, edits: Edit[]): Promise<string | null> {
  const entries = tree === null ? new Map<string, Entry>() : await readTree(git, tree);
  for (const [name, own] of groupBy(edits, ({ names }) => names[0] ?? null)) {
    const old = entries.get(name);
    const below = own.flatMap(({ names, to }) => (names.length > 1 ? { names: names.slice(1), to } : []));
    const file = own.findLast(({ names }) => names.length === 1);
    const oldFolder = old?.mode === FOLDER ? old.id : null;
    const id = below.length > 0 ? await patch(git, oldFolder, below) : oldFolder;
    // A file and a folder may take each other's place.
    const entry = file?.to ?? (id ? { mode: FOLDER, id } : file || oldFolder ? undefined : old);
    if (entry) entries.set(name, entry);
    else entries.delete(name);
  }
  return entries.size > 0 ? git.makeTree([...entries].map(lineOf)) : null;
}

/** Each entry is its mode, which some tools pad with zeros, a space, its name, a zero byte, and the bytes of its id. */
async function readTree(git: Git, tree: string): Promise<Map<string, Entry>> {
  const stored = (await git.blobs([tree]))[0]?.toString("latin1") ?? "";
  const records = stored.matchAll(new RegExp(String.raw`0*(\d+) ([^\0]+)\0(.{${tree.length / 2}})`, "gs"));
  const hex = (bytes: string): string => Buffer.from(bytes, "latin1").toString("hex");
  return new Map(Array.from(records, ([, mode = "", name = "", id = ""]) => [name, { mode, id: hex(id) }]));
}

function lineOf([name, { mode, id }]: [string, Entry]): string {
  const type = mode === FOLDER ? "tree" : mode === SUBMODULE ? "commit" : "blob";
  const escaped = name.replace(/[^\w .-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `${mode} ${type} ${id}\t"${escaped}"`;
}
