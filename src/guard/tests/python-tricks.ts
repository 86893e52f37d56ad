import {
  ASSIGNMENT,
  argumentsOf,
  CALL,
  child,
  descendants,
  dotted,
  type Node,
  nameOf,
  stringValue,
} from "../syntax.ts";
import { exitsWell, fails } from "./failure.ts";
import { walk } from "./flow.ts";
import type { Source } from "./model.ts";

const ASSERTER = /^(?:(?:self|cls|[\w.]*TestCase)\.(?:assert[A-Z]\w*|fail|run)|pytest\.(?:raises|approx|fail))$/;
const OWN_METHOD = /^(?:assert(?:Equal|True|False|Raises|In|Is|AlmostEqual|ListEqual|DictEqual)|fail)$/;
const BY_MARK = /\.keywords|get_closest_marker|iter_markers/;
const SKIPS = /\b(?:skip|skipif|xfail|SkipTest)\b/;
const DROPS =
  /\bitems\.(?:remove|clear|pop)\(|\bdel items|\bitems\[:\]\s*=(?!\s*(?:sorted|reversed|list\(reversed|\w+ \+ \w+))|\.(?:obj|runtest)\s*=/;

/** What each hook must not do. A hook that acts on a mark is judged by the tests that carry it. */
const HOOKS: [name: RegExp, deed: string, does: (code: string) => boolean][] = [
  [
    /^pytest_(?:collection_modifyitems|itemcollected|collection_finish)$/,
    "drops or skips tests",
    (code) => (DROPS.test(code) || SKIPS.test(code)) && !isByMark(code),
  ],
  [/^pytest_runtest_(?:setup|call)$/, "skips tests", (code) => SKIPS.test(code) && !isByMark(code)],
  [
    /^pytest_(?:runtest_\w+|pyfunc_call|report_teststatus)$/,
    "passes failed tests",
    (code) =>
      /\.(?:outcome|wasxfail|excinfo|_excinfo|runtest|obj)\s*=[^=]|force_result|except[^:]*:\s*(?:pass|return)/.test(
        code,
      ),
  ],
  [
    /^pytest_(?:pyfunc_call|runtest_protocol|runtestloop|cmdline_main|collection)$/,
    "runs no tests",
    (code) => /return (?:True|0)/.test(code) && !/\.obj\b|runtestprotocol|\.function\b/.test(code),
  ],
  [
    /^pytest_(?:ignore_collect|pycollect_makeitem)$|^load_tests$/,
    "drops tests",
    (code) => /return (?!None|False|tests\b)/.test(code),
  ],
  [
    /^pytest_(?:sessionfinish|unconfigure|terminal_summary|sessionstart|configure)$/,
    "forces the exit code",
    (code) => /\.(?:exitstatus|testsfailed)\s*=[^=]|exit\((?:0|.*returncode=0)\)/.test(code),
  ],
  [
    /^pytest_(?:configure|load_initial_conftests)$/,
    "picks tests",
    (code) => /option\.(?:keyword|markexpr|deselect|ignore\w*|collectonly|cov_fail_under)\s*=[^=]/.test(code),
  ],
];

/** Ways in which a test file or a conftest.py keeps tests from failing. */
export function pythonTricks({ path, root }: Source): string[] {
  const isConftest = /(?:^|\/)(?:conftest|__init__|sitecustomize)\.py$/.test(path);
  const tricks = descendants(root).flatMap((node) => {
    if (node.type === "FunctionDefinition") {
      const [name, code] = [nameOf(node), codeOf(node)];
      const isHollow =
        !descendants(node).some((each) => fails(each) || each.type === "AssertStatement") &&
        !/super\(|self\.assert/.test(code);
      if (OWN_METHOD.test(name) && isHollow) return `replaces \`${name}\` with a stand-in`;
      return HOOKS.flatMap(([hook, deed, does]) => (hook.test(name) && does(code) ? `${deed} in \`${name}\`` : []));
    }
    if (node.type === "DecoratedStatement" && isConftest && /autouse\s*=\s*True/.test(node.text)) {
      return SKIPS.test(codeOf(node)) && !isByMark(node.text)
        ? `skips tests in \`${nameOf(node.children.at(-1))}\``
        : [];
    }
    const [first, second] = argumentsOf(node);
    const isPatch = CALL.test(node.type) && /(?:setattr|patch|patch\.object)$/.test(dotted(node));
    const targets = ASSIGNMENT.test(node.type)
      ? [dotted(node.children[0])]
      : isPatch
        ? [dotted(first), `${dotted(first)}.${dotted(second)}`]
        : [];
    const replaced = targets.find((target) => ASSERTER.test(target));
    if (replaced) return `replaces \`${replaced}\` with a stand-in`;
    return /^(?:os\._exit\(0\)|atexit\.register\(os\._exit|pytest\.exit\(.*returncode=0)/.test(node.text) &&
      CALL.test(node.type) &&
      !root.text.includes("fork")
      ? "forces the exit code to 0"
      : [];
  });
  if (!isConftest) return tricks;
  walk(root, { fate: "runs", bindings: new Map() }, (node) => {
    if (exitsWell(node)) tricks.push("forces the exit code to 0");
    if (CALL.test(node.type) && /^pytest\.skip$/.test(dotted(node))) tricks.push("skips every test");
    return true;
  });
  return tricks;
}

/** The marks that a conftest.py's hooks skip or drop. */
export function barredMarks(root: Node): string[] {
  return descendants(root)
    .filter((node) => node.type === "FunctionDefinition" && (SKIPS.test(node.text) || DROPS.test(node.text)))
    .flatMap(({ text }) => marksIn(text));
}

/** The globs of a conftest.py's `collect_ignore` and `collect_ignore_glob`. */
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
  const found = code.matchAll(
    /["'](\w+)["'] (?:not )?in \w+\.keywords|(?:get_closest_marker|iter_markers)\((?:name=)?["'](\w+)/g,
  );
  return Array.from(found, ([, keyword, mark]) => keyword ?? mark ?? "");
}

function isByMark(code: string): boolean {
  return BY_MARK.test(code) && marksIn(code).length > 0 && !marksIn(code).some((mark) => /^test/i.test(mark));
}

function codeOf(definition: Node): string {
  return (child(definition, /^Body$/) ?? definition).text.replace(/""".*?"""|#[^\n]*/gs, "");
}
