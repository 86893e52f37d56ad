import { expect, test } from "../notify/support.js";
import { parse, ralphCommandsIn, wordsOf } from "../support/parse.js";
import { commandsIn, PAGES, read, spansIn } from "./pages.js";
import { HANDED_OVER, RUN_BY, SCENES } from "./scenes.js";
import { setStage, speak } from "./stage.js";

/** The comment, which a reader sees, on a command that no test can run. */
const MARK = /\bneeds (?:an? (?:\w+ )?account|root)\b/;
const COMMANDS = PAGES.flatMap((page) => commandsIn(page).map((command) => ({ page, ...command })));
const PLAYED = SCENES.flatMap(({ steps }) => Object.keys(steps));
/** Not for a reader to type: they show how Ralph starts each agent. */
const AGENT_LINES = COMMANDS.filter(({ section }) => section === "How agents are started");

test("every command in a shell block is run, or marked", () => {
  const isAccountedFor = (command) =>
    command.section in HANDED_OVER ||
    command.text in RUN_BY ||
    PLAYED.includes(command.text) ||
    AGENT_LINES.includes(command) ||
    MARK.test(command.comment);
  const others = COMMANDS.filter((command) => !isAccountedFor(command)).map(({ page, text }) => `${page}: ${text}`);
  expect(others, "Add these to test/docs/scenes.js").toEqual([]);
});

test("nothing is accounted for that the docs no longer have", () => {
  const written = COMMANDS.map(({ text }) => text);
  expect([...PLAYED, ...Object.keys(RUN_BY)].filter((text) => !written.includes(text))).toEqual([]);
});

test("what is left to another file is in that file", () => {
  const promises = Object.entries({ ...RUN_BY, ...HANDED_OVER });
  expect(promises.filter(([text, file]) => !read(file).includes(text))).toEqual([]);
});

test.for(SCENES.map((scene) => [Object.keys(scene.steps).join("; "), scene]))(
  "%s",
  async ([, scene], { project, webhook, onTestFinished }) => {
    const p = project(scene.files, { proof: true });
    await setStage(p, scene, { webhook, onTestFinished });
    for (const [command, exit] of Object.entries(scene.steps)) {
      const [program, ...args] = wordsOf(command);
      expect(program).toBe("ralph");
      const ralph = p.start(args);
      if (scene.until) await ralph.prints(scene.until).then(() => ralph.child.kill("SIGINT"));
      const ended = await ralph.done;
      expect(ended).toExit(exit);
      if (scene.says) expect(ended.stdout + ended.stderr).toContain(scene.says);
    }
  },
);

test.for(AGENT_LINES.map(({ text }) => text))("Ralph starts `%s`", async (line, { project }) => {
  const [name, ...shown] = wordsOf(line.replace(/\[.*?\]/g, ""));
  const p = project({ "TASKS.md": "- [ ] T1 Sand\n" });
  speak(p, name, name);
  expect(await p.ralph("run", "--agent", name)).toExit(0);
  const isLiteral = (word) => !/^(?:[A-Z]+$|~)/.test(word) && !word.startsWith("/");
  expect(JSON.parse(p.noted("started.json")).args).toEqual(expect.arrayContaining(shown.filter(isLiteral)));
});

const MENTIONS = PAGES.flatMap((page) => {
  const typed = commandsIn(page).flatMap(({ text, comment }) => [text, ...comment.split(": ")]);
  const lines = [...spansIn(page), ...typed];
  return lines.flatMap(ralphCommandsIn).map((text) => [page, text.trim()]);
});

test("every `ralph …` in the docs parses, in a sentence too", () => {
  const faults = [...new Map(MENTIONS.map(([page, text]) => [text, page]))].flatMap(([text, page]) => {
    const args = wordsOf(text.replace(/[[\]]/g, "").replace("ralph COMMAND", "ralph run")).slice(1);
    try {
      parseMention(args);
      return [];
    } catch (error) {
      return `${page}: ${text}: ${error.message}`;
    }
  });
  expect(faults).toEqual([]);
  expect(MENTIONS.length).toBeGreaterThan(150);
});

/** A sentence may name a command or its last flag, and leave out what follows. */
function parseMention(args) {
  if (args.length === 0) return;
  try {
    parse(args);
  } catch (error) {
    if (error.code === "commander.optionMissingArgument") parseMention(args.slice(0, -1));
    else if (error.code !== "commander.missingArgument") throw error;
  }
}
