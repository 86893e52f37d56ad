import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import stringWidth from "string-width";
import { RALPH } from "../support/sandpit.js";
import { expect, taskList, until } from "../support/test.js";
import { RUN, test } from "./screen-terminal.js";

const CHINESE = "实现用户登录接口，并且为所有的错误情况补充测试用例和文档说明";
const PAUSING = 'echo "busy with $TASK"; await "go-$TASK"; work; claim';
const typesOf = (p) => p.events().map(({ type }) => type);

/** Every row is in its place: the title on top, the keys at the foot, and the rules as wide as the terminal. */
function isWhole(screen, columns, height) {
  const rows = screen.replace(/\n$/, "").split("\n");
  const ruled = rows.filter((row) => row.endsWith("──") && /(?:Now|So far) ─/.test(row));
  return (
    rows.length === height &&
    /^ ● Running .*Ralph, run [\d-]+$/.test(rows[0]) &&
    rows.at(-1) === " p pause   t tell   o output   c cancel" &&
    ruled.length === 2 &&
    [rows[0], ...ruled].every((row) => stringWidth(row) === columns - 1) &&
    !screen.includes("\ufffd")
  );
}

test.for([
  [80, 24, 200, 50],
  [200, 50, 80, 24],
])("at %i by %i, and resized, a flood under Chinese titles garbles nothing", async (sizes, { project, terminal }) => {
  const [columns, rows, ...resized] = sizes;
  const p = project({ "TASKS.md": `- [ ] T1 ${CHINESE.repeat(4)}\n- [ ] T2 x${CHINESE.repeat(4)}\n` });
  p.agent(`while [ ! -e "$OUT/enough" ]; do yes '洪水 flood ${CHINESE}' | head -n 300; sleep 0.1; done
    yes "a line of output, of the length that a build prints" | head -n 100000; work; claim`);
  const t = terminal(p, [...RUN, "--check", "true"], { columns, rows });
  const showsWhole = (...size) => until(() => isWhole(t.screen(), ...size), t.screen);
  await t.shows("│ 洪水 flood");
  await showsWhole(columns, rows);
  t.resize(...resized);
  await showsWhole(...resized);
  t.press("o");
  await t.shows("Output ─");
  t.press("Escape");
  await showsWhole(...resized);

  p.signalAgent("enough");
  const done = await t.done();
  expect(done).toExit(0);
  expect(done.stdout).toMatch(/^\s*Ralph, run .*Limits .*Iteration 2 of 35.*Complete, and the checks pass.*Next /s);
  expect(done.stdout).not.toContain("p pause");
  t.expectRestored();
});

test("keys tell, pause, resume and cancel, and a slip or a paste does none of that", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent(PAUSING);
  const t = terminal(p, RUN);
  await t.shows("busy with T1");
  t.paste("p");
  t.paste("cyes\n");
  t.paste("pcyes\n", false);
  await t.shows("working 1s");
  t.press("c");
  await t.shows("Cancel the run?");
  t.press("Enter");
  await t.shows("neither yes nor no");
  await t.enter("no");
  await t.shows("t tell");
  t.press("t");
  await t.shows("Tell the next iteration");
  t.paste("Use 制表符,\nnot spacez");
  await t.shows("› Use 制表符, not spacez");
  t.press("BSpace");
  await t.shows(/not space$/m);
  t.press("s");
  await t.shows("not spaces");
  t.press("Enter");
  await t.shows("will hear that");
  expect(t.screen()).toContain("● Running");

  t.press("p");
  await t.shows("Pausing");
  await until(() => p.events().some(({ type }) => type === "pause-requested"), "the pause to be taken");
  p.signalAgent("go-T1");
  await t.shows(/Paused.*p resume/s);
  t.press("p");
  await t.shows("busy with T2");
  expect(p.prompt(2)).toContain("Use 制表符, not spaces");

  t.press("c");
  await t.shows("Cancel the run?");
  await t.enter("yes");
  expect(await t.done()).toExit(130);
  expect(typesOf(p).filter((type) => /^(?:run|person)-/.test(type))).toEqual([
    "run-started",
    "person-told",
    "run-paused",
    "run-resumed",
    "run-ended",
  ]);
  t.expectRestored();
});

test("SIGTERM gives the terminal back, and resume takes it again", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  const t = terminal(p, RUN);
  await t.shows("busy with T1");
  process.kill(t.pid(), "SIGTERM");
  expect(await t.done()).toExit(143);
  expect(t.screen()).toContain("Cancelled.");
  t.expectRestored();

  const again = terminal(p, ["resume"]);
  await again.shows(/Iteration 2: T1.*p pause/s);
  p.signalAgent("go-T1");
  expect(await again.done()).toExit(0);
  again.expectRestored();
});

