// Takes the tasks from a JSON file outside the project: node task-source.js ../backlog.json
import { readFile, rename, writeFile } from "node:fs/promises";
import { run } from "afk-ralph";

const [, , file = "../backlog.json"] = process.argv;

/** @type {import("afk-ralph").TaskSource} */
const backlog = {
  name: "backlog",
  list: async () => JSON.parse(await readFile(file, "utf8")),
  async update(id, status, signal) {
    const tasks = (await this.list(signal)).map((task) => (task.id === id ? { ...task, status } : task));
    await writeFile(`${file}.new`, JSON.stringify(tasks, null, 2));
    await rename(`${file}.new`, file);
  },
};

const result = await run({ tasks: backlog });
console.log(result.reason);
process.exitCode = result.exitCode;
