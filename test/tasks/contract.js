import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { bareTask, readyTasks } from "../../src/core/tasks.ts";
import { openTaskSource } from "../../src/tasks/sources.ts";

/**
 * @typedef {object} Seed A task as a person enters it.
 * @property {string} title
 * @property {string} [body] One line of description.
 * @property {number[]} [after] The positions of the earlier seeds that it waits for.
 */

export const THREE = [{ title: "Sand" }, { title: "Paint", body: "Two coats of white." }, { title: "Wax" }];
export const done = (...titles) => THREE.map((seed) => ({ ...seed, done: titles.includes(seed.title) }));

/** Uses a source as a run does: it remembers the tasks, and the list as it last left it. */
class Visitor {
  known = [];
  backup = null;

  constructor(source) {
    this.source = source;
  }

  async look() {
    const plan = await this.source.read(this.known);
    this.known = plan.tasks.map(bareTask);
    this.backup = plan.backup;
    return plan;
  }

  /** `statuses` go by title. The other tasks are wanted as they were last seen. */
  write(statuses = {}) {
    const wanted = this.known.map((task) => ({ ...task, status: statuses[task.title] ?? task.status }));
    return this.source.write(wanted, this.backup);
  }

  async mark(statuses) {
    await this.write(statuses);
    return this.look();
  }
}

export async function visit(source) {
  const run = new Visitor(source);
  return { run, first: await run.look() };
}

const listing = ({ tasks }) => tasks.map(({ status, title }) => `${status} ${title}`);
const ids = ({ tasks }) => tasks.map(({ id }) => id);
const ready = ({ tasks }) => readyTasks(tasks).map(({ title }) => title);

/**
 * What a run relies on, from every task source.
 * @param {string} name
 * @param {(seeds: Seed[]) => Promise<{source: object, add: (seed: Seed) => unknown}>} make Gives a source that holds
 *   these open tasks and no others, and a way to add one as a person would. It runs inside a test, so it can clean up
 *   with `onTestFinished`.
 * @param {boolean} [hasOnlyTitles] The format has no place for a task's description or its dependencies.
 */
export function taskSourceContract(name, make, hasOnlyTitles = false) {
  const start = async (seeds = THREE) => {
    const { source, add } = await make(seeds);
    return { source, add, ...(await visit(source)) };
  };

  describe(`${name}, as a task source`, () => {
    test("lists its tasks in order, each with its own id and its whole text", async () => {
      const { first } = await start();
      expect(listing(first)).toEqual(["open Sand", "open Paint", "open Wax"]);
      expect(new Set(ids(first)).size).toBe(3);
      expect(first.tasks[1].text).toContain("Paint");
      if (!hasOnlyTitles) expect(first.tasks[1].text).toContain("Two coats of white.");
      expect(first.tasks[0]).toMatchObject({ dependsOn: [], check: null, testsMayChange: false, humanGate: false });
    });

    test("reads the same twice", async () => {
      const { run, first } = await start();
      expect(await run.look()).toMatchObject({ tasks: first.tasks, content: first.content });
    });

    test.for(["in-progress", "done", "blocked"])("keeps %s on one task, and leaves the rest", async (status) => {
      const { run, first } = await start();
      const plan = await run.mark({ Paint: status });
      expect(listing(plan)).toEqual(["open Sand", `${status} Paint`, "open Wax"]);
      expect(ids(plan)).toEqual(ids(first));
      expect(plan.content).toBe(first.content);
    });

    test.for(["in-progress", "done", "blocked"])("opens a task again that was %s", async (status) => {
      const { run, first } = await start();
      await run.mark({ Paint: status });
      expect(listing(await run.mark({ Paint: "open" }))).toEqual(listing(first));
    });

    test("takes the same write twice, as after a crash", async () => {
      const { run } = await start();
      await run.write({ Sand: "done", Paint: "blocked" });
      const plan = await run.mark({ Sand: "done", Paint: "blocked" });
      expect(listing(plan)).toEqual(["done Sand", "blocked Paint", "open Wax"]);
    });

    if (!hasOnlyTitles)
      test("holds a task back until what it depends on is done", async () => {
        const { run, first } = await start([{ title: "Sand" }, { title: "Paint", after: [0] }, { title: "Mow" }]);
        expect(first.tasks[1]).toMatchObject({ dependsOn: [first.tasks[0].id], unknownDependencies: [] });
        expect(ready(first)).toEqual(["Sand", "Mow"]);
        expect(ready(await run.mark({ Sand: "blocked" }))).toEqual(["Mow"]);
        expect(ready(await run.mark({ Sand: "done" }))).toEqual(["Paint", "Mow"]);
      });

    test("picks up a task that is added, even just before a write", async () => {
      const { run, add, first } = await start();
      await add({ title: "Mow" });
      const plan = await run.mark({ Sand: "done" });
      expect(listing(plan)).toEqual(["done Sand", "open Paint", "open Wax", "open Mow"]);
      expect(ids(plan).slice(0, 3)).toEqual(ids(first));
      expect(plan.content).not.toBe(first.content);
    });

    test("reads a backup as the list was then", async () => {
      const { source, run, add, first } = await start();
      await add({ title: "Mow" });
      await run.mark({ Sand: "done" });
      expect(listing(await source.read(run.known, first.backup))).toEqual(listing(first));
    });

    test("reads an empty backup as no tasks, which is what a new run has", async () => {
      const { source } = await start();
      expect((await source.read([], "")).tasks).toEqual([]);
    });

    test("tells two tasks with one title apart", async () => {
      const { source, run, first } = await start([{ title: "Test" }, { title: "Test" }]);
      await source.write([run.known[0], { ...run.known[1], status: "done" }], run.backup);
      run.known[1].status = "done";
      const plan = await run.look();
      expect(listing(plan)).toEqual(["open Test", "done Test"]);
      expect(ids(plan)).toEqual(ids(first));
    });

    test("keeps a title as text", async () => {
      const title = `Say "it's <script>$(touch x)</script>": 实现 \\ # 1`;
      const { run } = await start([{ title }]);
      expect(listing(await run.mark({ [title]: "done" }))).toEqual([`done ${title}`]);
    });
  });
}

