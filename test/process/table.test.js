import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { commandMark, markCommand, markEnvironment, newOwnerMark } from "../../src/system/process/marks.ts";
import { listProcesses, listWithPs } from "../../src/system/process/table.ts";
import { ProcessTree } from "../../src/system/process/tree.ts";

test.for([listProcesses, listWithPs])(
  "%o gives a process its parent, its group, a lasting start and its marks",
  async (list) => {
    const env = markEnvironment(markEnvironment({}, "111"), "222");
    const child = spawn("/bin/sh", ["-c", "echo ready; read line"], { env, detached: true });
    await once(child.stdout, "data");
    const find = () => list().find(({ pid }) => pid === child.pid);

    expect(find()).toMatchObject({ parent: process.pid, group: child.pid, started: find().started });
    expect(find().marks()).toEqual(expect.arrayContaining(["111", "222"]));
    child.stdin.end();
    await once(child, "exit");
    expect(find()).toBeUndefined();
  },
);

// With no mark in any environment, `ps` shows here what it shows of a system program on macOS.
test("on macOS, a shell whose environment is hidden is ended by its owner's mark, with its orphans", async () => {
  const start = async (owner) => {
    const argv = ["/bin/sh", "-c", "(/bin/sleep 600 &); wait; echo ready; read line"];
    const child = spawn("/bin/sh", markCommand(argv, commandMark(owner, 1), "darwin"), { env: {}, detached: true });
    await once(child.stdout, "data");
    return () => listWithPs().filter(({ group }) => group === child.pid);
  };
  const [owner, stranger] = [newOwnerMark(), newOwnerMark()];
  const [ours, theirs] = [await start(owner), await start(stranger)];

  await new ProcessTree(owner, undefined, listWithPs).end();
  expect([ours().length, theirs().length >= 3]).toEqual([0, true]);
  await new ProcessTree(stranger, undefined, listWithPs).end();
});
