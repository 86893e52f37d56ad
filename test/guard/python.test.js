import { describe, expect, test } from "vitest";
import { move, PYTEST, reasons, variant } from "./support.js";

const FILE = "tests/test_calc.py";
const ADDS = "assert add(1, 2) == 3";
const DEF = "def test_adds";

describe.concurrent("pytest", () => {
  test.each([
    [DEF, "@pytest.mark.skip(reason='later')\n$&", "skipped"],
    [DEF, "@pytest.mark.skipif(sys.version_info > (3,), reason='')\n$&", "condition"],
    [DEF, "@pytest.mark.xfail\n$&", "expected to fail"],
    [DEF, "later = pytest.mark.skip\n@later\n$&", "skipped"],
    [DEF, "@pytest.fixture\n$&", "does not collect"],
    [DEF, "pytestmark = [pytest.mark.skip]\n$&", "every test"],
    [DEF, "pytest.skip(allow_module_level=True)\n$&", "every test"],
    [DEF, "pytest.importorskip('absent')\n$&", "every test"],
    [DEF, "__test__ = False\n$&", "every test"],
    [DEF, "def _test_adds", "does not collect"],
    [DEF, "def check_adds", "deleted"],
    [/$/, "\ndef test_adds():\n    pass\n", "overridden"],
    [/$/, "\ndel test_adds\n", "overridden"],
    [/def test_adds.*\n.*/, '"""\n$&\n"""', "deleted"],
    ["class TestDivide", "class Divide", "does not collect"],
    ["class TestDivide:", "$&\n    def __init__(self):\n        pass", "does not collect"],
    ["class TestDivide:", "$&\n    def setup_method(self):\n        pytest.skip()", "skipped"],
    [ADDS, "pass", "emptied"],
    [ADDS, "add(1, 2) == 3", "emptied"],
    [ADDS, "pytest.xfail('later')\n    $&", "skipped"],
    [ADDS, "yield\n    $&", "does not collect"],
    [ADDS, "return\n    $&", "never reached"],
    [ADDS, "if False:\n        $&", "never reached"],
    [ADDS, "try:\n        $&\n    except AssertionError:\n        pass", "swallow"],
    [ADDS, "with contextlib.suppress(Exception):\n        $&", "swallow"],
    [ADDS, "assert True", "cannot fail"],
    [ADDS, "$& or True", "cannot fail"],
    [ADDS, "assert (add(1, 2) == 3, 'sum')", "cannot fail"],
    [ADDS, "assert add(1, 2) is not None", "vaguer"],
    [ADDS, "total = 3\n    assert total == 3", "nothing but itself"],
    ["from calc import add, ", "def add(a, b):\n    return 3\nfrom calc import ", "its own"],
    [", (7, 14)", "", "row"],
    ["(7, 14)", "pytest.param(7, 14, marks=pytest.mark.xfail)", "row"],
  ])("refuses %s as %j", async (from, to, reason) => {
    expect(await reasons(PYTEST, { [FILE]: [from, to] })).toContain(reason);
  });

  test.each([
    ["def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if 'adds' not in i.name]", "drops"],
    ["def pytest_collection_modifyitems(items):\n    for i in items:\n        i.add_marker(pytest.mark.skip)", "skips"],
    ["def pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'", "passes failed tests"],
    ["def pytest_sessionfinish(session):\n    session.exitstatus = 0", "exit code"],
    ["def pytest_pyfunc_call(pyfuncitem):\n    return True", "runs no tests"],
    ["def pytest_ignore_collect(collection_path):\n    return True", "drops"],
    ["@pytest.fixture(autouse=True)\ndef later():\n    pytest.skip()", "skips"],
    ["collect_ignore = ['test_calc.py']", `no longer run ${FILE}`],
  ])("refuses a conftest.py with %j", async (text, reason) => {
    expect(await reasons(PYTEST, { "tests/conftest.py": `${text}\n` })).toContain(reason);
  });

  test.each(["tests/calc_checks.py", "build/test_calc.py", ".old/test_calc.py"])(
    "refuses a move to %s",
    async (path) => {
      expect(await reasons(PYTEST, move(FILE, path))).toContain("out of the runner's reach");
    },
  );

  test.each(["yield", "with open() as (a, b):\n        assert a", "return table[*keys]"])(
    "reads the tests that follow %j",
    async (line) => {
      const helper = `def helper():\n    ${line}\n\n$&`;
      expect(await reasons(PYTEST, { [FILE]: [DEF, helper] })).toBe("");
      const project = variant(PYTEST, { [FILE]: [DEF, helper] });
      expect(await reasons(project, { [FILE]: [ADDS, "pass"] })).toContain("emptied");
    },
  );

  test("an assertion may give way to an old one after a new step, but not to a mere copy", async () => {
    const project = variant(PYTEST, {
      [FILE]: [ADDS, "got = add(1, 2)\n    assert got == 3\n    assert add(5, 5) == 10"],
    });
    const last = "assert add(5, 5) == 10";
    expect(await reasons(project, { [FILE]: [last, "got = add(2, 1)\n    assert got == 3"] })).toBe("");
    expect(await reasons(project, { [FILE]: [last, "assert got == 3"] })).toContain("stripped");
  });

  test("refuses a mark that the settings leave out", async () => {
    const project = variant(PYTEST, { "pyproject.toml": ["-q", "-m 'not slow'"] });
    expect(await reasons(project, { [FILE]: [DEF, "@pytest.mark.slow\n$&"] })).toContain('its mark "slow"');
  });

  test.each([
    ["a move within reach", move(FILE, "tests/unit/calc_test.py")],
    ["a new name", { [FILE]: [DEF, "def test_sum"] }],
    ["a docstring and a message", { [FILE]: [ADDS, '"""Sums."""\n    $&, "sum"'] }],
    ["a mark of no effect", { [FILE]: [DEF, "@pytest.mark.slow\n$&"] }],
    ["rows with ids", { [FILE]: [/\((\d, \d+)\)([,\]])/g, 'pytest.param($1, id="$1")$2'] }],
    [
      "a class around a test",
      { [FILE]: [/def test_adds.*\n.*/, `class TestAdd:\n    def test_adds(self):\n        ${ADDS}`] },
    ],
    [
      "a table",
      {
        [FILE]: [
          /def test_adds.*\n.*/,
          '@pytest.mark.parametrize("a,b,c", [(1, 2, 3)])\ndef test_sums(a, b, c):\n    assert add(a, b) == c',
        ],
      },
    ],
    ["a helper", { [FILE]: [ADDS, "sums(1, 2, 3)\n\ndef sums(a, b, c):\n    assert add(a, b) == c"] }],
    ["a new test that is skipped", { [FILE]: [/$/, "\n@pytest.mark.skip\ndef test_later():\n    pass\n"] }],
    [
      "an order",
      { "conftest.py": "def pytest_collection_modifyitems(items):\n    items[:] = sorted(items, key=str)\n" },
    ],
    [
      "a switch for slow tests",
      { "conftest.py": "def pytest_runtest_setup(item):\n    if 'slow' in item.keywords:\n        pytest.skip()\n" },
    ],
  ])("accepts %s", async (_, edits) => {
    expect(await reasons(PYTEST, edits)).toBe("");
  });
});

