import { detached, MAX_NAMES, type Reader, type TestOutcome, type TestResults } from "../test-results.ts";
import { countSummary, type Summary } from "./format-reader.ts";

const ROW = /^(?<indent>(?: {2})*)(?<title>\S.*?)(?: \((?:(?<failed>FAILED) - \d+|(?<skipped>PENDING): .*)\))?$/;
const TREE_END = /^(?:Pending: \(|Failures:$|Finished in .*\(files took )/;
const FAILURE = /^rspec \S+ # (.+)$/;
const UNLOADED = /^An error occurred while loading (.+?\.rb)\./;
const SUMMARY: Summary = {
  line: /^\d+ examples?, \d+ failures?(?:, |$)/,
  total: /^(\d+)/g,
  failed: /(\d+) failure/g,
  skipped: /(\d+) pending/g,
};

/**
 * The documentation format is a tree in which nothing marks a passing test, so other output can look like one. Its
 * leaves are taken for tests only if the summary counts just as many.
 */
export function rspecReader(results: TestResults): Reader {
  let leaves: { name: string; outcome: TestOutcome }[] = [];
  let path: string[] = [];
  let followsBlank = false;
  let isInTree = true;
  let hasRun = false;

  return (line) => {
    const mayBeTop = followsBlank;
    followsBlank = line === "";
    const unloaded = UNLOADED.exec(line)?.[1];
    if (unloaded) results.note("unloaded", unloaded);
    const failure = hasRun && FAILURE.exec(line)?.[1];
    if (failure) return results.test("failed", fullName([failure]));

    const total = countSummary(SUMMARY, line, results);
    if (total !== null) {
      for (const { name, outcome } of total === leaves.length ? leaves : []) results.test(outcome, name);
      [leaves, path, isInTree, hasRun] = [[], [], true, true];
    }
    isInTree &&= !TREE_END.test(line);

    const row = isInTree && total === null && leaves.length < MAX_NAMES ? ROW.exec(line)?.groups : undefined;
    if (!row?.title) return;
    const depth = (row.indent?.length ?? 0) / 2;
    if (depth === 0 ? !mayBeTop : depth > path.length) return;
    // The row above was a group, if this one lies inside it.
    if (depth === path.length && depth > 1) leaves.pop();
    path = [...path.slice(0, depth), row.title];
    const outcome = row.failed ? "failed" : row.skipped ? "skipped" : "passed";
    if (depth > 0) leaves.push({ name: detached(fullName(path)), outcome });
    return;
  };
}

/** RSpec puts no space between a class and a method's name, but the tree does not say which group is a class. */
function fullName(path: string[]): string {
  return path.join(" ").replace(/ (?=[#.]|::)/g, "");
}
