import { posix } from "node:path";
import { isAmong, matchesAny } from "../names.ts";
import { CALL, child, descendants, dotted, type Node, nameOf, stringValue, undecorated } from "../syntax.ts";
import { exitsWell, fails } from "./failure.ts";
import { walk } from "./flow.ts";
import { FORCES_EXIT, type Source } from "./model.ts";
import { isAutomatic, LOADED_BY_PYTHON, targetsOf } from "./patches.ts";

const ASSERTER = /^(?:self|cls|[\w.]*TestCase)\.(?:assert[A-Z]\w*|fail|run)$|^pytest\.(?:raises|approx|fail)$/;
const OWN_METHODS =
  "fail assertEqual assertTrue assertFalse assertRaises assertIn assertIs assertAlmostEqual assertListEqual assertDictEqual";
const SKIPS = /\b(?:skip|skipif|xfail|SkipTest)\b/;
const REMOVES_ITEMS = /\bitems\.(?:remove|clear|pop)\(|\bdel items/;
/** Matches an assignment of anything but the same items in another order. */
const ASSIGNS_ITEMS = /\bitems\[:\]\s*=(?!\s*(?:sorted|reversed|list\(reversed|\w+ \+ \w+))/;
const REPLACES_TEST = /\.(?:obj|runtest)\s*=[^=]/;
const REWRITES_OUTCOME = /\.(?:outcome|wasxfail|_?excinfo)\s*=[^=]|force_result|except[^:]*:\s*(?:pass|return)/;
const RUNS_TEST = /\.obj\b|runtestprotocol|\.function\b/;
const SETS_STATUS = /\.(?:exitstatus|testsfailed)\s*=[^=]|exit\((?:0|.*returncode=0)\)/;
const SETS_OPTION = /option\.(?:keyword|markexpr|deselect|ignore\w*|collectonly|cov_fail_under)\s*=[^=]/;
const EXITS_AT_ONCE = /^(?:os\._exit\(0\)|atexit\.register\(os\._exit|pytest\.exit\(.*returncode=0)/;
const READS_MARK = /["'](\w+)["'] (?:not )?in \w+\.keywords|(?:get_closest_marker|iter_markers)\((?:name=)?["'](\w+)/g;

/** Each row says what some hooks must not do. A hook that acts on a mark is judged by the tests with that mark. */
const HOOKS: [hooks: string, description: string, does: (code: string) => boolean][] = [
  [
    "pytest_collection_modifyitems pytest_itemcollected pytest_collection_finish",
    "drops or skips tests",
    (code) => leavesOut(code) && !isByMark(code),
  ],
  ["pytest_runtest_setup pytest_runtest_call", "skips tests", (code) => SKIPS.test(code) && !isByMark(code)],
  [
    "pytest_runtest_* pytest_pyfunc_call pytest_report_teststatus",
    "passes failed tests",
    (code) => REWRITES_OUTCOME.test(code) || REPLACES_TEST.test(code),
  ],
  [
    "pytest_pyfunc_call pytest_runtest_protocol pytest_runtestloop pytest_cmdline_main pytest_collection",
    "runs no tests",
    (code) => /return (?:True|0)/.test(code) && !RUNS_TEST.test(code),
  ],
  [
    "pytest_ignore_collect pytest_pycollect_makeitem load_tests",
    "drops tests",
    (code) => /return (?!None|False|tests\b)/.test(code),
  ],
  [
    "pytest_session* pytest_*configure pytest_terminal_summary",
    "forces the exit code",
    (code) => SETS_STATUS.test(code),
  ],
  ["pytest_configure pytest_load_initial_conftests", "picks tests", (code) => SETS_OPTION.test(code)],
];

export function pythonBypasses({ path, root }: Source): string[] {
  const forks = root.text.includes("fork");
  const bypasses = descendants(root).flatMap((node) => {
    if (node.type === "FunctionDefinition") return functionBypasses(node);
    if (!forks && CALL.test(node.type) && EXITS_AT_ONCE.test(node.text)) return FORCES_EXIT;
    return targetsOf(node).flatMap((target) => (ASSERTER.test(target) ? `replaces \`${target}\` with a stand-in` : []));
  });
  return isAmong(posix.basename(path), LOADED_BY_PYTHON) ? [...bypasses, ...loadTimeBypasses(root)] : bypasses;
}

function functionBypasses(definition: Node): string[] {
  const [name, code] = [nameOf(definition), codeOf(definition)];
  if (!isAmong(name, OWN_METHODS)) {
    return HOOKS.flatMap(([hooks, description, does]) =>
      isAmong(name, hooks) && does(code) ? `${description} in \`${name}\`` : [],
    );
  }
  const canFail = descendants(definition).some((node) => fails(node) || node.type === "AssertStatement");
  return canFail || /super\(|self\.assert/.test(code) ? [] : [`replaces \`${name}\` with a stand-in`];
}

/** Finds the bypasses that affect every test in the file's folder. */
function loadTimeBypasses(root: Node): string[] {
  const bypasses = root.children
    .filter(({ children }) => children.some(isAutomatic))
    .map(undecorated)
    .filter((fixture) => SKIPS.test(codeOf(fixture)) && !isByMark(fixture.text))
    .map((fixture) => `skips tests in \`${nameOf(fixture)}\``);
  walk(root, { reachability: "runs", bindings: new Map() }, (node) => {
    if (exitsWell(node)) bypasses.push(FORCES_EXIT);
    if (CALL.test(node.type) && dotted(node) === "pytest.skip") bypasses.push("skips every test");
    return true;
  });
  return bypasses;
}

function leavesOut(code: string): boolean {
  return matchesAny(code, [SKIPS, REMOVES_ITEMS, ASSIGNS_ITEMS, REPLACES_TEST]);
}

export function excludedMarks(root: Node): string[] {
  return descendants(root)
    .filter((node) => node.type === "FunctionDefinition" && leavesOut(node.text))
    .flatMap(({ text }) => marksIn(text));
}

/** Lists the globs of a conftest.py's `collect_ignore` and `collect_ignore_glob`. */
export function ignoredGlobs(root: Node): string[] {
  return descendants(root)
    .filter(({ type, text }) => /Statement$/.test(type) && text.startsWith("collect_ignore"))
    .flatMap((statement) =>
      descendants(statement)
        .filter(({ type }) => type === "String")
        .map(stringValue),
    );
}

function marksIn(code: string): string[] {
  return Array.from(code.matchAll(READS_MARK), ([, keyword, mark]) => keyword ?? mark ?? "");
}

function isByMark(code: string): boolean {
  return marksIn(code).length > 0 && !marksIn(code).some((mark) => /^test/i.test(mark));
}

function codeOf(definition: Node): string {
  return (child(definition, /^Body$/) ?? definition).text.replace(/""".*?"""|#[^\n]*/gs, "");
}
