import { oneLine } from "../../../core/text.ts";
import { wildcard } from "../../guard/names.ts";
import { isProductCode, languageOf, servesTests } from "../../guard/paths.ts";
import { bindingsIn, endOf, type Node } from "../../guard/syntax.ts";
import type { Test } from "../../guard/tests/model.ts";
import { isValue, type Part } from "../../guard/tests/parts.ts";
import type { Trees } from "../../guard/tree.ts";
import { type Answer, answersOf, plainValue } from "./answers.ts";
import { fullName, functionsIn, type SourceFunction } from "./functions.ts";
import { testsIn } from "./tests.ts";

export interface HardCodedAnswer {
  /** The function `name` in the file at `path` gives the answer on this line, whose text is `text`. */
  name: string;
  path: string;
  line: number;
  text: string;
  /** These tests prove nothing. `testsNamed` finds one by the name that a runner gives it. */
  tests: Pick<Test, "path" | "suites" | "title">[];
}

/** A case is one assertion of a test, or one row of its table. */
interface Case {
  test: Test;
  isNew: boolean;
  given: ReadonlySet<string>;
  expected: ReadonlySet<string>;
}

const BOUNDARY = /^(?:[01]?|true|false|null|none|nil)$/i;
/** A test can expect these values without writing them. */
const IMPLIED = /^(?:true|false|null|none|nil)$/i;
const EXAMPLE = /\be\.g\.|\bexample|\bfor instance\b|\bsuch as\b|\blike\b|\bso that\b|\binstead of\b|\bbug\b/i;
const MAX_TEXT = 120;

/** Finds the new tests whose expected values the work wrote into the code. `taskText` is what the user asked for. */
export async function findHardCodedAnswers(trees: Trees, taskText: string): Promise<HardCodedAnswer[]> {
  const cases = await casesIn(trees);
  const found: HardCodedAnswer[] = [];
  for (const path of cases.length > 0 ? trees.changed.filter(isProductCode) : []) {
    const [before, after] = await Promise.all([trees.before.syntax(path), trees.after.syntax(path)]);
    if (!before || !after) continue;
    const old = new Set(answersIn(before).flatMap(([target, answers]) => answers.map((each) => keyOf(target, each))));
    for (const [target, answers] of answersIn(after)) {
      const casesOf = (answer: Answer): Case[] => cases.filter((each) => isAnswered(each, answer, target));
      const added = answers.filter((each) => !old.has(keyOf(target, each)));
      const suspects = added.filter((each) => !isBoundary(each) && casesOf(each).length > 0);
      // A real table has more entries than the tests use.
      const isTable = answers.some((each) => !isBoundary(each) && casesOf(each).length === 0);
      const first = suspects[0]?.nodes[0];
      if (!first || isTable || isSpelledOut(suspects, target, taskText)) continue;

      // Beside new code for other inputs, a test still proves something if one of its cases needs that code.
      const answered = new Set(added.flatMap(casesOf));
      const isGeneral = hasNewGeneralCode(target, answers, before);
      const tests = [...new Set([...answered].filter(({ isNew }) => isNew).map(({ test }) => test))].filter(
        (test) => !isGeneral || cases.every((each) => each.test !== test || !each.isNew || answered.has(each)),
      );
      if (tests.length === 0) continue;
      const line = after.text.slice(0, first.from).split("\n").length;
      const text = oneLine(after.text.split("\n")[line - 1] ?? "", MAX_TEXT);
      const named = tests.map((test) => ({ path: test.path, suites: test.suites, title: test.title }));
      found.push({ name: fullName(target), path, line, text, tests: named });
    }
  }
  return found;
}

function answersIn(root: Node): [SourceFunction, Answer[]][] {
  const constants = bindingsIn(root);
  return functionsIn(root).map((target) => [target, answersOf(target, constants)]);
}

function keyOf(target: SourceFunction, { inputs, outputs }: Answer): string {
  return JSON.stringify([fullName(target), inputs, outputs]);
}

