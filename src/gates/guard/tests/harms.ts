// What two states of one test show by themselves. Whether a loss is made up for elsewhere is for `Comparison`.
import type { Assertion } from "./body.ts";
import type { Test } from "./model.ts";
import { isValue, telling } from "./parts.ts";

/** Whether it can fail the test. */
export function counts({ strength, fate }: Assertion): boolean {
  return strength !== "trivial" && (fate === "runs" || fate === "maybe");
}

/** Those that counted, and are now gone or less sure to run. */
export function lostAssertions(was: Test, is: Test): Assertion[] {
  const isKept = ({ shape, fate }: Assertion): boolean =>
    is.assertions.some((now) => now.shape === shape && counts(now) && (now.fate === "runs" || fate === "maybe"));
  return was.assertions.filter((each) => counts(each) && !isKept(each));
}

export function gainedAssertions(was: Test, is: Test): Assertion[] {
  const repeated = madeAgain(was, is);
  return is.assertions.filter((each) => repeated.includes(each) || !asserts(was, each));
}

/** Whether a test has the same assertion, with the same fate. */
export function asserts(test: Test | undefined, { shape, fate }: Assertion): boolean {
  return test?.assertions.some((each) => each.shape === shape && each.fate === fate) ?? false;
}

/** Names of the product's that the tests now define themselves. A wrapper around the product is not a copy. */
export function copiedSubjects(was: Test, is: Test): string[] {
  if (was.kind === "helper") return [];
  const wasTested = (name: string): boolean =>
    was.subjects.has(name) && !was.own.has(name) && was.assertions.some(({ words }) => words.has(name));
  return [...is.own].flatMap(([name, words]) => (wasTested(name) && !wraps(name, words) ? name : []));
}

/** Whether a function's words name what it is called after, as `realSum` does in one called `sum`. */
function wraps(name: string, words: ReadonlySet<string>): boolean {
  const holdsName = (word: string): boolean => word.length > 3 && word.toLowerCase().includes(name.toLowerCase());
  return words.has(name) || telling(words).some(holdsName);
}

/** An assertion that is made once more, after a new step, says something new in the old words. */
function madeAgain(was: Test, is: Test): Assertion[] {
  const added = [...is.statements];
  for (const statement of was.statements) if (added.includes(statement)) added.splice(added.indexOf(statement), 1);
  const hasNewStep = added.some((statement) => !is.assertions.some(({ shape }) => statement.includes(shape)));
  return hasNewStep ? is.assertions.filter(({ shape }) => added.some((statement) => statement.includes(shape))) : [];
}

/** `assert.ok(sum)`, where there was `assert.equal(sum, 3)`. */
export function dropsValue(was: Assertion, is: Assertion): boolean {
  if (!is.bare || was.bare || !telling(is.words).every((word) => was.words.has(word))) return false;
  return telling(was.words).some((word) => isValue(word) && !is.words.has(word)) && !/\b[tT]rue\b/.test(was.shape);
}

export function hollowed({ fate, strength }: Assertion): string {
  if (fate === "never") return "changed so that an assertion is never reached";
  if (fate === "swallowed") return "changed to swallow a failed assertion";
  if (fate === "maybe") return "changed so that an assertion may not be reached";
  return strength === "trivial" ? "given an assertion that cannot fail" : "given a vaguer assertion";
}
