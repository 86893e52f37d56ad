import { Git, reversed } from "../../src/system/git/git.ts";
import { patchedTree } from "../../src/system/git/patched-tree.ts";
import { expect, test } from "../support/test.js";

const STEPS = [
  // The file whose name is not UTF-8 never changes, and must come through each rewrite of its folder.
  String.raw`mkdir -p a/b; echo 1 > a/b/c; echo 2 > 'a/é "x"\y'; echo 3 > a.b; ln -s a link; git add -A`,
  "rm -r a/b; echo 4 > a/b; chmod +x a.b; git add -A",
  `rm a.b; mkdir a.b; echo 5 > a.b/c; git add -A; git update-index --add --cacheinfo 160000,${"1".repeat(40)},module`,
  "git rm -qrf --cached a a.b link module",
];

test("a tree with another's changes is that other tree", async ({ project }) => {
  const p = project();
  const git = new Git(p.dir, p.env);
  const odd = String.raw`git update-index --add --cacheinfo "100644,$(git hash-object -w /dev/null),$(printf 'caf\351')"`;
  const trees = ["true", ...STEPS].map((step) => p.sh(`${step}; ${odd}; git write-tree`));
  for (const from of trees)
    for (const to of trees) expect(await patchedTree(git, from, await git.diff(from, to))).toBe(to);

  const only = p.sh("git read-tree --empty; git add a; git write-tree");
  const emptied = await patchedTree(git, only, (await git.diff(null, only)).map(reversed));
  expect(emptied).toBe(await git.treeish(null));
});

test("a tree is patched though another tool has padded its modes with zeros", async ({ project }) => {
  const p = project({ "a/b": "1" });
  const git = new Git(p.dir, p.env);
  const pad = "{ printf 0; git cat-file tree HEAD; } | git hash-object -w -t tree --literally --stdin";
  const [from, to] = [p.sh(pad), p.sh("echo 2 > a/c; git add -A; git write-tree")];
  expect(await patchedTree(git, from, await git.diff(from, to))).toBe(to);
});
