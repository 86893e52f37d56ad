import type { Reader, TestResults } from "../test-results.ts";

/** With colours, the word is padded. A project's name may stand before the path, and a time after it. */
const FILE_RESULT = /^ ?(?<word>PASS|FAIL) +(?:[^\s/]+ +)?(?<file>[^\s>][^>]*?\.[cm]?[jt]sx?)(?: \(.+\))?$/;
const TREE_ROW = /^(?<indent>(?: {2})+)(?:(?<mark>[✓✕○✎]) )?(?<title>[^\s●].*?)(?: \([\d.]+ m?s\))?$/;
const FAILURE = /^ {2}● (?!Console$)(\S.*)$/;
const SUMMARY = /^Tests: .*\d+ total$|^No tests found, exiting/;

export function jestReader(results: TestResults): Reader {
  let failedFile: string | null = null;
  /** The tree holds the file and the suites above the verbose reporter's next row, or is null outside that listing. */
  let tree: string[] | null = null;

  return (line) => {
    const header = FILE_RESULT.exec(line)?.groups;
    if (header?.file) {
      results.note("ran", header.file);
      tree = [header.file];
      failedFile = header.word === "FAIL" ? header.file : null;
      return;
    }

    const row = tree && TREE_ROW.exec(line)?.groups;
    if (tree && row?.indent && row.title) {
      const path = [...tree.slice(0, row.indent.length / 2), row.title];
      if (!row.mark) tree = path;
      else return results.test(row.mark === "✓" ? "passed" : row.mark === "✕" ? "failed" : "skipped", ...path);
      return;
    }
    tree = null;

    const summary = SUMMARY.exec(line)?.[0];
    if (summary) {
      results.countSummary(summary);
      failedFile = null;
    }
    const title = failedFile && FAILURE.exec(line)?.[1];
    if (!failedFile || !title) return;
    if (title !== "Test suite failed to run") return results.test("failed", failedFile, ...title.split(" › "));
    results.note("unloaded", failedFile);
    return "failed";
  };
}
