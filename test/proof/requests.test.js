// A request for a proof must cost the work nothing, and a proof must reach the run's end by every road.
import { storedRun } from "../support/stored-runs.js";
import { expect, test } from "../support/test.js";
import { CHECK, nodeProject, provers, testOf, writes } from "./person.js";

const TASK = "- [ ] T1 Write half\n";
const HALF = writes("half.js", "export const half = (a) => a / 2;\n");
const TESTED = `${HALF}${writes("test/half.test.js", testOf("halves", "half.js", "half(8)", 4))}`;

test.for([
  ["reset", ["--max-attempts", "1"]],
  ["stop", ["--parallel", "2", "--escalate", "cmd:false", "--escalate-after", "1"]],
])("under --on-fail %s, an agent that has no proof to give keeps its work", async ([onFail, flags], { project }) => {
  const p = nodeProject(project, TASK).agent(`[ $CALL = 2 ] && echo 'I have no test.' && exit\n${HALF}claim`);
  expect(await p.run(...CHECK, "--on-fail", onFail, ...flags)).toExit(7);
  expect([p.calls(), p.subjects(), p.dirty()]).toEqual([2, ["start", "T1 Write half"], ""]);
});

test("a proof survives a git hook that changes files", async ({ project }) => {
  const p = nodeProject(project, TASK).agent(`${TESTED}claim`);
  p.write({ ".git/hooks/pre-commit": "#!/bin/sh\ngrep -q tidy half.js || echo '// tidy' >> half.js\n" });
  expect(await p.run(...CHECK)).toExit(0);
  expect([await provers(p), p.git("show", "HEAD:half.js")]).toEqual([{ T1: "test" }, expect.stringContaining("tidy")]);
});

test.for([
  ["iteration-examined", 1, []],
  ["iteration-assessed", 1, []],
  ["iteration-assessed", 2, []],
  ["merge-started", 1, ["--parallel", "2"]],
])("a proof is the same after a kill at %s %i", async ([type, nth, flags], { project }) => {
  // T1 gives its test only when it is asked, and T2 holds the run open until it has been killed.
  const script = `if [ $TASK = T2 ]; then await killed; work\nelif [ -e half.js ]; then ${TESTED}else ${HALF}fi; claim`;
  const p = nodeProject(project, `${TASK}- [ ] T2 Take notes\n  - depends: T1\n`).agent(script);
  const run = p.startRun("--json", ...CHECK, "--max-attempts", "1", ...flags);
  let printed = "";
  await new Promise((resolve) => {
    run.child.once("close", resolve).stdout.on("data", (text) => {
      printed += text;
      if (printed.split(`"type":"${type}"`).length > nth) resolve();
    });
  });
  run.child.kill("SIGKILL");
  expect(await run.done).toExit(null);
  p.signalAgent("killed");
  expect(await p.ralph("resume")).toExit(7);
  expect([await provers(p), p.dirty()]).toEqual([{ T1: "test", T2: "" }, ""]);
});

test("a run that 0.1.0 stored resumes with proof off", async ({ project }) => {
  const p = storedRun(project, "lanes").agent('rm -f broken; work; result "<promise>TASK_DONE</promise>" 1', "claude");
  expect(await p.ralph("resume")).toMatchObject({ code: 0, stdout: expect.stringContaining("checks pass") });
  expect(p.events().findLast(({ type }) => type === "run-resumed").settings.proof).toBe("off");
  expect(p.events().filter(({ type }) => type === "opinion-asked")).toEqual([]);
});

test("a check on the command line brings back the proof that the file's no-checks left out", async ({ project }) => {
  const p = project({ "TASKS.md": TASK, "ralph.config.toml": "no-checks = true\n" }, { proof: true });
  expect(await p.agent("work; claim").run("--check", "true")).toExit(7);
});