test("an uncaught error is left on the first screen", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  writeFileSync(join(p.out, "bug.cjs"), 'process.on("SIGUSR2", () => { throw new Error("planted"); });');
  const t = terminal(p, RUN, { env: { NODE_OPTIONS: `--require ${join(p.out, "bug.cjs")}` } });
  await t.shows("busy with T1");
  process.kill(t.pid(), "SIGUSR2");
  const done = await t.done();
  expect(done).toExit(70);
  expect(done.stdout).toMatch(/Ralph, run .*This is a bug in Ralph.*planted/s);
  t.expectRestored();
});

test("a usage error leaves the terminal as it was, whether or not the view had opened", async ({
  project,
  terminal,
}) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  await p.startRun().prints("busy with T1");
  const second = terminal(p, RUN);
  expect(await second.done()).toExit(64);
  expect(second.history()).toContain("is live in this folder");
  second.expectRestored();

  const watcher = terminal(p, ["status", "--watch"]);
  await watcher.shows("busy with T1");
  appendFileSync(p.journalFile(), "not an event\nnor this\n");
  expect(await watcher.done()).toExit(64);
  expect(watcher.history()).toContain("is damaged");
  watcher.expectRestored();
});

test("a terminal that closes stops the run", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("echo hanging; hang");
  const t = terminal(p, RUN);
  await t.shows("hanging");
  t.tmux("new-window", "cat", ";", "kill-window", "-t", ":0");
  await until(() => typesOf(p).includes("run-ended"), "the run to end");
  expect(p.events().at(-1).reason).toContain("the terminal closing");
});

test.for([[[]], [["--plain"]]])(
  "a terminal that takes no output holds up neither the run nor a stop, with %j",
  async ([flags], { project, terminal }) => {
    const p = project({ "TASKS.md": taskList(2) }).agent(`[ $TASK = T2 ] && hang; ${PAUSING}`);
    const t = terminal(p, [...RUN, ...flags]);
    await t.shows("busy with T1");
    const pid = t.pid();
    await t.whileStuck(async () => {
      p.signalAgent("go-T1");
      await p.agentReaches("hanging");
      process.kill(pid, "SIGTERM");
      await until(() => p.sh(`kill -0 ${pid} 2>/dev/null || echo gone`) === "gone", "the runner to exit");
    });
    expect(await t.done()).toExit(143);
    expect(p.events().at(-1)).toMatchObject({ type: "run-ended", outcome: "cancelled" });
  },
);

test("escapes and commands in a title or in output stay text", async ({ project, terminal }) => {
  const title = "<script>alert(1)</script> $(touch ran) \x1b]2;taken\x07\x1b[?1049l\x1b[2J\u009b31m end";
  const p = project({ "TASKS.md": `- [ ] T1 ${title}\n` });
  p.agent(String.raw`printf 'said \033]2;taken\007\033[?1049l\033c\rthis\n'; await go; work; claim`);
  const terminals = [terminal(p, RUN, { columns: 110 })];
  await terminals[0].shows("said");
  terminals.push(terminal(p, ["status", "--watch"], { columns: 110 }));
  for (const t of terminals) {
    await t.shows("│ said cthis");
    expect(t.screen()).toContain("▸ T1 <script>alert(1)</script> $(touch ran) ");
    expect(t.isOnSecondScreen()).toBe(true);
  }
  p.signalAgent("go");
  for (const t of terminals) {
    expect(await t.done()).toExit(0);
    expect(t.tmux("display", "-p", "#{pane_title}")).not.toContain("taken");
  }
  expect(p.has("ran")).toBe(false);
});

test("the view has colour, unless NO_COLOR is set", async ({ project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  const plain = terminal(p, RUN, { env: { NO_COLOR: "1" } });
  await plain.shows(/busy with T1.*p pause/s);
  const coloured = terminal(p, ["status", "--watch"]);
  await coloured.shows("busy with T1");
  expect(plain.tmux("capture-pane", "-p", "-e")).not.toContain("\x1b");
  expect(coloured.tmux("capture-pane", "-p", "-e")).toContain("\x1b[32m●");
});

test.for([
  ["--plain", "RALPH --plain"],
  ["CI", "CI=true RALPH"],
  ["a dumb terminal", "TERM=dumb RALPH"],
  ["no terminal to read", "RALPH < /dev/null"],
  ["a pipe", "RALPH | cat"],
  ["a job in the background", "set -m; RALPH & wait"],
])("%s gets plain lines", async ([, line], { project, terminal }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(PAUSING);
  const t = terminal(p, ["--version"]);
  await t.done();
  t.tmux("respawn-pane", "-k", `${line.replace("RALPH", `node '${RALPH}' ${RUN.join(" ")} --proof off`)}; exec cat`);
  await t.shows("busy with T1");
  expect(t.isOnSecondScreen()).toBe(false);
  p.signalAgent("go-T1");
  await t.shows("Complete");
});
