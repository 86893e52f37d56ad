import { expect, test } from "../support/test.js";
import { check } from "./support.js";

const REPORT = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.PriceTest" tests="4">
  <testcase classname="shop.PriceTest" name="adds &amp; taxes" time="0.1"><system-out><![CDATA[<testcase name="no"/>]]></system-out></testcase>
  <testcase classname="shop.PriceTest" name="rounds"><failure message="expected: &lt;8&gt;&#10;but was: &lt;7&gt;">at PriceTest.java:9</failure></testcase>
  <testcase classname="shop.PriceTest" name="007"><error/></testcase>
  <testcase classname="shop.PriceTest" name="later"><skipped/></testcase>
</testsuite>`;
const READ = {
  counts: { passed: 1, failed: 2, skipped: 1 },
  tests: { passed: ["shop.PriceTest > adds & taxes"], failed: ["shop.PriceTest > 007", "shop.PriceTest > rounds"] },
};
const testReports = ["out/**/*.xml"];
const WRITE = "mkdir -p out/a; cp source out/a/r.xml; false";

test.for([
  ["a glob", "sh write", testReports],
  ["a path in the command", "sh write --junitxml=out/a/r.xml", []],
  ["a path in quotes", 'cp source "my report.xml"; false', []],
  ["a glob and a path at once", "sh write ./out/a/r.xml", testReports],
  ["the output", "echo before; cat source; echo after; false", []],
])("a report is found by %s", async ([, command, testReports], { project }) => {
  const result = await check(project({ source: REPORT, write: WRITE }, { git: false }), command, { testReports });
  expect(result).toMatchObject(READ);
  expect(result.excerpt).toContain("FAIL: shop.PriceTest > rounds\nexpected: <8>\nbut was: <7>\nat PriceTest.java:9");
});

test("a BOM and CRLF change nothing", async ({ project }) => {
  const p = project({ source: `\ufeff${REPORT.replaceAll("\n", "\r\n")}` }, { git: false });
  expect(await check(p, WRITE)).toMatchObject(READ);
});

test("a report is read only when the check has just written it, even with the same bytes", async ({ project }) => {
  const p = project({ source: REPORT, "out/a/r.xml": REPORT, "out/old.xml": REPORT }, { git: false });
  expect((await check(p, "false out/old.xml", { testReports })).counts).toBeUndefined();
  expect(await check(p, WRITE, { testReports })).toMatchObject(READ);
});

test("reports add up, and a pass has counts but no names", async ({ project }) => {
  const result = await check(project({ source: REPORT }, { git: false }), "cp source a.xml; cp source b.xml");
  expect(result).toMatchObject({ passed: true, counts: { passed: 2, failed: 4 }, tests: { passed: [], failed: [] } });
});

test.for([
  ["head -c 300 source > r.xml", "r.xml was not read as JUnit XML"],
  ["head -c 9000000 /dev/zero > r.xml", "over the limit of 8 MB"],
  ["head -n 3 source; echo 'fatal: out of memory'", "fatal: out of memory"],
  ["echo '<coverage/>' > r.xml; echo done", /^done$/],
])("what is no report gives no counts: %s", async ([command, excerpt], { project }) => {
  const result = await check(project({ source: REPORT }, { git: false }), `${command}; false`);
  expect(result.counts).toBeUndefined();
  expect(result.excerpt).toMatch(excerpt);
});
