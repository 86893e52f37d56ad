import { execFileSync } from "node:child_process";
import { expect, taskList, test } from "../support/test.js";
import { HOSTILE, routeOf, startDashboard, writeJournal } from "./support.js";

const [TASKS, ITERATIONS] = [100, 1000];

/** Returns a tree for each iteration. Each adds 100 lines that grow when they are escaped. */
function writeTrees(p) {
  const commits = Array.from({ length: ITERATIONS }, (_, at) => {
    const text = Array.from({ length: 100 }, (_, line) => `const a${line} = ["<&>", ${at}]; // ${HOSTILE}\n`).join("");
    const head = `commit refs/night\ncommitter T <t@example.com> 1 +0000\ndata 0\n${at === 0 ? "from HEAD\n" : ""}`;
    return `${head}M 644 inline src/<b>${at}.js\ndata ${Buffer.byteLength(text)}\n${text}\n`;
  });
  execFileSync("git", ["fast-import", "--quiet"], { cwd: p.dir, env: p.env, input: commits.join("") });
  return p.git("log", "--reverse", "--format=%T", "HEAD..refs/night").split("\n");
}

/** Repeats the events of a run's only iteration, with ten for each task. */
function repeated(events, trees) {
  const own = events.filter(({ iteration }) => iteration === 1);
  const { tree } = own.at(-1).files;
  const copies = trees.flatMap((next, at) => {
    const text = JSON.stringify(own)
      .replaceAll('"iteration":1,', `"iteration":${at + 1},`)
      .replaceAll('"T1"', `"T${Math.floor((at * TASKS) / ITERATIONS) + 1}"`)
      .replaceAll(tree, next);
    return JSON.parse(text);
  });
  return [...events.slice(0, events.indexOf(own[0])), ...copies, events.at(-1)];
}

test("the report of 1,000 iterations is under 10 MB, and all of its text stays text", async ({ project }) => {
  const criteria = `  - ${HOSTILE}\n`.repeat(20);
  const p = project({
    "TASKS.md": taskList(TASKS).replace(/(Step \d+)\n/g, (_, title) => `${title} ${HOSTILE}\n${criteria}`),
    message: `${`${HOSTILE}\n`.repeat(30)}\n<attention>${HOSTILE}</attention>\n`,
  });
  await p.agent("work; cat message").run("--max-iterations", "1", "--check", "cat message");
  writeJournal(p.runFolder(), repeated(p.events(), writeTrees(p)));

  const { stdout: page } = await p.ralph("report", "--out", "-");
  expect(Buffer.byteLength(page)).toBeLessThan(10_000_000);
  expect(page.match(/<details class="fold attempt"/g)).toHaveLength(ITERATIONS);
  expect(page).toMatch(/The agent notes.*Requirements.*src\/&lt;b>0\.js.*--task T\d+/s);
  expect(page).toContain("&lt;script>alert(1)");
  for (const active of ["<script", "<img", "<b>0.js", "\x1b", "\u202e"]) expect(page).not.toContain(active);
});

test("the dashboard gives a diff of any size whole, a page at a time", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1), "a b/é.py": 'x = """one\ntwo"""\ny = 1\n', gone: "text\n" });
  p.agent(String.raw`node -e 'for (let n = 1; n <= 25000; n++) console.log(String(n))' > big; head -c 3000000 /dev/zero | tr '\0' x > long; printf '\0' > binary; rm gone
    edit 's/two/<b> \& 2/' "a b/é.py"; claim`);
  await p.run();
  const ui = await startDashboard(p);
  const read = async (query = "") =>
    JSON.parse((await ui.ask(`${routeOf(p.runFolder())}/diff?of=task+T1${query}`)).text).listed;
  const files = await read();
  expect(files.map(({ path, change, isCut }) => [path, change, isCut])).toEqual([
    ["a b/é.py", null, false],
    ["big", "new", true],
    ["binary", "new", false],
    ["gone", "deleted", false],
    ["long", "new", true],
  ]);
  expect(files[0].lines.slice(2, 4)).toMatchObject([
    { kind: "removed", number: 2, tokens: [["string", 'two"""']] },
    { kind: "added", number: 2, tokens: [["string", '<b> & 2"""']] },
  ]);

  const whole = async (index) => {
    let { lines, isCut } = files[index];
    while (isCut) {
      const [next] = await read(`&file=${index}&skip=${lines.length}`);
      [lines, isCut] = [[...lines, ...next.lines], next.isCut];
    }
    return lines.filter(({ kind }) => kind === "added");
  };
  const numbers = Array.from({ length: 25_000 }, (_, at) => `${at + 1} ${at + 1}`);
  expect((await whole(1)).map(({ number, text }) => `${number} ${text}`)).toEqual(numbers);
  expect((await whole(4)).map(({ text }) => text.length)).toEqual([3_000_000]);
  expect((await ui.ask(`${routeOf(p.runFolder())}/diff?of=HEAD`)).status).toBe(400);
  expect((await p.ralph("report", "--out", "-")).stdout).toContain('<ins data-n="25000">+25000</ins>');
});
