import { wordsOf } from "../support/parse.js";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";

const COMMAND = "ralph run --sandbox --allow-host api.example.com --allow-host localhost:5432";

test("the command of docs/safety.md completes a run", async ({ project }) => {
  const result = JSON.stringify({ type: "result", result: "<promise>TASK_DONE</promise>", total_cost_usd: 0.1 });
  const p = project({ "TASKS.md": taskList(1) });
  // The usual scripted agent writes outside the project, which this command does not allow.
  p.write({ "../bin/claude": `#!/bin/sh\ncat > /dev/null; echo done > work.txt; echo '${result}'\n` });
  for (const tool of ["bwrap", "socat", "rg", "which"]) linkTool(tool, p.bin);
  expect(await p.ralph(...wordsOf(COMMAND).slice(1))).toExit(0);
  expect(p.tracked()).toContain("work.txt");
});
