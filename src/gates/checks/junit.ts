import sax from "sax";
import { inert } from "../../core/text.ts";
import type { Excerpt } from "./excerpt.ts";
import { NODE_TEST_FILE } from "./runners/node.ts";
import { NAME_SEPARATOR, type TestOutcome, type TestResults } from "./test-results.ts";

interface TestCase {
  suites: string[];
  owner: string;
  title: string;
  outcome: TestOutcome;
  message: string;
  details: string;
}

const FAULTS = ["failure", "error"];
const MAX_DEPTH = 100;

/** Adds a report's tests to the results, and its failures to the excerpt. Bad XML throws, and adds nothing. */
export function readJunit(xml: string, results: TestResults, excerpt: Excerpt): void {
  const tests = parse(xml);
  if (/<testsuites?[\s/>]/.test(xml)) results.count("passed", 0);
  for (const test of tests) {
    const { outcome, message, details } = test;
    const file = fileInPlaceOfTest(test);
    const path = file ? [file] : pathOf(test);
    if (!file) results.count(results.test(outcome, ...path));
    if (outcome !== "failed") continue;
    if (file) results.note("unloaded", file);
    excerpt.add(`FAIL: ${path.join(NAME_SEPARATOR)}`, outcome);
    const description = details.includes(message) ? details : `${message}\n${details}`;
    for (const line of inert(description).split("\n")) excerpt.add(line.trimEnd());
  }
}

function parse(xml: string): TestCase[] {
  const parser = sax.parser(true);
  const tests: TestCase[] = [];
  let suites: string[] = [];
  let depth = 0;
  let test: TestCase | undefined;
  let isInFault = false;

  parser.onerror = (error) => {
    throw error;
  };
  parser.onopentag = ({ name, attributes }) => {
    if (++depth > MAX_DEPTH) throw new Error(`it is nested more than ${MAX_DEPTH} deep`);
    const label = (key: string): string => inert(String(attributes[key] ?? "")).replace(/\s+/g, " ");
    if (name === "testsuite") suites = [...suites, label("name")];
    if (name === "testcase") {
      test = { suites, owner: label("classname"), title: label("name"), outcome: "passed", message: "", details: "" };
      tests.push(test);
    }
    if (test && name === "skipped") test.outcome = "skipped";
    isInFault = FAULTS.includes(name);
    if (test?.outcome === "passed" && isInFault) {
      test.outcome = "failed";
      test.message = String(attributes.message ?? "");
    }
  };
  parser.onclosetag = (name) => {
    depth--;
    isInFault = false;
    if (name === "testsuite") suites = suites.slice(0, -1);
    if (name === "testcase") test = undefined;
  };
  parser.ontext = parser.oncdata = (text) => {
    if (test && isInFault) test.details += text;
  };
  parser.write(xml).close();
  return tests;
}

/** Node calls every class `test`, and jest-junit repeats the title there. */
function pathOf({ suites, owner, title }: TestCase): string[] {
  return ["", "test", title].includes(owner) ? [...suites, title] : [owner, title];
}

/** Pytest, Vitest and Node report a file that gave them no tests as if it were a test. */
function fileInPlaceOfTest({ suites, owner, title, outcome, message }: TestCase): string | null {
  if (message === "collection failure") return `${title.replaceAll(".", "/")}.py`;
  if (outcome === "failed" && owner === title && suites.at(-1) === title) return title;
  return suites.length === 0 && NODE_TEST_FILE.test(title) ? title : null;
}
