import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { markEnvironment } from "../../src/process/marks.ts";
import { listProcesses, listWithPs } from "../../src/process/table.ts";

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
