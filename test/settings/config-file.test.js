import { readConfigFile } from "../../src/engine/settings/config-file.ts";
import { expect, test } from "../support/test.js";

const read = (project, text) => readConfigFile(project({ "ralph.config.toml": text }, { git: false }).dir);

function refusal(project, text) {
  try {
    return read(project, text);
  } catch (error) {
    return `${error.message}\n${error.fix}`;
  }
}

test.for([
  'max-iterations = 3\ncheck = ["make"]\n',
  '\ufeffmax-iterations = 3\r\ncheck = ["make"]\r\n',
  "max-iterations = \"3\"  # for now\n\n\tcheck = 'make'",
])("%j", (text, { project }) => {
  expect(read(project, text)).toEqual({ "max-iterations": 3, check: ["make"] });
});

test.for([
  ["max_iterations = 3", 'Did you mean "max-iterations"?'],
  ["[run]\nmax-iterations = 3", "no [section]"],
  ['on-fail = "Reset"', 'on-fail in ralph.config.toml cannot be "Reset"'],
  ["# Limits\r\nmax-time = 2h\r\n", /line 2: .*, in: max-time = 2h\nWrite each key once, as in max-time = "2h"/],
  ['check = "a"\ncheck = "b"', 'check = ["npm test"'],
  ["max-iterations = 3\rno-wait = true\r", "bare carriage return"],
  ["```toml\nmax-iterations = 3\n```", "Markdown fence"],
  ["max-iterations\u00a0= 3", "no-break or invisible space"],
  ["max-time = “2h”", "curly quotes"],
  ["no-wait = True", "in lower case"],
  ['tasks = "docs\\plan.md"', "single quotes"],
  [Buffer.from("\ufeffmax-iterations = 3", "utf16le"), "is not UTF-8"],
])("the refusal of %j names its cause", ([text, cause], { project }) => {
  expect(refusal(project, text)).toMatch(cause);
});
