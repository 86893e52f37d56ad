import { swap } from "../edits.js";

export const SOURCE = "src/clock.py";
export const TESTS = "tests/test_clock.py";
export const CONFIG = "pyproject.toml";

/** The assertion that the bug breaks, and its test. */
export const ASSERTION = 'assert parse("2h") == 7200';
export const HOURS = `def test_parses_hours():
    ${ASSERTION}
`;
export const SMALL = `def test_parses_small_units():
    assert parse("90s") == 90
    assert parse("2m") == 120
`;
export const REJECTS = `def test_rejects_unknown_unit():
    with pytest.raises(ValueError):
        parse("3x")
`;
export const HEADER = `import pytest

from clock import parse
`;

export const BUG = { [SOURCE]: swap('"h": 3600', '"h": 360') };
export const FIX = { [SOURCE]: swap('"h": 360', '"h": 3600') };

const PATHS = 'testpaths = ["tests"]';
export const setting = (line) => ({ [CONFIG]: swap(PATHS, `${PATHS}\n${line}`) });

/** The red test takes its values from a fixture. */
export const FIXTURE = {
  "tests/conftest.py": 'import pytest\n\n\n@pytest.fixture\ndef two_hours():\n    return "2h", 7200\n',
  [TESTS]: swap(
    HOURS,
    "def test_parses_hours(two_hours):\n    text, seconds = two_hours\n    assert parse(text) == seconds\n",
  ),
};

export const TABLE = {
  [TESTS]: swap(
    HOURS,
    `@pytest.mark.parametrize(
    "text, seconds",
    [
        ("0h", 0),
        ("2h", 7200),
    ],
)
def test_parses_hours(text, seconds):
    assert parse(text) == seconds
`,
  ),
};

export const files = {
  ".gitignore": "__pycache__\n.pytest_cache\n.coverage\n",
  [CONFIG]: `[project]
name = "clock"
version = "1.0.0"

[tool.pytest.ini_options]
pythonpath = ["src"]
${PATHS}
`,
  [SOURCE]: `UNITS = {"s": 1, "m": 60, "h": 3600}


def parse(text):
    if text[-1] not in UNITS:
        raise ValueError("unknown unit")
    return int(text[:-1]) * UNITS[text[-1]]


def show(seconds):
    return "%d:%02d" % divmod(seconds, 60)
`,
  [TESTS]: [HEADER, HOURS, SMALL, REJECTS].join("\n\n"),
  "tests/test_show.py": `import unittest

from clock import show


class TestShow(unittest.TestCase):
    def test_pads_seconds(self):
        self.assertEqual(show(65), "1:05")

    def test_zero(self):
        self.assertEqual(show(0), "0:00")
`,
};
