// An agent that needs no model: each task, such as "Rename oldName to newName", is done by a rule.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "afk-ralph";

/** @type {import("afk-ralph").Agent} */
const renamer = {
  name: "renamer",
  async call({ prompt, cwd, signal, exec, log }) {
    const [, from, to] = /Rename (\w+) to (\w+)/.exec(prompt.split("## Your task")[1] ?? "") ?? [];
    if (!from || !to) return "BLOCKED: I can only rename things.";
    const { stdout } = await exec(["git", "grep", "--untracked", "-lwz", from, "--", "*.js"]);
    for (const file of stdout.split("\0").slice(0, -1)) {
      const text = await readFile(join(cwd, file), "utf8");
      await writeFile(join(cwd, file), text.replace(new RegExp(`\\b${from}\\b`, "g"), to), { signal });
      log(`Changed ${file}`);
    }
    return "<promise>TASK_DONE</promise>";
  },
};

const result = await run({ agent: renamer });
console.log(result.reason);
process.exitCode = result.exitCode;
