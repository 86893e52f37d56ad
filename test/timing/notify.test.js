import { expect, noted, taskList, test } from "../notify/support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };
const NOTE = 'cat >> "$OUT/hooks"';

test("the run goes on, and exits, while a webhook hangs", async ({ project, webhook }) => {
  const hanging = await webhook(() => {});
  const p = project({ "TASKS.md": taskList(2) });
  p.agent("if [ $TASK = T1 ]; then echo '<promise>BLOCKED</promise>'; else work; claim; fi");
  expect(await p.run("--notify", hanging.address)).toExit(5);
  expect(hanging.types()).toEqual(["task-blocked", "run-ended"]);
  // Had the loop waited for the first, its failure would have come before the second task.
  expect(p.events().slice(-2)).toMatchObject([
    { type: "run-ended" },
    { text: "Could not notify a webhook: it did not answer in time." },
  ]);
});

test("after Ctrl+C, the news gets out past targets that hang, and none lives on", async ({ project, webhook }) => {
  const [hanging, healthy] = await Promise.all([webhook(() => {}), webhook()]);
  const p = project(ONE_TASK).agent("hang").agent('"$OUT/sleep" 600', "notify-send");
  const targets = [
    hanging.address,
    "desktop",
    `cmd:trap '' TERM; cat > "$OUT/told"; "$OUT/sleep" 600`,
    healthy.address,
  ];
  const run = p.startRun(...targets.flatMap((target) => ["--notify", target]));
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  expect(await run.done).toExit(130);
  for (const news of [healthy.news(), noted(p, "told")])
    expect(news).toMatchObject([{ outcome: "cancelled", next: "ralph resume" }]);
  expect(p.survivors()).toEqual([]);
});

test("a stop ends a hook, and runs the last one only for a moment", async ({ project }) => {
  const p = project(ONE_TASK).agent("work; claim");
  const hang = `trap '' TERM; touch "$OUT/hanging"; "$OUT/sleep" 600`;
  const run = p.startRun("--before-iteration", hang, "--after-run", `${NOTE}; ${hang}`, "--hook-timeout", "0");
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  const result = await run.done;
  expect(result).toExit(130);
  expect(result.stdout).toContain("The after-run hook was cut short.");
  expect(noted(p, "hooks")).toMatchObject([{ type: "after-run", outcome: "cancelled" }]);
  expect([p.calls(), p.survivors()]).toEqual([0, []]);
});
