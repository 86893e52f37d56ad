import { expect, test } from "vitest";
import { measureKey } from "../../src/core/measures.ts";
import { blankMeasure } from "../../src/gates/bounds/bound-measure.ts";
import { boundsIn } from "../../src/gates/bounds/stated-bounds.ts";

const named = (text) =>
  boundsIn(text)
    .map((bound) => measureKey(blankMeasure(bound)).replace("coverage ", "").replace("at least ", ""))
    .join(", ");

test.for([
  ["Build it. Output <promise>COMPLETE</promise> when all tests pass and coverage > 90%.", "above 90%"],
  ["- Tests passing (coverage > 80%)", "above 80%"],
  ["coverage>=80%", "80%"],
  ["Coverage ≥ 80 %", "80%"],
  ["`coverage > 80%`", "above 80%"],
  ["Test coverage must be at least 75 percent", "75%"],
  ["Keep code coverage above 85.5%", "above 85.5%"],
  ["80%+ test coverage", "80%"],
  ["with 80 % coverage", "80%"],
  ["> 80% coverage", "above 80%"],
  ["Coverage: 80%", "80%"],
  ["Coverage of 80% or higher", "80%"],
  ["coverage greater than or equal to 80%", "80%"],
  ["Raise coverage to 90%", "90%"],
  ["Raise coverage from 60% to 80%", "80%"],
  ["Raise coverage to 80% from 60%", "80%"],
  ["coverage 60% -> 80%", "80%"],
  ["Coverage is 62% today, get it to 80%", "80%"],
  ["Coverage is currently 62%. Raise it to 80%.", "80%"],
  ["Write tests until coverage is 100%", "100%"],
  ["Coverage must not drop below 70%", "70%"],
  ["no less than 70% coverage", "70%"],
  ["No lint errors and coverage > 80%", "above 80%"],
  ["Aim for 80-90% coverage", "80%"],
  ["\ufeff# Goal\r\n\r\nThe coverage must be\r\nat least 80%\r\n", "80%"],
  ["- [ ] T1 Add it\n  - coverage > 80%\n  - check: npm test", "above 80%"],
  ["branch coverage >= 70%", "branch 70%"],
  ["90% line coverage and 80% branch coverage", "line 90%, branch 80%"],
  ["Coverage: 90% lines, 80% branches", "line 90%, branch 80%"],
  ["coverage: statements 90%, functions 100%", "statement 90%, function 100%"],
  ["Coverage:\n- lines: 90%\n- branches: 80%", "line 90%, branch 80%"],
  ["Add a slugify function with 90% coverage", "90%"],
  ["coverage above 80% and uptime above 99%", "above 80%"],
  ["Cut memory by 20% and keep coverage over 80%", "above 80%"],
  ["所有測試通過且覆蓋率 > 90%", "above 90%"],
  ["测试覆盖率＞９０％", "above 90%"],
  ["覆蓋率 90% 以上", "90%"],
  ["覆盖率不低于80%", "80%"],
  ["達到 80% 以上的測試覆蓋率", "80%"],
  ["把分支覆盖率从 60% 提高到 85%", "branch 85%"],
  ["カバレッジ80%以上", "80%"],
  ["커버리지 80% 이상", "80%"],
  ["täckning minst 80 %", "80%"],
  ["Testtäckningen ska vara över 85,5 %", "above 85.5%"],
  ["Höj täckningen från 60 % till 80 %", "80%"],
  ["Testabdeckung mindestens 80 Prozent", "80%"],
  ["une couverture d'au moins 80 %", "80%"],
  ["cobertura de al menos 80%", "80%"],
  ["Покрытие не менее 80%", "80%"],
])("%j states %s", ([text, bounds]) => {
  expect(named(text)).toBe(bounds);
});

test.for([
  "coverage is 62% today",
  "Coverage is 62%.",
  "We have 40% coverage",
  "Current coverage: 62%",
  "Coverage dropped to 62% last week",
  "Coverage is above 60% right now",
  "目前覆蓋率 62%",
  "Täckningen är 62 % idag",
  "Add a plan with insurance coverage of 80%",
  "The insurance pays when the patient's coverage is at least 80%",
  "type coverage > 95%",
  "保險覆蓋率 > 80%",
  "don't chase 100% coverage",
  "100% coverage is not required",
  "不需要 100% 覆蓋率",
  "Increase coverage by 10%",
  "List the files with coverage below 50%",
  "Fail the build if coverage drops below 80%",
  "Show a green badge when coverage is above 80%",
  'Add the label "Coverage above 80%" to the page',
  "Like this:\n```\ncoverage > 80%\n```\n",
  "~~~text\ncoverage > 80%",
  "<!-- coverage > 80% -->",
  "- [ ] T1 Add it\n  - check: ./report | grep coverage 80%",
  "Improve coverage. Give a 20% discount.",
  "coverage > 180%",
])("%j states no bound", (text) => {
  expect(boundsIn(text)).toEqual([]);
});

test.for([
  ["- [ ] T1 Raise test coverage to 80%\n  - depends: T0", { isWholeTask: true }],
  ["US-001: Add tests\n- acceptanceCriteria:\n  - coverage 80%\n- priority: 1", { isWholeTask: true }],
  ["把測試覆蓋率提高到 80%", { isWholeTask: true }],
  ["Raise coverage of src/parser.js to 80%", { of: ["src/parser.js"], isWholeTask: true }],
  ["Raise parser coverage to 80%", { of: ["parser"], isWholeTask: true }],
  ["Add a parser, with 80% coverage of the new code", { ofChanges: true }],
  ["Add a parser with 80% coverage", {}],
  ["Raise coverage to 80%\n- Reject empty input", {}],
  ["Add caching, coverage 80%", {}],
  ["Add the parser for 80% coverage in cli", { of: ["cli"] }],
])("%j is about %j", ([text, scope]) => {
  expect(boundsIn(text)).toEqual([{ percent: 80, ...scope }]);
});
