// In a language that Ralph does not parse, no function can be spoiled, so only the run on the old source can prove.
import { posix } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { matchesAny } from "../guard/names.ts";
import { languageOf } from "../guard/paths.ts";
import type { Test } from "../guard/tests/model.ts";
import { failsBeforeTests } from "./failures.ts";
import type { TaskWork } from "./work.ts";

const MISSING = [
  /\bcannot find symbol\b|\b[Uu]nresolved reference\b|\bCOMPILATION ERROR\b|\bCompilation (?:failed|error)\b/,
  /\berror [CF]S\d+|\bcannot find '.+' in scope\b|\bhas no member\b/,
  /\bundefined reference\b|\bUndefined symbols\b|\bwas not declared\b|\bundeclared\b|\bCannot find source file\b/,
  /\bundefined (?:local variable or )?method .*(?<!for nil|NilClass)$|\buninitialized constant\b|\bLoadError\b/m,
  /\bwrong number of arguments\b|\bunknown keyword\b|\bUndefinedFunctionError\b|\bCompileError\b/,
  /\bCall to undefined (?:method|function)\b|\b(?:Class|Interface) ["'].+["'] not found\b/,
  /\bnot (?:yet )?implemented\b|NotImplemented/i,
];
/** Almost any result satisfies these assertions. They are matched without their white space. */
const HOLLOW = [
  /not_?(?:null|nil)|refute_?nil|(?:not_to|to_not)be_nil|!==?(?:nil|null|nullptr)\b|is_nil/i,
  /instance_?of|kind_of|be_an?\b|Is(?:Type|Array|String|Int|Object)\b|respond_to|(?:method|class|function)_ex/i,
  /nothing_raised|(?:not_to|to_not)raise|(?:DoesNot|No)Throw|NotToPerformAssertions/i,
  /(?:true|assert|require|check)\(?(?:true|1)\)?;?$/i,
];
/** These lines only have a word such as "should" in them: an import, a test's heading, or a variable. */
const NOT_ASSERTIONS = [
  /^(?:import|using|use|#include|require["'_])|^[^(]*expected\w*=(?!=)/i,
  /^(?:it|test|scenario)\(?["'].*["'](?:\)?do|,function\(\)\{)$|^(?:@\w+|public|void|def|fun)[^{]*\{?$/,
];

export function isUnparsed({ code, testSide }: TaskWork): boolean {
  return ![...code, ...testSide].some(languageOf);
}

/** Returns whether the tests did not compile or load on the old source, or stopped at a name that it lacks. */
export function lacksCode(old: CheckResult, now: CheckResult): boolean {
  return failsBeforeTests(old, now) || matchesAny(old.excerpt, MISSING);
}

/**
 * Any test that mentions new code fails where that code is missing. Such a failure counts only for a test that asserts a
 * value, and that is known to need the code. `failed` has the tests that the runner named, if it got that far.
 */
export function testsOfNewCode(work: TaskWork, written: Test[], old: CheckResult, failed: string[]): Test[] {
  if (failed.length > 0)
    return written.filter((test) => assertsValue(test) && failed.some((name) => isNamed(test, name)));
  const { added } = work.guard.product;
  const missing = (old.excerpt.match(/\w+/g) ?? []).filter((word) => added.has(word));
  const users = written.filter(({ words }) => missing.some((word) => words.has(word)));
  if (users.length > 0) return users.filter(assertsValue);
  // The error may name only a file: that of the tests, as for a new parameter, or a source file that a build lacks.
  const needsWork = ({ path, assertions }: Test): boolean =>
    old.excerpt.includes(posix.basename(path)) ||
    assertions.some(({ words }) => [...words].some((word) => added.has(word)));
  return written.every(assertsValue) ? written.filter(needsWork) : [];
}

function assertsValue({ assertions }: Test): boolean {
  return assertions.some(({ shape }) => !matchesAny(shape, [...HOLLOW, ...NOT_ASSERTIONS]));
}

/** Runners respell a title, as Rails makes `test_adds_up` of "adds up", so only letters and digits are compared. */
export function isNamed({ title, path }: Test, name: string): boolean {
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const wanted = letters(title || path.replace(/^.*\/|\.\w+$/g, "")).replace(/^test|test$/, "");
  const withoutRow = name.replace(/(?:\(.*|\[.*| with data set .*)$/, "");
  return [name, withoutRow].some((each) => letters(each).replace(/test$/, "").endsWith(wanted));
}