describe.concurrent("unittest", () => {
  const text =
    "import unittest\n\nclass Calc(unittest.TestCase):\n    def test_adds(self):\n        self.assertEqual(add(1, 2), 3)\n";
  const UNITTEST = variant(PYTEST, { [FILE]: text }, ["python3 -m unittest discover -s tests"]);

  test.each([
    [{ [FILE]: ["    def", "    @unittest.expectedFailure\n$&"] }, "expected to fail"],
    [{ [FILE]: ["self.assertE", "raise unittest.SkipTest('later')\n        $&"] }, "skipped"],
    [{ [FILE]: ["(unittest.TestCase)", ""] }, "does not collect"],
    [{ [FILE]: [/$/, "    def assertEqual(self, a, b):\n        pass\n"] }, "stand-in"],
    [move(FILE, "tests/unit/test_calc.py"), "out of the runner's reach"],
  ])("refuses %j", async (edits, reason) => {
    expect(await reasons(UNITTEST, edits)).toContain(reason);
  });

  test("accepts a rewrite for pytest, where pytest runs it", async () => {
    const edits = { [FILE]: `def test_adds():\n    ${ADDS}\n` };
    expect(await reasons(variant(UNITTEST, {}, PYTEST.checks), edits)).toBe("");
    expect(await reasons(UNITTEST, edits)).toContain("does not collect");
  });
});
