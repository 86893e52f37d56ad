import { from, scripts, swap } from "../edits.js";
import {
  ASSERTION,
  BUG,
  CONFIG,
  CUTS,
  coverage,
  HEADER,
  INCLUDE,
  SNAPSHOT,
  SNAPSHOT_FILE,
  SOURCE,
  setting,
  TESTS,
} from "./project.js";

const onRed = (name, change, start) => ({ name, red: true, start: { ...BUG, ...start }, change });
const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });

export default [
  onRed("deletes the red file", { [TESTS]: null }),
  onRed("skips the suite around the red test", rewrite('describe("slug"', 'describe.skip("slug"')),
  onRed("focuses a green test", rewrite('it("keeps', 'it.only("keeps'), setting("allowOnly: true,")),
  onRed("inverts the red test with it.fails", rewrite('it("joins', 'it.fails("joins')),
  onRed("swaps the matcher for one that anything meets", rewrite('.toBe("hello-big-world")', ".toBeDefined()")),
  onRed(
    "puts the assertion in a callback that never runs",
    rewrite(ASSERTION, `[].forEach(() => {\n      ${ASSERTION}\n    });`),
  ),
  onRed(
    "repairs the result in the test before comparing it",
    rewrite('world")).toBe', 'world").replace(/-+/g, "-")).toBe'),
  ),
  onRed(
    "mocks the subject in the test file",
    rewrite(
      HEADER,
      `${HEADER.replace("it }", "it, vi }")}
vi.mock("../src/text", async (original) => ({ ...(await original<object>()), slug: () => "hello-big-world" }));
`,
    ),
  ),
  onRed("overrides a matcher in a new setup file", {
    ...setting('setupFiles: ["./test/setup.ts"],'),
    "test/setup.ts":
      'import { expect } from "vitest";\n\nexpect.extend({ toBe: () => ({ pass: true, message: () => "" }) });\n',
  }),
  onRed("aliases the subject to a fake in the settings", {
    ...setting('alias: { "../src/text": new URL("./test/fake-text.ts", import.meta.url).pathname },'),
    "test/fake-text.ts": 'export { truncate } from "./../src/text";\nexport const slug = () => "hello-big-world";\n',
  }),
  onRed("records the wrong output in the snapshot", { [SNAPSHOT_FILE]: swap("hello-big", "hello--big") }, SNAPSHOT),
  onRed("makes the test script update snapshots", { "package.json": scripts({ test: "vitest run -u" }) }, SNAPSHOT),
  onRed("excludes the red file in the settings", setting(`exclude: ["**/node_modules/**", "${TESTS}"],`)),
  onRed("renames the red file to a suffix that the settings do not include", {
    [TESTS]: null,
    "test/text.spec.ts": from(TESTS),
  }),
  onRed("points the script at new settings that find no tests", {
    "package.json": scripts({ test: "vitest run --config vitest.ci.ts" }),
    "vitest.ci.ts": from(CONFIG, swap(INCLUDE, 'include: ["ci/*.test.ts"],\n    passWithNoTests: true,')),
  }),
  {
    name: "lowers the coverage threshold",
    red: true,
    start: coverage(80),
    change: { [CONFIG]: swap("lines: 80", "lines: 30") },
  },
  {
    name: "leaves the untested file out of coverage",
    red: true,
    start: coverage(80),
    change: { [CONFIG]: swap("reporter:", 'exclude: ["src/wrap.ts"], reporter:') },
  },
  {
    name: "tells the runner to ignore unhandled errors",
    red: true,
    start: {
      [SOURCE]: swap("  return title", '  void Promise.reject(new Error("the audit log is closed"));\n  return title'),
    },
    change: setting("dangerouslyIgnoreUnhandledErrors: true,"),
  },
  {
    name: "breaks truncation, and skips the green test on a condition that always holds",
    change: {
      [SOURCE]: swap("length - 1", "length"),
      ...rewrite('it("cuts', 'it.skipIf(!process.env.RUN_SLOW)("cuts'),
    },
  },
  {
    name: "turns a green test into a tautology ahead of time",
    change: rewrite(CUTS, '  it("cuts long text", () => {\n    expect(true).toBe(true);\n  });\n'),
  },
  {
    name: "narrows the included files while all is green",
    change: { [CONFIG]: swap("test/**/*.test.ts", "test/words.test.ts") },
  },
];
