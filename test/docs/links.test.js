import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { headingsIn, linksIn, MANUAL, PAGES, ROOT, read } from "./pages.js";

/** As GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

test.for([...PAGES, "CHANGELOG.md"])("each link of %s leads to a file, and to a heading in it", (page) => {
  const broken = linksIn(page).filter((link) => {
    if (/^https?:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(new URL(target, ROOT)) || (anchor && !headingsIn(target).map(anchorOf).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the manual links only to files that the package ships", () => {
  const { files } = JSON.parse(read("package.json"));
  const targets = MANUAL.flatMap(linksIn).flatMap((link) => (/^(?:https?:|#)/.test(link) ? [] : join("docs", link)));
  expect(targets.filter((target) => !files.includes(target.split("/")[0]))).toEqual([]);
});

test("the README lists every page of the manual", () => {
  expect(linksIn("README.md")).toEqual(expect.arrayContaining(MANUAL));
});

test("each path that CONTRIBUTING.md names exists", () => {
  const paths = read("CONTRIBUTING.md").match(/(?<=`)(?:src|test|scripts)\/[\w./-]*(?=`)/g);
  expect(paths.length).toBeGreaterThan(30);
  expect(paths.filter((path) => !existsSync(new URL(path, ROOT)))).toEqual([]);
});
