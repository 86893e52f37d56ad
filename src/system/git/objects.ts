import { randomUUID } from "node:crypto";
import { MachineError } from "../../core/errors.ts";
import { LongLivedProcess } from "../process/long-lived.ts";
import { LruCache, workTreeIdentity } from "./cache.ts";

/** Each reader answers a line at a time. If a line names no object, it answers with that line and `echo`. */
const READERS = {
  names: { args: ["cat-file", "--batch-check"], echo: " missing\n" },
  contents: { args: ["cat-file", "--batch=%(objectsize)"], echo: " missing\n" },
  diffs: { args: ["diff-tree", "--stdin", "-r", "-z"], echo: "\n" },
  trees: { args: ["mktree", "--batch"], echo: "\n" },
};
type Reader = keyof typeof READERS;

const OBJECT_ID = /^[\da-f]{40,}$/;

/** Reads a repository through long-lived git processes, since starting one costs far more than an answer. */
export class ObjectReader {
  readonly root: string;
  readonly env: NodeJS.ProcessEnv;
  readonly #command: string[];
  readonly #readers = new Map<Reader, { child: LongLivedProcess; identity: string }>();
  readonly #trees = new LruCache<string>(32);
  #queue: Promise<unknown> = Promise.resolve();

  constructor(command: string[], root: string, env: NodeJS.ProcessEnv) {
    this.#command = command;
    this.root = root;
    this.env = env;
  }

  /** Resolves to null if there is no commit, or no repository. Git reads the ref anew each time. */
  async head(): Promise<string | null> {
    const answer = await this.#ask("names", ["HEAD"]).catch(() => "");
    return /^(\w+) commit /.exec(answer.toString())?.[1] ?? null;
  }

  treeOf(name: string): Promise<string> {
    const find = async (): Promise<string> => {
      const [, tree] = /^(\w+) tree /.exec(String(await this.#ask("names", [`${name}^{tree}`]))) ?? [];
      if (!tree) throw missing(name);
      return tree;
    };
    return OBJECT_ID.test(name) ? this.#trees.get(name, find) : find();
  }

  protected async rawDiff(from: string, to: string): Promise<string> {
    const pair = `${from} ${to}`;
    const output = String(await this.#ask("diffs", [pair]));
    if (!output.startsWith(pair)) throw missing(`${from} or ${to}`);
    return output.slice(pair.length);
  }

  /** Returns the sizes of those objects that are blobs, by id. */
  async sizes(ids: string[]): Promise<Map<string, number>> {
    const rows = String(await this.#ask("names", ids)).matchAll(/^(\w+) blob (\d+)$/gm);
    return new Map(Array.from(rows, ([, id = "", size]) => [id, Number(size)]));
  }

  /** Returns the contents of blobs, in the order of their ids. */
  async blobs(ids: string[]): Promise<Buffer[]> {
    const output = await this.#ask("contents", ids);
    let at = 0;
    return ids.map((id) => {
      const start = output.indexOf("\n", at) + 1;
      const size = Number(output.toString("latin1", at, start));
      if (Number.isNaN(size)) throw missing(id);
      at = start + size + 1;
      return output.subarray(start, start + size);
    });
  }

  /** Stores a tree, given as the lines that `git ls-tree` would print, and resolves to its id. */
  async makeTree(lines: string[]): Promise<string> {
    return String(await this.#request("trees", `${lines.join("\n")}\n\n`, ""));
  }

  async #ask(reader: Reader, lines: string[]): Promise<Buffer> {
    if (lines.length === 0) return Buffer.alloc(0);
    const end = `end-${randomUUID()}`;
    return this.#request(reader, `${lines.join("\n")}\n${end}\n`, end);
  }

  async #request(reader: Reader, input: string, end: string): Promise<Buffer> {
    const { args, echo } = READERS[reader];
    const send = () => this.#processFor(reader).ask(input, end + echo);
    // A reader may have been ended while it waited, so a new one gets a second try.
    const answer = this.#queue.then(send).then((first) => (first.stdout ? first : send()));
    this.#queue = answer.catch(() => {});
    const { stdout, stderr } = await answer;
    if (!stdout) throw new MachineError(`git ${args[0]} failed: ${stderr.trim() || "it was ended"}`);
    return stdout;
  }

  #processFor(reader: Reader): LongLivedProcess {
    const identity = workTreeIdentity(this.root);
    const last = this.#readers.get(reader);
    if (last?.identity === identity && !last.child.isClosed) return last.child;
    last?.child.close();
    const child = new LongLivedProcess([...this.#command, ...READERS[reader].args], { cwd: this.root, env: this.env });
    this.#readers.set(reader, { child, identity });
    return child;
  }
}

function missing(id: string): MachineError {
  return new MachineError(`git failed: the object ${id} is missing`);
}
