import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CLAIM = "<promise>TASK_DONE</promise>";

/** The built package, by its name and through Node's own loader. */
export const library = createRequire(import.meta.url)("afk-ralph");

export const run = (p, options) =>
  library.run({ cwd: p.dir, env: p.env, ...(!p.proof && { proof: "off" }), ...options });
export const resume = (p, options) => library.resume({ cwd: p.dir, env: p.env, ...options });

export const agentOf = (call) => ({ name: "mine", call });

/** Writes a file for its task, and claims it. */
export const worker = agentOf(async ({ cwd, taskId }) => {
  writeFileSync(join(cwd, `${taskId}.txt`), taskId);
  return CLAIM;
});

/** A source in memory with the tasks A, B and so on. `heard` has each update. */
export function sourceOf(count, changes = {}) {
  const tasks = [..."ABCDEF".slice(0, count)].map((id) => ({ id, title: `Do ${id}`, status: "open", ...changes[id] }));
  return {
    name: "memory",
    tasks,
    heard: [],
    comments: [],
    list: () => tasks,
    update(id, status) {
      this.heard.push(`${id} ${status}`);
      tasks.find((task) => task.id === id).status = status;
    },
    comment(id, note) {
      this.comments.push({ id, note });
    },
  };
}

/** Runs a file in a process of its own, in the project. */
export function startFile(p, file, ...args) {
  const child = spawn(process.execPath, [file, ...args], { cwd: p.dir, env: p.env, stdio: ["ignore", "pipe", "pipe"] });
  p.running.add(child);
  const done = Promise.all([once(child, "close"), text(child.stdout), text(child.stderr)]);
  return { child, done: done.then(([[code], stdout, stderr]) => ({ code, stdout, stderr })) };
}

/** A folder outside the project, with the package among its dependencies. */
export function consumerFolder(p) {
  const folder = join(p.base, "consumer");
  mkdirSync(join(folder, "node_modules", "@types"), { recursive: true });
  symlinkSync(ROOT, join(folder, "node_modules", "afk-ralph"));
  symlinkSync(join(ROOT, "node_modules", "@types", "node"), join(folder, "node_modules", "@types", "node"));
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  return folder;
}

export function startProgram(p, code) {
  const file = join(consumerFolder(p), "program.js");
  writeFileSync(file, `import { run } from "afk-ralph";\n${code}`);
  return startFile(p, file);
}
