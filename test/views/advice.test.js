import { expect, test } from "vitest";
import { splitAdvice } from "../../src/ui/page/format.ts";
import { withRunId } from "../../src/ui/text/advice.ts";

test("what a command has in quotes gets no run id and is not split", () => {
  const command = "ralph resume --allow 'Bash(ralph diff; ls)'";
  expect(withRunId("ID", command)).toBe("ralph resume ID --allow 'Bash(ralph diff; ls)'");
  expect(splitAdvice(command)).toEqual(["", command, ""]);
});

test.for([
  ["ralph clean --all, which removes the worktree", ["ralph clean --all"]],
  ["ralph logs, to see what happened", ["ralph logs"]],
  ["git merge a; or clear that, then ralph resume", ["git merge a", "ralph resume"]],
])("the commands of %s have no prose", ([advice, commands]) => {
  expect(splitAdvice(advice).filter((_, at) => at % 2 === 1)).toEqual(commands);
});
