import { inTerminal } from "../support/tmux.js";
import { expect, test } from "../tasks/trackers/support.js";
import { asked, LIST, PLAN, withPlanner } from "./support.js";

const PLAN_COMMAND = ["plan", "--agent-cmd", "agent"];
const ASK = String.raw`printf '<question>Which \033]0;owned\007colour, in \140hex\140?</question>\n<question>How tall?</question>\n'`;

test("the idea and the planner's questions are asked at a terminal", async ({ project, onTestFinished }) => {
  const p = withPlanner(project(), `[ "$CALL" = 1 ] && ${ASK} || draft 1`);
  const terminal = inTerminal(p, PLAN_COMMAND, { finished: onTestFinished });
  const reply = async (question, text) => {
    await terminal.shows(`◆  ${question}`);
    if (text) terminal.type(text);
    terminal.press("Enter");
  };
  await reply("What do you want to build?", "A shed");
  await terminal.shows("◆  Which");
  p.write({ "notes.txt": "Written while the planner waits." });
  await reply("Which colour, in `hex`?", "#f00");
  await reply("How tall?", "");
  expect(await terminal.done()).toExit(0);
  expect(p.prompt(1)).toMatch(/A shed.*The user is here/s);
  expect(p.prompt(2)).toMatch(/colour.*answered:\s+```\n#f00\n.*How tall.*leaves that to you/s);
  expect([p.read(LIST), p.has("notes.txt")]).toEqual([asked("A shed") + PLAN, true]);
  expect(terminal.tmux("display", "-p", "#{pane_title}")).not.toContain("owned");
});

test.for(["C-c", "C-d"])("%s at a question leaves the earlier list", async (key, { project, onTestFinished }) => {
  const p = withPlanner(project({ [LIST]: PLAN }), `draft 1; ${ASK}`, ["Half a plan"]);
  const terminal = inTerminal(p, [...PLAN_COMMAND, "A roof"], { finished: onTestFinished });
  await terminal.shows("◆  Which");
  terminal.press(key);
  expect(await terminal.done()).toExit(130);
  expect(p.dirty()).toBe("");
});

test("a planner gets three rounds of questions", async ({ project, onTestFinished }) => {
  const p = withPlanner(project(), 'draft 1; echo "<question>Question $CALL?</question>"');
  const terminal = inTerminal(p, [...PLAN_COMMAND, "A shed"], { finished: onTestFinished });
  for (const round of [1, 2, 3]) {
    await terminal.shows(`◆  Question ${round}?`);
    terminal.press("Enter");
  }
  expect(await terminal.done()).toExit(0);
  expect(p.prompt(4)).toContain("Nobody can answer");
});

test("issues are shown, and filed only on a yes", async ({ tracked, onTestFinished }) => {
  const { server, sandpit } = await tracked("GitHub", [], { [LIST]: PLAN });
  for (const [key, filed] of Object.entries({ Enter: 0, y: 2 })) {
    const terminal = inTerminal(sandpit, ["plan", "--to", ...server.source.slice(1)], { finished: onTestFinished });
    await terminal.shows(/T1 Sand.*T2 Paint.*File 2 issues\?/s);
    terminal.press(key);
    expect(await terminal.done()).toExit(0);
    expect(server.issues).toHaveLength(filed);
  }
});

test("under CI, a terminal is asked nothing", async ({ project, onTestFinished }) => {
  const p = withPlanner(project(), `draft 1; ${ASK}`);
  const terminal = inTerminal(p, [...PLAN_COMMAND, "A shed"], { env: { CI: "true" }, finished: onTestFinished });
  expect(await terminal.done()).toExit(0);
  expect(p.prompt(1)).toContain("Nobody can answer");
});
