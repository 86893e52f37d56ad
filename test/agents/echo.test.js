import { expect, test } from "vitest";
import { EchoFilter } from "../../src/agents/command.ts";

const SIGNAL = "<promise>COMPLETE</promise>";
const PROMPT = `Build it.\n\n${SIGNAL}\nThat is all.\n`;

test.for([
  ["no echo", `Done.\n\n${SIGNAL}`, ["Done.", "", SIGNAL]],
  ["an echo, then the reply", `${PROMPT}${SIGNAL}`, [SIGNAL]],
  ["a banner, then an echo", `v1\n${PROMPT}Done.`, ["v1", "Done."]],
  ["two echoes", `${PROMPT}${PROMPT}Done.`, ["Done."]],
  ["an echo cut short", `Build it.\n\n${SIGNAL}\nDone.`, ["Done."]],
  ["a quoted echo", `> Build it.\n>\n> ${SIGNAL}\n> That is all.\nDone.`, ["Done."]],
  ["other line endings", `${PROMPT.replaceAll("\n", "\r\n")}Done.`, ["Done."]],
  ["a line that only ends as the first does", "You said: Build it.\nDone.", ["You said: Build it.", "Done."]],
  ["such a line at the end", "You said: Build it.", ["You said: Build it."]],
])("%s", ([, output, kept]) => {
  const passed = [];
  const filter = new EchoFilter(PROMPT, (line) => passed.push(line));
  for (const line of output.split("\n")) filter.add(line);
  filter.end();
  expect(passed).toEqual(kept);
});
