// Git stores a link and not what it leads to, so Ralph must not read that for conflict markers or for secrets.
import { execFileSync } from "node:child_process";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GITHUB_TOKEN } from "../secrets/support.js";
import { expect, taskList, test } from "../support/test.js";

const POINTER = "version https://git-lfs.github.com/spec/v1";
const REFUSED = `<<<<<<< ours\n${GITHUB_TOKEN}\n=======\n>>>>>>> theirs\n`;

function hugeFile(path) {
  writeFileSync(path, REFUSED);
  truncateSync(path, 2 ** 30);
}

test.for([
  ["a file outside the project", (path) => writeFileSync(path, REFUSED)],
  ["a huge file", hugeFile],
  ["a FIFO", (path) => execFileSync("mkfifo", [path])],
  ["a device", (path) => execFileSync("ln", ["-s", "/dev/zero", path])],
])("a link to %s is not read in place of a conflicted file or an LFS pointer", async ([, make], { project }) => {
  const p = project({ "TASKS.md": taskList(1), f: "start\n" });
  const target = join(p.bin, "target");
  make(target);
  p.sh(`git switch -qc side; echo side > f; git commit -qam Side
    git switch -q main; echo main > f; git commit -qam Main`);
  p.agent(`git merge side; ln -sf ${target} f; echo '${POINTER}' > a.bin; git add f a.bin; git commit -qm Merged
    ln -sf ${target} a.bin; work; claim`);
  expect(await p.run()).toExit(0);
  expect([p.calls(), p.git("show", "HEAD~:a.bin"), p.git("show", "HEAD:f")]).toEqual([1, POINTER, target]);
});