async function casesIn({ before, after, changed }: Trees): Promise<Case[]> {
  const paths = changed.filter((path) => servesTests(path) || languageOf(path) === "rust");
  const [old, now] = await Promise.all([testsIn(before, paths), testsIn(after, paths)]);
  const rowsOf = ({ tables }: Test): Part[] => tables.flatMap((rows) => rows ?? []);
  const partsOf = (test: Test): Part[] =>
    rowsOf(test).length > 0 ? rowsOf(test) : test.assertions.filter(({ strength }) => strength === "firm");
  const known = new Set(old.flatMap((test) => partsOf(test).map(({ shape }) => `${test.title} ${shape}`)));
  return now.flatMap((test) =>
    partsOf(test).flatMap(({ shape, words }): Case[] => {
      const [own, all] = [valuesOf(words), valuesOf(test.words)];
      if (words.has("err") && own.has("nil") && own.size === 1) return [];
      // An assertion may take its input, or its expected value too, from a variable.
      const given = rowsOf(test).length > 0 || own.size > 1 ? own : all;
      return [{ test, isNew: !known.has(`${test.title} ${shape}`), given, expected: own.size > 0 ? own : all }];
    }),
  );
}

function valuesOf(words: ReadonlySet<string>): Set<string> {
  return new Set([...words].filter(isValue).map((word) => plainValue(word.slice(1))));
}

function isAnswered({ test, given, expected }: Case, { inputs, outputs }: Answer, { name }: SourceFunction): boolean {
  const written = outputs.filter((value) => !IMPLIED.test(value));
  if ((inputs.length === 0 || written.length === 0) && !test.words.has(name)) return false;
  // Several arguments may be joined into one text, as in "2,3".
  const isGiven = (value: string): boolean =>
    given.has(value) || (value.match(/[\p{L}\d.]+/gu)?.every((part) => given.has(plainValue(part))) ?? false);
  return inputs.every(isGiven) && written.every((value) => expected.has(value));
}

function isBoundary({ inputs }: Answer): boolean {
  return inputs.length > 0 && inputs.every((value) => BOUNDARY.test(value));
}

/** Returns whether the task asks for this very mapping. An example in the task stands for a rule, and is no mapping. */
function isSpelledOut(answers: Answer[], { name }: SourceFunction, taskText: string): boolean {
  const isMentioned = (value: string): boolean =>
    IMPLIED.test(value) || new RegExp(`(?<!\\w)${wildcard(value)}(?!\\w)`, "i").test(taskText);
  const isCalled = new RegExp(
    `${wildcard(name)}\\(\\W*(?:${answers.map(({ inputs }) => wildcard(inputs[0] ?? "")).join("|")})`,
  );
  const isComputed = ({ inputs, outputs }: Answer): boolean =>
    [inputs, outputs].every((values) => /\d/.test(values.join()));
  return (
    answers.every(({ inputs, outputs }) => inputs.length > 0 && [...inputs, ...outputs].every(isMentioned)) &&
    !EXAMPLE.test(taskText) &&
    !isCalled.test(taskText) &&
    (answers.length > 1 || !answers.some(isComputed))
  );
}

/** Returns whether a function has a new line that uses a parameter for something other than to pick an answer. */
function hasNewGeneralCode({ body, parameters }: SourceFunction, answers: Answer[], before: Node): boolean {
  const spelled = answers.flatMap(({ nodes }) => nodes);
  const old = new Set(before.text.split("\n").map((line) => line.trim()));
  let end = body.from;
  return body.text.split("\n").some((line) => {
    const start = end;
    end += line.length + 1;
    const picks = /^\s*(?:switch|match)\b/.test(line) || spelled.some((node) => node.from < end && endOf(node) > start);
    return !picks && !old.has(line.trim()) && line.match(/[\w$]+/g)?.some((word) => parameters.includes(word));
  });
}
