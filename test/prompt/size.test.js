import { join } from "node:path";
import { fold } from "../../src/core/fold.ts";
import { withLessons } from "../../src/core/lessons.ts";
import { readSignals } from "../../src/core/signals.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { composePrompt } from "../../src/engine/prompt/compose.ts";
import { feedbackFor } from "../../src/engine/prompt/feedback.ts";
import { readLessons, saveLessons } from "../../src/store/lessons.ts";
import { expect, taskList, test } from "../support/test.js";

const LONG = "非常長的說明\n".repeat(2000);

test("what Ralph adds stays under 8 KB after 1,000 iterations and 500 lessons", async ({ project }) => {
  // One real iteration, which a check refuses, gives the events that are then repeated with other words.
  const p = project({ "TASKS.md": taskList(100) }, { proof: true }).agent("touch broken");
  await p.run("--check", "test ! -e broken || { yes error | head -n 900; false; }", "--max-iterations", "1");
  const events = p.events();
  const ofType = (type) => events.find((event) => event.type === type);
  const assessed = ofType("iteration-assessed");
  let state = fold(events.slice(0, events.indexOf(ofType("iteration-started"))));
  const folder = join(p.base, "lessons-of", "runs", "run");

  for (let iteration = 1; iteration <= 1000; iteration++) {
    const task = `T${Math.ceil(iteration / 10)}`;
    const lesson = iteration % 2 === 0 ? `<lesson>Fact ${iteration} ${LONG.slice(0, 40)}</lesson>` : "";
    const handoff = iteration % 3 === 0 ? `<handoff>Left by ${iteration}. ${LONG.slice(0, 3000)}</handoff>` : "";
    const message = `${lesson}${handoff}${LONG.slice(0, 700)}End of ${iteration}.`;
    const signals = readSignals(message, state.input.promise);
    const evidence = { ...assessed.evidence, signals, claims: { ...assessed.evidence.claims, subject: task } };
    const facts = [
      { ...ofType("iteration-started"), job: { kind: "task", task } },
      { ...ofType("agent-finished"), reply: { message, failure: null, denied: [] }, usage: NO_USAGE },
      { ...assessed, evidence },
      ofType("iteration-landed"),
    ];
    state = fold(
      facts.map((fact) => ({ ...fact, iteration, at: assessed.at + iteration })),
      state,
    );
    if (iteration % 50 === 0) saveLessons(folder, state.lessons);
  }

  const lessons = readLessons(join(p.base, "lessons-of"));
  expect([lessons.length, state.lessons.length, state.attempts.length]).toEqual([100, 40, 64]);
  const job = { kind: "task", task: "T100" };
  const prompt = composePrompt({
    state,
    now: state.lastEventAt,
    iteration: 1001,
    job,
    texts: { prompt: null, process: null, signs: null },
    notes: [],
    task: { ...state.tasks.at(-1), text: "", section: LONG },
    guide: { progressFile: "progress.txt", specsOf: () => [LONG], around: () => ({ preamble: LONG, section: LONG }) },
    rules: ["AGENTS.md", "CLAUDE.md"],
    checks: Array(9).fill(LONG),
    usersPaths: [LONG],
    feedback: feedbackFor(state, job, (log) => log),
    lessons,
  });
  expect(Buffer.byteLength(prompt)).toBeLessThan(8000);
  expect(prompt).toMatch(/> - Fact 1000 .*the rest is in TASKS\.md.*> Left by 999\..*End of 1000\..*error.*TASK_DONE/s);
  expect(readSignals(prompt, state.input.promise)).toEqual({
    ...readSignals("", state.input.promise),
    nearMiss: true,
  });
});

test.for([
  ["accepted", null, [], 1],
  ["refused by a check", null, [{ cause: "regression" }], 1],
  ["refused by the guard", null, [{ cause: "regression" }, { cause: "guard" }], 0],
  ["accepted in a lane, and not yet merged", 1, [], 0],
  ["refused by a check in a lane", 1, [{ cause: "regression" }], 1],
])("the lesson of work that is %s", ([, lane, refusals, kept]) => {
  const assessment = { evidence: { signals: { lessons: ["Oak."] }, claims: {} }, verdict: { refusals, idle: false } };
  expect(
    withLessons({ lane, lessons: [], input: {}, settings: { hiddenChecks: [] } }, { number: 1, assessment }),
  ).toHaveLength(kept);
});
