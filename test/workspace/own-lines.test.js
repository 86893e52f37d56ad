import { Git } from "../../src/system/git/git.ts";
import { withoutOwnEdits } from "../../src/system/git/own-lines.ts";
import { expect, test } from "../support/test.js";

// After the first version of a file, own edits and someone else's take turns. Null stands for no file.
const CASES = [
  [["a\n", "a\n1\n", "a\n1\nu\n", "a\n1\nu\n2\n"], "a\nu\n"],
  [["a\nb\nc\n", "a\nc\n", "u\na\nc\n", "u\na\n"], "u\na\nb\nc\n"],
  [["a\r\nb\r\n", "a\r\nB\r\n", "é\r\na\r\nB\r\n", "é\r\na\r\nBB\r\n"], "é\r\na\r\nb\r\n"],
  [["a", "1", "1\nu", "2\nu"], "a\nu"],
  [[null, "1\n", null, "2\n"], null],
  [[null, "1\n", "1\nu\n", "2\nu\n"], "u\n"],
  [["a\n", "a\n1\n", "a\n", "a\n2\n"], "a\n"],
  [["\0a", "\0b", "\0c", "\0d"], "\0a"],
];

test("a file without the own edits keeps everyone else's lines", async ({ project }) => {
  const p = project();
  const git = new Git(p.dir, p.env);
  const entryOf = async (input) =>
    input === null ? null : { mode: "100644", id: await git.run(["hash-object", "-w", "--stdin"], { input }) };
  for (const [texts, wanted] of CASES) {
    const [first, ...later] = await Promise.all(texts.map(entryOf));
    const versions = later.map((entry, at) => ({ entry, isOwn: at % 2 === 0 }));
    const result = await withoutOwnEdits(git, first, versions);
    expect(result && String((await git.blobs([result.id]))[0]), JSON.stringify(texts)).toBe(wanted);
  }
});