/** The ways in which people's editors save one file. */
export const SAVED = {
  "as it is": (text) => text,
  "with a BOM": (text) => `\ufeff${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with tabs": (text) => text.replace(/^(?: {2})+/gm, (indent) => "\t".repeat(indent.length / 2)),
  "with trailing spaces": (text) => text.replaceAll("\n", "  \n"),
  "with no last newline": (text) => text.trimEnd(),
  "with a heading above": (text) => `# The shed\n\n${text}`,
  "with a title above": (text) => `The shed, spring 2026\n\n${text}`,
};

/**
 * The contract of every source, and what a file must do besides.
 * @param {string} name
 * @param {object} format
 * @param {string} format.file
 * @param {(seeds: (Seed & {done?: boolean})[]) => string} format.render The file as a person would write it.
 * @param {number} [format.chain] The longest list that is tried has this many tasks.
 * @param {boolean} [format.hasOnlyTitles]
 */
export function taskFileContract(name, { file, render, chain = 10_000, hasOnlyTitles = false }) {
  const create = (text) => {
    const folder = mkdtempSync(join(inject("scratch"), "list-"));
    const path = join(folder, file);
    mkdirSync(dirname(path), { recursive: true });
    const save = (content) => writeFileSync(path, content);
    save(text);
    return { path, save, source: openTaskSource(folder, file), bytes: () => readFileSync(path, "utf8") };
  };
  const start = async (text) => {
    const made = create(text);
    return { ...made, ...(await visit(made.source)) };
  };

  taskSourceContract(
    name,
    async (seeds) => {
      const { source, save } = create(render(seeds));
      return { source, add: (seed) => save(render([...seeds, seed])) };
    },
    hasOnlyTitles,
  );

  describe.for(Object.entries(SAVED))(`${name}, saved %s`, ([, saved]) => {
    const text = saved(render(THREE));

    test("gives the same tasks", async () => {
      const seeds = [...done("Sand"), { title: "Mow", after: [1, 2] }];
      const [clean, untidy] = await Promise.all([start(render(seeds)), start(saved(render(seeds)))]);
      expect(listing(untidy.first)).toEqual(["done Sand", "open Paint", "open Wax", "open Mow"]);
      expect(untidy.run.known).toEqual(clean.run.known);
    });

    test("differs by its ticks alone once the work is done", async () => {
      const { run, bytes } = await start(text);
      for (const { title } of THREE) {
        for (const status of ["in-progress", "blocked", "open", "in-progress", "done"])
          await run.mark({ [title]: status });
      }
      expect(bytes()).toBe(saved(render(done("Sand", "Paint", "Wax"))));
    });

    test("is as it was once a claim is undone", async () => {
      const { run, save, bytes } = await start(text);
      save(saved(render(done("Sand", "Wax"))));
      await run.write();
      expect(bytes()).toBe(text);
    });

    test.for([[[0]], [[1]], [[2]], [[0, 2]], [[1, 2]]])("gets back the deleted tasks %j", async ([gone]) => {
      const { run, save, bytes } = await start(text);
      save(saved(render(THREE.filter((_, at) => !gone.includes(at)))));
      await run.write();
      expect(bytes()).toBe(text);
    });
  });

  describe(`${name}, as a file`, () => {
    test("leaves out a deleted task that is done, and keeps one that was added", async () => {
      const { run, save } = await start(render(THREE));
      save(render([THREE[2], { title: "Mow" }]));
      const plan = await run.mark({ Sand: "done" });
      expect(listing(plan)).toEqual(["open Paint", "open Wax", "open Mow"]);
    });

    test("gets back every task of an emptied list", async () => {
      const { run, save, first } = await start(render(THREE));
      save(render([]));
      expect(listing(await run.mark())).toEqual(listing(first));
    });

    test("shows a later run that a task is blocked", async () => {
      const { source, run } = await start(render(THREE));
      await run.write({ Paint: "blocked" });
      expect(listing(await source.read([]))).toEqual(["open Sand", "blocked Paint", "open Wax"]);
    });

    test.for([
      ["deleted", rmSync],
      ["spoilt", (path) => writeFileSync(path, Buffer.from([0xff, 0]))],
    ])("is recovered after it was %s", async ([, harm]) => {
      const { source, path, bytes, first } = await start(render(THREE));
      harm(path);
      await expect(source.read([])).rejects.toBeInstanceOf(UsageError);
      await source.recover(first.backup);
      expect(bytes()).toBe(render(THREE));
    });

    if (!hasOnlyTitles)
      test(`takes ${chain} tasks in a chain`, async () => {
        const seeds = Array.from({ length: chain }, (_, at) => ({ title: `Step ${at}`, after: at ? [at - 1] : [] }));
        const { run } = await start(render(seeds));
        expect(ready(await run.mark({ "Step 0": "done" }))).toEqual(["Step 1"]);
      });
  });
}
