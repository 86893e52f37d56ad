import { randomUUID } from "node:crypto";
import { MachineError } from "../../core/errors.ts";
import { LongLivedProcess } from "../process/long-lived.ts";
import { workTreeStamp } from "./git-stamps.ts";
import { Recent } from "./recent.ts";

/** Each answers a line at a time. To a line that names no object, it answers with that line and `echo`. */
const READERS = {
  names: { args: ["cat-file", "--batch-check"], echo: " missing\n" },
  contents: { args: ["cat-file", "--batch=%(objectsize)"], echo: " missing\n" },
  diffs: { args: ["diff-tree", "--stdin", "-r", "-z"], echo: "\n" },
};
type Reader = keyof typeof READERS;

const OBJECT_ID = /^[\da-f]{40,}$/;

/** Reads a repository through git processes that stay, since starting one costs far more than an answer. */
export class Objects {
  readonly #git: string[];
  readonly #place: { cwd: string; env: NodeJS.ProcessEnv };
  readonly #readers = new Map<Reader, { resident: LongLivedProcess; stamp: string }>();
  readonly #trees = new Recent<string>(32);
  #turn: Promise<unknown> = Promise.resolve();

  /** `git` is the command, with its settings. */
  constructor(git: string[], root: string, env: NodeJS.ProcessEnv) {
    this.#git = git;
    this.#place = { cwd: root, env };
  }

  /** Git reads a ref anew each time. Null when there is no commit, or no repository. */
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

  /** The raw diff of two trees. */
  async diff(from: string, to: string): Promise<string> {
    const pair = `${from} ${to}`;
    const output = String(await this.#ask("diffs", [pair]));
    if (!output.startsWith(pair)) throw missing(`${from} or ${to}`);
    return output.slice(pair.length);
  }

  async sizes(ids: string[]): Promise<Map<string, number>> {
    const rows = String(await this.#ask("names", ids)).matchAll(/^(\w+) blob (\d+)$/gm);
    return new Map(Array.from(rows, ([, id = "", size]) => [id, Number(size)]));
  }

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

  async #ask(reader: Reader, lines: string[]): Promise<Buffer> {
    if (lines.length === 0) return Buffer.alloc(0);
    const { args, echo } = READERS[reader];
    const end = `end-${randomUUID()}`;
    const send = () => this.#resident(reader).ask(`${lines.join("\n")}\n${end}\n`, end + echo);
    // A reader may have been ended while it waited, so a new one gets a second try.
    const answer = this.#turn.then(send).then((first) => (first.stdout ? first : send()));
    this.#turn = answer.catch(() => {});
    const { stdout, stderr } = await answer;
    if (!stdout) throw new MachineError(`git ${args[0]} failed: ${stderr.trim() || "it was ended"}`);
    return stdout;
  }

  #resident(reader: Reader): LongLivedProcess {
    const stamp = workTreeStamp(this.#place.cwd);
    const last = this.#readers.get(reader);
    if (last?.stamp === stamp && !last.resident.isGone) return last.resident;
    last?.resident.retire();
    const resident = new LongLivedProcess([...this.#git, ...READERS[reader].args], this.#place);
    this.#readers.set(reader, { resident, stamp });
    return resident;
  }
}

function missing(id: string): MachineError {
  return new MachineError(`git failed: the object ${id} is missing`);
}
