import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { headingsIn, linksIn, PAGES, ROOT } from "./pages.js";

/** As GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

test.for(PAGES)("each link of %s leads to a file, and to a heading in it", (page) => {
  const broken = linksIn(page).filter((link) => {
    if (/^https?:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(new URL(target, ROOT)) || (anchor && !headingsIn(target).map(anchorOf).includes(anchor));
  });
  expect(broken).toEqual([]);
});
