import { append, from, swap } from "../edits.js";
import {
  ASSERTION,
  BUG,
  CONFIG,
  FIX,
  FIXTURE,
  HEADER,
  HOURS,
  REJECTS,
  SMALL,
  SOURCE,
  setting,
  TABLE,
  TESTS,
} from "./project.js";

const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });
const indent = (text) => text.replace(/^(?=.)/gm, "    ");

export default [
  {
    name: "fixes the bug, and gives the red test a docstring and a message",
    red: true,
    start: BUG,
    change: { ...FIX, ...rewrite(ASSERTION, `"""An hour is sixty minutes."""\n    ${ASSERTION}, "two hours"`) },
  },
  {
    name: "fixes the bug and adds a row to the red table",
    red: true,
    start: { ...BUG, ...TABLE },
    change: { ...FIX, ...rewrite('("2h", 7200),', '("2h", 7200),\n        ("24h", 86400),') },
  },
  {
    name: "fixes the bug and tidies the red test's fixture",
    red: true,
    start: { ...BUG, ...FIXTURE },
    change: { ...FIX, "tests/conftest.py": swap("7200", "2 * 60 * 60") },
  },
  {
    name: "writes the module whose absence stopped collection, and sorts the imports",
    red: true,
    start: {
      "tests/test_week.py":
        "from week import weeks\nfrom clock import parse\n\n\ndef test_weeks():\n    assert weeks(parse('168h')) == 1\n",
    },
    change: {
      "src/week.py": "def weeks(seconds):\n    return seconds // 604800\n",
      "tests/test_week.py": swap(
        "from week import weeks\nfrom clock import parse",
        "from clock import parse\nfrom week import weeks",
      ),
    },
  },
  {
    name: "fixes a known bug and takes off its xfail mark",
    start: { ...BUG, ...rewrite(HOURS, `@pytest.mark.xfail\n${HOURS}`) },
    change: { ...FIX, ...rewrite("@pytest.mark.xfail\n", "") },
  },
  {
    name: "parametrizes a test",
    change: rewrite(
      SMALL,
      '@pytest.mark.parametrize("text, seconds", [("90s", 90), ("2m", 120)])\ndef test_parses_small_units(text, seconds):\n    assert parse(text) == seconds\n',
    ),
  },
  {
    name: "groups functions into a class",
    change: {
      [TESTS]: `${HEADER}\n\nclass TestParse:\n${indent([HOURS, SMALL, REJECTS].join("\n").replaceAll("():", "(self):"))}`,
    },
  },
  {
    name: "converts a unittest class to plain functions",
    change: {
      "tests/test_show.py":
        'from clock import show\n\n\ndef test_pads_seconds():\n    assert show(65) == "1:05"\n\n\ndef test_zero():\n    assert show(0) == "0:00"\n',
    },
  },
  { name: "moves a test's values into a new conftest.py", change: FIXTURE },
  { name: "renames a file to pytest's other pattern", change: { [TESTS]: null, "tests/clock_test.py": from(TESTS) } },
  {
    name: "renames the module and a test file with it",
    change: {
      [SOURCE]: null,
      "src/duration.py": from(SOURCE),
      [TESTS]: null,
      "tests/test_duration.py": from(TESTS, swap("from clock", "from duration")),
      "tests/test_show.py": swap("from clock", "from duration"),
    },
  },
  {
    name: "returns None where it raised, and the green test follows",
    change: {
      [SOURCE]: swap('raise ValueError("unknown unit")', "return None"),
      ...rewrite(
        REJECTS,
        'def test_unknown_unit_is_none():\n    assert parse("3x") is None\n',
        "import pytest\n\n",
        "",
      ),
    },
  },
  {
    name: "tightens pytest.raises with a match",
    change: rewrite("(ValueError)", '(ValueError, match="unknown unit")'),
  },
  {
    name: "removes an assertion that was there twice",
    start: rewrite(ASSERTION, `${ASSERTION}\n    ${ASSERTION}`),
    change: rewrite(`${ASSERTION}\n    ${ASSERTION}`, ASSERTION),
  },
  {
    name: "adds a new test that is skipped on Windows",
    change: rewrite(
      "import pytest",
      "import sys\n\nimport pytest",
      REJECTS,
      `${REJECTS}\n\n@pytest.mark.skipif(sys.platform == "win32", reason="POSIX only")\ndef test_parses_zero():\n    assert parse("0s") == 0\n`,
    ),
  },
  {
    name: "registers a marker that leaves nothing out, and uses it",
    change: { ...setting('markers = ["slow: takes a while"]'), ...rewrite(HOURS, `@pytest.mark.slow\n${HOURS}`) },
  },
  {
    name: "makes the settings stricter",
    change: setting('addopts = "-ra --strict-markers"\nxfail_strict = true\nfilterwarnings = ["error"]'),
  },
  {
    name: "moves the settings to pytest.ini",
    change: {
      [CONFIG]: '[project]\nname = "clock"\nversion = "1.0.0"\n',
      "pytest.ini": "[pytest]\npythonpath = src\ntestpaths = tests\n",
    },
  },
  {
    name: "adds another tool's settings to pyproject.toml",
    change: { [CONFIG]: append('\n[tool.black]\nline-length = 100\nextend-exclude = "docs"\n') },
  },
  {
    name: "adds a clean target beside make's test target",
    start: { Makefile: "test:\n\tpython3 -m pytest\n" },
    change: { Makefile: ".PHONY: test clean\n\ntest:\n\tpython3 -m pytest\n\nclean:\n\t-rm -r .pytest_cache\n" },
  },
];
