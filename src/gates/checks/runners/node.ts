import type { Reader, TestOutcome, TestResults } from "../test-results.ts";

const TAP_OPENING = /^(?<indent> *)# Subtest: (?<title>.+)$/;
const TAP_RESULT = /^(?<indent> *)(?<failed>not )?ok \d+ (?:- )?(?<title>.+?)(?<skipped> # (?:SKIP|TODO)\b.*)?$/i;
const SPEC_OPENING = /^(?<indent> *)▶ (?<title>.+)$/;
const SPEC_RESULT = /^(?<indent> *)(?:[✔﹣⚠]|(?<failed>✖)) (?<title>.+) \([\d.]+ms\)(?<skipped> # .*)?$/;
const SUMMARY = /^[#ℹ] (pass|fail|cancelled|skipped|todo) +(\d+)$/;
const OUTCOMES: Record<string, TestOutcome> = { pass: "passed", fail: "failed", cancelled: "failed" };

/** Node reports a file as a test when it has none, or breaks outside them. Later versions give a relative path. */
export const NODE_TEST_FILE = /^(?:\/.*|(?=\S*test)\S+)\.[cm]?[jt]s$/;

interface Parent {
  indent: number;
  title: string;
  hasFailedChild: boolean;
}

/** Reads the TAP and spec reporters of `node --test`, and TAP from any other program. */
export function nodeReader(results: TestResults): Reader {
  let parents: Parent[] = [];
  let isRecap = false;
  let hadChildren = false;
  const files = { passed: 0, failed: 0, skipped: 0 };

  const record = (indent: number, title: string, outcome: TestOutcome): void => {
    const self = parents.find((each) => each.indent === indent);
    parents = parents.filter((each) => each.indent < indent);
    if (outcome === "failed") for (const parent of parents) parent.hasFailedChild = true;
    if (indent === 0 && !hadChildren && NODE_TEST_FILE.test(title)) {
      files[outcome]++;
      if (outcome === "failed") results.note("unloaded", title);
    } else if (!self?.hasFailedChild) {
      // A suite that is red only through one of its tests is left out, since that test may be new.
      results.test(outcome, ...parents.map((each) => each.title), title);
    }
    hadChildren = indent > 0;
  };

  return (line) => {
    const repeats = isRecap;
    isRecap = line.startsWith("test at ");
    const [, word = "", amount] = SUMMARY.exec(line) ?? [];
    if (amount) {
      const outcome = OUTCOMES[word] ?? "skipped";
      results.count(outcome, Math.max(0, Number(amount) - files[outcome]));
      files[outcome] = 0;
    }

    const opening = TAP_OPENING.exec(line) ?? SPEC_OPENING.exec(line);
    const groups = (opening ?? TAP_RESULT.exec(line) ?? SPEC_RESULT.exec(line))?.groups;
    if (!groups?.title) return;
    const indent = groups.indent?.length ?? 0;
    const title = /^ *[#no]/.test(line) ? groups.title.replace(/\\([#\\])/g, "$1") : groups.title;
    if (opening) {
      parents = [...parents.filter((each) => each.indent < indent), { indent, title, hasFailedChild: false }];
      return;
    }
    const outcome = groups.skipped ? "skipped" : groups.failed ? "failed" : "passed";
    if (!repeats) record(indent, title, outcome);
    return outcome;
  };
}
