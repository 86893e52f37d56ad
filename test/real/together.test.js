import { test } from "../together/support.js";

test.for([
  [["worktree", "setup and copy", "hooks"]],
  [["push", "review", "protect"]],
  [["issues", "lanes", "pr", "hidden-check"]],
])("a sandbox works with %j", async ([names], { together }) => {
  await (await together(["sandbox", ...names])).complete();
});
