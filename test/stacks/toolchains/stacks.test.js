import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ignoringErrors } from "../../../src/system/ignore-errors.ts";
import { findings, writing } from "../../proof/by-test.js";
import { expect, taskList, test, until } from "../../support/test.js";
import * as compiled from "./projects/compiled.js";
import { dotnet } from "./projects/dotnet.js";
import * as javascript from "./projects/javascript.js";
import * as php from "./projects/php.js";
import * as python from "./projects/python.js";
import * as ruby from "./projects/ruby.js";
import * as taskRunners from "./projects/task-runners.js";

const PROJECTS = { dotnet, ...compiled, ...ruby, ...php, ...javascript, ...python, ...taskRunners };
const [POSITIVE, ZERO, NEGATIVE] = [
  ["positive", 2, 2],
  ["zero", 0, 0],
  ["negative", -3, 3],
];

/** Debian's build of a tool comes first. Only the tool gets the machine's other programs on its PATH. */
function addTool(p, name) {
  const path = ["/usr/bin", ...process.env.PATH.split(":")].map((folder) => join(folder, name)).find(existsSync);
  if (!path) throw new Error(`The tests need ${name}, which is not on PATH.`);
  p.write({ [`../bin/${name}`]: `#!/bin/sh\nPATH="/usr/bin:/bin:${p.bin}" exec "${path}" "$@"\n` });
}

/** A build server's command line does not name the project, but it has the sandpit's variables. */
function daemons(p) {
  const read = (pid, file) => ignoringErrors(() => readFileSync(`/proc/${pid}/${file}`, "utf8")) ?? "";
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && read(pid, "environ").includes(`OUT=${p.out}`))
    .map((pid) => read(pid, "cmdline"));
}

test.concurrent.for(Object.keys(PROJECTS))(
  "%s: a break and a deleted test are refused, and a fix with a test is proven",
  async (name, { project }) => {
    const { tools, files, same = "n", fixed, proof, install, env } = PROJECTS[name];
    const p = project({ "TASKS.md": taskList(1), ...files(same, [POSITIVE, ZERO]) }, { proof: true });
    for (const tool of tools) addTool(p, tool);
    Object.assign(p.env, env?.(p));
    if (install) p.sh(`${install} && git add -A && git commit -q --allow-empty -m install`);
    const good = files(fixed, [POSITIVE, ZERO, NEGATIVE]);
    writing(p, [files(`${same} + 1`, [POSITIVE, ZERO]), files(fixed, [POSITIVE]), good]);

    expect(await p.run()).toExit(0);
    expect(p.calls()).toBe(3);
    expect(p.prompt(2)).toMatch(/positive/);
    expect(p.prompt(3)).toMatch(/zero.* was deleted|no longer runs "zero"/);
    expect(findings(p)).toEqual([`T1 proves: "${proof}" failed on the old source`]);
    for (const [path, text] of Object.entries(good)) expect(p.git("show", `HEAD:${path}`)).toBe(text.trimEnd());
    expect(p.tracked().filter((path) => !(path in good) && !path.endsWith(".lock"))).toEqual(["TASKS.md"]);
    await until(
      () => daemons(p).length === 0,
      () => `these to end: ${daemons(p)}`,
    );
  },
);
