import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, test } from "vitest";
import { UsageError } from "../../src/core/errors.ts";
import { openTaskSource } from "../../src/tasks/sources.ts";
import { done, SAVED, THREE, taskSourceContract, visit } from "./contract.js";

/**
 * The contract of every source, and what a folder with a file for each task must do besides.
 * @param {string} name
 * @param {(seeds: (Seed & {done?: boolean})[]) => Record<string, string>} render Each file's text, by its name.
 */
export function taskFolderContract(name, render) {
  const create = (files) => {
    const path = join(mkdtempSync(join(inject("scratch"), "list-")), "tasks");
    const save = (now) => {
      rmSync(path, { recursive: true, force: true });
      mkdirSync(path);
      for (const [file, text] of Object.entries(now)) writeFileSync(join(path, file), text);
    };
    save(files);
    const bytes = () =>
      Object.fromEntries(readdirSync(path).map((file) => [file, readFileSync(join(path, file), "utf8")]));
    return { path, save, bytes, source: openTaskSource(dirname(path), "tasks") };
  };

  taskSourceContract(name, async (seeds) => {
    const { source, save } = create(render(seeds));
    return { source, add: (seed) => save(render([...seeds, seed])) };
  });

  test.for(Object.entries(SAVED))(`${name}, saved %s, changes only by its marks`, async ([, saved]) => {
    const files = (seeds) =>
      Object.fromEntries(Object.entries(render(seeds)).map(([file, text]) => [file, saved(text)]));
    const { source, save, bytes } = create(files(THREE));
    const { run } = await visit(source);
    for (const tampered of [done("Sand", "Wax"), THREE.slice(1), []]) {
      save(files(tampered));
      await run.write();
      expect(bytes()).toEqual(files(THREE));
    }
    for (const status of ["in-progress", "blocked", "open", "in-progress", "done"]) await run.mark({ Paint: status });
    expect(bytes()).toEqual(files(done("Paint")));
  });

  test(`${name} is recovered after its folder was deleted, and keeps a file that is no task`, async () => {
    const { source, path, save, bytes } = create(render(THREE));
    const { first } = await visit(source);
    rmSync(path, { recursive: true });
    await expect(source.read([])).rejects.toBeInstanceOf(UsageError);
    await source.recover(first.backup);
    expect(bytes()).toEqual(render(THREE));
    save({ ...render([{ title: "Mow" }]), "sketch.svg": "<svg/>" });
    await source.recover(first.backup);
    expect(bytes()).toEqual({ ...render(THREE), "sketch.svg": "<svg/>" });
  });
}
