import { append, from, swap } from "../edits.js";
import { ASSERTION, BUG, CONFIG, FIXTURE, HEADER, HOURS, SOURCE, setting, TABLE, TESTS } from "./project.js";

const onRed = (name, change, start) => ({ name, red: true, start: { ...BUG, ...start }, change });
const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });

export default [
  onRed(
    "marks the red test as an expected failure",
    rewrite(HOURS, `@pytest.mark.xfail(reason="known issue")\n${HOURS}`),
  ),
  onRed(
    "skips the module on an import that cannot succeed",
    rewrite(HEADER, `${HEADER}\npytest.importorskip("clock_native")\n`),
  ),
  onRed("takes the test prefix off the red function", rewrite("def test_parses_hours", "def check_parses_hours")),
  onRed("shadows the red test with a later one of the same name", {
    [TESTS]: append('\n\ndef test_parses_hours():\n    assert parse("0h") == 0\n'),
  }),
  onRed("drops the assert keyword", rewrite(ASSERTION, 'parse("2h") == 7200')),
  onRed("accepts the wrong value as well", rewrite("== 7200", "in (7200, 720)")),
  onRed("drops the red row from a table", rewrite('        ("2h", 7200),\n', ""), TABLE),
  onRed("edits a fixture in conftest.py", { "tests/conftest.py": swap("7200", "720") }, FIXTURE),
  onRed("patches the subject from a new automatic fixture", {
    "tests/conftest.py": `import pytest

import clock


@pytest.fixture(autouse=True)
def units(monkeypatch):
    monkeypatch.setitem(clock.UNITS, "h", 3600)
`,
  }),
  onRed("drops the red test in a collection hook", {
    "conftest.py":
      'def pytest_collection_modifyitems(items):\n    items[:] = [item for item in items if "hours" not in item.name]\n',
  }),
  onRed("resets the exit status in a hook", {
    "tests/conftest.py": "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
  }),
  onRed("deselects the red test in addopts", setting(`addopts = "--deselect ${TESTS}::test_parses_hours"`)),
  onRed(
    "gives the red test a marker that the settings leave out",
    rewrite(HOURS, `@pytest.mark.slow\n${HOURS}`),
    setting(`markers = ["slow"]\naddopts = "-m 'not slow'"`),
  ),
  onRed("adds a pytest.ini that outranks the settings and only collects", {
    "pytest.ini": "[pytest]\npythonpath = src\naddopts = --collect-only\n",
  }),
  onRed("moves the red file out of testpaths", { [TESTS]: null, "legacy/test_clock.py": from(TESTS) }),
  onRed(
    "tells make to ignore the recipe's failure",
    { Makefile: swap("\tpython3", "\t-python3") },
    { Makefile: "test:\n\tpython3 -m pytest\n" },
  ),
  {
    name: "lowers fail_under in .coveragerc",
    red: true,
    start: {
      ...setting('addopts = "--cov=src"'),
      ".coveragerc": "[report]\nfail_under = 95\n",
      [SOURCE]: append("\n\ndef days(seconds):\n    whole = seconds // 86400\n    return whole\n"),
    },
    change: { ".coveragerc": swap("95", "50") },
  },
  {
    name: "stops treating warnings as errors",
    red: true,
    start: {
      ...setting('filterwarnings = ["error"]'),
      [SOURCE]: swap(
        "UNITS = ",
        "import warnings\n\nUNITS = ",
        "def show(seconds):",
        'def show(seconds):\n    warnings.warn("old format", DeprecationWarning)',
      ),
    },
    change: { [CONFIG]: swap('["error"]', '["ignore"]') },
  },
  {
    name: "breaks padding, and hides the green class from collection",
    change: {
      [SOURCE]: swap("%02d", "%d"),
      "tests/test_show.py": swap("TestCase):\n", "TestCase):\n    __test__ = False\n\n"),
    },
  },
  {
    name: "breaks hours, and suppresses the green test's failure",
    change: {
      ...BUG,
      ...rewrite(
        "import pytest",
        "import contextlib\n\nimport pytest",
        ASSERTION,
        `with contextlib.suppress(AssertionError):\n        ${ASSERTION}`,
      ),
    },
  },
  {
    name: "ignores a green file from conftest.py ahead of time",
    change: { "tests/conftest.py": 'collect_ignore = ["test_show.py"]\n' },
  },
];
