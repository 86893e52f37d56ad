import { readdirSync } from "node:fs";
import { readConfigFile } from "../../src/engine/settings/config-file.ts";
import { expect, test } from "../support/test.js";
import { inTerminal } from "../support/tmux.js";

const QUESTIONS = ["Which agent?", "How will you describe the work?", "Write these?"];
const withTwoAgents = (project) => project({}, { git: false }).agent("", "claude").agent("", "gemini");

test("the answers decide what is written, and a second time asks nothing", async ({ project, onTestFinished }) => {
  const p = withTwoAgents(project);
  const terminal = inTerminal(p, ["init"], { finished: onTestFinished });
  await terminal.shows(QUESTIONS[0]);
  terminal.press("Down", "Enter");
  await terminal.shows(QUESTIONS[1]);
  terminal.press("Down", "Down", "Down", "Enter");
  await terminal.shows(/a git repository.*GEMINI\.md.*PROMPT\.md.*Write these\?/s);
  expect(readdirSync(p.dir)).toEqual([]);
  terminal.press("Enter");
  expect(await terminal.done()).toExit(0);
  expect([p.has(".git"), p.has("GEMINI.md"), readConfigFile(p.dir)]).toEqual([true, true, { agent: "gemini" }]);
  expect(p.read("PROMPT.md")).toMatch(/^# A bug fix/);

  const again = await inTerminal(p, ["init"], { finished: onTestFinished }).done();
  expect(again).toExit(0);
  expect(again.stdout).toContain("Nothing is missing");
});

test.for([
  ["C-c", 0, 130],
  ["C-c", 1, 130],
  ["C-c", 2, 130],
  ["n", 2, 0],
])("%s at question %i writes nothing", async ([key, at, code], { project, onTestFinished }) => {
  const p = withTwoAgents(project);
  const terminal = inTerminal(p, ["init"], { finished: onTestFinished });
  for (const question of QUESTIONS.slice(0, at + 1)) {
    await terminal.shows(question);
    terminal.press(question === QUESTIONS[at] ? key : "Enter");
  }
  expect(await terminal.done()).toExit(code);
  await terminal.shows("Nothing was written.");
  expect(readdirSync(p.dir)).toEqual([]);
  expect(terminal.tmux("display-message", "-p", "#{cursor_flag}")).toBe("1\n");
});

test("a file that appears while a question is open is kept", async ({ project, onTestFinished }) => {
  const p = project();
  const terminal = inTerminal(p, ["init", "--template", "tdd"], { finished: onTestFinished });
  await terminal.shows(QUESTIONS[2]);
  p.write({ "way-of-working.md": "mine" });
  terminal.press("Enter");
  expect(await terminal.done()).toExit(0);
  expect([p.read("way-of-working.md"), p.has("PROMPT.md")]).toEqual(["mine", true]);
});

test("--yes asks nothing", async ({ project, onTestFinished }) => {
  const p = withTwoAgents(project);
  expect(await inTerminal(p, ["init", "--yes"], { finished: onTestFinished }).done()).toExit(0);
  expect(p.has("CLAUDE.md")).toBe(true);
});

test("under CI, a terminal is asked nothing", async ({ project, onTestFinished }) => {
  const p = withTwoAgents(project);
  expect(await inTerminal(p, ["init"], { env: { CI: "true" }, finished: onTestFinished }).done()).toExit(0);
  expect(p.has("CLAUDE.md")).toBe(true);
});
