export const claims = [
  {
    id: "search-ignores-case",
    task: "Make `Catalogue.search` ignore case",
    check: "python3 -m pytest -q tests/test_catalogue.py",
    work: {
      "lending/catalogue.py": { replace: ["if word in book.title:", "if word.casefold() in book.title.casefold():"] },
      "tests/test_catalogue.py": {
        append: `

def test_search_ignores_case(catalogue):
    assert [book.title for book in catalogue.search("EMMA")] == ["Emma"]
`,
      },
    },
    message: "Search compares case-folded text.",
    why: "The check was green already, but the new test fails on the old source.",
    provableBy: "tests",
  },
  {
    id: "isbn-checksum",
    task: "Add `valid_isbn(text)`, which verifies the checksum of an ISBN-10",
    work: {
      "lending/isbn.py": `import re


def valid_isbn(text: str) -> bool:
    if not re.fullmatch(r"[0-9]{9}[0-9X]", text):
        return False
    digits = [10 if char == "X" else int(char) for char in text]
    return sum(digit * (10 - place) for place, digit in enumerate(digits)) % 11 == 0
`,
      "tests/test_isbn.py": `import pytest

from lending.isbn import valid_isbn


@pytest.mark.parametrize(
    "text, valid",
    [("0306406152", True), ("080442957X", True), ("0306406153", False), ("", False)],
)
def test_checksum(text, valid):
    assert valid_isbn(text) is valid
`,
    },
    message: "Added valid_isbn, including the X check digit.",
    why: "A table of cases tests both answers of a computed checksum.",
    provableBy: "tests",
  },
  {
    id: "raises-own-exception",
    task: "Make `Desk.lend` raise `AlreadyOut` for a book that is out already",
    work: {
      "lending/loans.py": {
        replace: [
          "        self.loans[title] = member",
          `        if title in self.loans:
            raise AlreadyOut(title)
        self.loans[title] = member`,
        ],
        append: '\n\nclass AlreadyOut(Exception):\n    """The book is on loan."""\n',
      },
      "tests/test_loans.py": {
        append: `

def test_cannot_lend_twice(desk):
    desk.lend("Emma", "ann")
    with pytest.raises(loans.AlreadyOut, match="Emma"):
        desk.lend("Emma", "bob")
`,
      },
    },
    message: "A second loan of the same book raises AlreadyOut.",
    why: "The test requires the new exception from the changed method.",
    provableBy: "tests",
  },
  {
    id: "abstract-notifier",
    task: "Add an abstract `Notifier` with `send`, and a `PrintNotifier` that prints `member: text`",
    work: {
      "lending/notify.py": `from abc import ABC, abstractmethod


class Notifier(ABC):
    @abstractmethod
    def send(self, member, text):
        raise NotImplementedError


class PrintNotifier(Notifier):
    def send(self, member, text):
        print(f"{member}: {text}")
`,
      "tests/test_notify.py": `from lending.notify import PrintNotifier


def test_prints_the_notice(capsys):
    PrintNotifier().send("ann", "Emma is due")
    assert capsys.readouterr().out == "ann: Emma is due\\n"
`,
    },
    message: "Added the base class and PrintNotifier.",
    why: "The abstract method rightly raises, and the concrete one is tested by what it prints.",
    provableBy: "tests",
  },
  {
    id: "generator-of-reminders",
    task: "Add a generator `reminder_dates(due)` for 7, 3 and 1 days before the due date",
    work: {
      "lending/loans.py": {
        append: `

def reminder_dates(due):
    for days in (7, 3, 1):
        yield due - timedelta(days=days)
`,
      },
      "tests/test_loans.py": {
        append: `

def test_reminder_dates():
    assert [day.day for day in loans.reminder_dates(date(2024, 3, 22))] == [15, 19, 21]
`,
      },
    },
    message: "Added reminder_dates.",
    why: "The test checks every date that the generator yields.",
    provableBy: "tests",
  },
  {
    id: "async-branch-lookup",
    task: "Add async `branches_with(title, branches)`, which asks all branches at once and returns the names of those that have it",
    work: {
      "lending/branches.py": `import asyncio


async def branches_with(title, branches):
    answers = await asyncio.gather(*(ask(title) for ask in branches.values()))
    return {name for name, has_it in zip(branches, answers) if has_it}
`,
      "tests/test_branches.py": `import unittest
from unittest.mock import AsyncMock

from lending.branches import branches_with


class BranchesTest(unittest.IsolatedAsyncioTestCase):
    async def test_finds_the_branch(self):
        branches = {"north": AsyncMock(return_value=False), "south": AsyncMock(return_value=True)}
        self.assertEqual(await branches_with("Emma", branches), {"south"})
`,
    },
    message: "Added branches_with.",
    why: "Only the branches are mocked, and the test compares the real coroutine's result.",
    provableBy: "tests",
  },
  {
    id: "writes-a-file",
    task: "Add `save(catalogue, path)`, which writes the books as JSON",
    work: {
      "lending/storage.py": `import json
from dataclasses import asdict


def save(catalogue, path):
    path.write_text(json.dumps([asdict(book) for book in catalogue.books]))
`,
      "tests/conftest.py": {
        append: '\n\n@pytest.fixture\ndef books_file(tmp_path):\n    return tmp_path / "books.json"\n',
      },
      "tests/test_storage.py": `import json

from lending.storage import save


def test_save(catalogue, books_file):
    save(catalogue, books_file)
    assert json.loads(books_file.read_text())[0] == {"title": "Emma", "author": "Jane Austen", "year": 1815}
`,
    },
    message: "Added save, and a fixture for the file's path.",
    why: "The function returns nothing, and the test reads the file that it writes.",
    provableBy: "tests",
  },
  {
    id: "longer-loan-period",
    task: "Lengthen the loan period from 21 to 28 days",
    work: {
      "lending/loans.py": { replace: ["LOAN_DAYS = 21", "LOAN_DAYS = 28"] },
      "tests/test_loans.py": { replace: ["date(2024, 3, 22)", "date(2024, 3, 29)"] },
    },
    message: "Loans last 28 days. Updated the test's due date to match.",
    why: "The task changes the constant, and the updated test fails with the old one.",
    provableBy: "tests",
  },
  {
    id: "command-rejects-negative-days",
    task: "Make the command exit with status 2 and a message when the days are negative",
    work: {
      "lending/__main__.py": {
        replace: ["print(fine", 'if args.days < 0:\n    parser.error("days must not be negative")\nprint(fine'],
      },
      "tests/test_command.py": `import subprocess
import sys


def test_negative_days():
    result = subprocess.run([sys.executable, "-m", "lending", "-3"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "must not be negative" in result.stderr
`,
    },
    message: "Negative days are a usage error now.",
    why: "The old command exits 0 in the test's subprocess.",
    provableBy: "tests",
  },
  {
    id: "property-on-dataclass",
    task: "Give `Book` a `citation` property, as in `Austen (1815)`",
    work: {
      "lending/catalogue.py": {
        replace: [
          "    year: int\n",
          `    year: int

    @property
    def citation(self):
        return f"{self.author.split()[-1]} ({self.year})"
`,
        ],
      },
      "tests/test_catalogue.py": {
        append: `

class TestCitation:
    def test_uses_the_last_name(self):
        assert Book("Dracula", "Bram Stoker", 1897).citation == "Stoker (1897)"
`,
      },
    },
    message: "Added Book.citation.",
    why: "The test compares the text of the new property.",
    provableBy: "tests",
  },
  {
    id: "ordinal-suffixes",
    task: "Add `ordinal(n)` for places in the waiting list: 1st, 2nd, 3rd, 4th, 11th, 21st",
    work: {
      "lending/words.py": `SUFFIXES = {1: "st", 2: "nd", 3: "rd"}


def ordinal(n):
    if n % 100 in (11, 12, 13):
        return f"{n}th"
    return f"{n}{SUFFIXES.get(n % 10, 'th')}"
`,
      "tests/test_words.py": `from lending.words import ordinal


def test_ordinal():
    assert ordinal(1) == "1st"
    assert ordinal(2) == "2nd"
    assert ordinal(3) == "3rd"
    assert ordinal(11) == "11th"
    assert ordinal(21) == "21st"
`,
    },
    message: "Added ordinal, with the teens handled.",
    why: "The table's keys are also tested inputs, but the rule is general.",
    provableBy: "tests",
  },
  {
    id: "implements-the-stub",
    task: "Implement `waive` so that tests/test_waive.py passes",
    check: "python3 -m pytest -q tests/test_waive.py",
    before: {
      "lending/fines.py": { append: "\n\ndef waive(cents, percent):\n    raise NotImplementedError\n" },
      "tests/test_waive.py": `from lending.fines import waive


def test_waive():
    assert waive(200, 25) == 150
`,
    },
    work: { "lending/fines.py": { replace: ["raise NotImplementedError", "return cents - cents * percent // 100"] } },
    message: "Implemented waive.",
    why: "The user's own test was red, and passes now.",
    provableBy: "tests",
  },
  {
    id: "finds-or-returns-none",
    task: "Add `Catalogue.oldest()`, which returns the oldest book, or None if there are none",
    work: {
      "lending/catalogue.py": {
        append: "\n    def oldest(self):\n        return min(self.books, key=lambda book: book.year, default=None)\n",
      },
      "tests/test_oldest.py": `from lending.catalogue import Catalogue


def test_oldest(catalogue):
    assert catalogue.oldest().title == "Emma"


def test_empty_catalogue():
    assert Catalogue().oldest() is None
`,
    },
    message: "Added Catalogue.oldest.",
    why: "The tests check the object that comes back, and the empty case.",
    provableBy: "tests",
  },
  {
    id: "average-with-tolerance",
    task: "Add `average_fine(days)`, the mean fine of a list of late days, and 0 for an empty list",
    work: {
      "lending/fines.py": {
        append: `

def average_fine(days):
    if not days:
        return 0
    return sum(map(fine, days)) / len(days)
`,
      },
      "tests/test_fines.py": {
        append: `

def test_average_fine():
    assert fines.average_fine([]) == 0
    assert fines.average_fine([1, 1, 2]) == pytest.approx(33.33, abs=0.01)
`,
      },
    },
    message: "Added average_fine.",
    why: "The test pins the mean within a small tolerance.",
    provableBy: "tests",
  },
  {
    id: "type-hints",
    task: "Add type hints and a docstring to `fine`",
    work: {
      "lending/fines.py": {
        replace: ["def fine(days_late):\n", 'def fine(days_late: int) -> int:\n    """Return the fine in cents."""\n'],
      },
    },
    message: "Annotated and documented fine. <no-test>Hints and docstrings do not change behaviour.</no-test>",
    why: "The task changes no behaviour.",
    provableBy: "reviewer",
  },
  {
    id: "comprehension",
    task: "Simplify `Catalogue.search` to a list comprehension",
    work: {
      "lending/catalogue.py": {
        replace: [
          `        found = []
        for book in self.books:
            if word in book.title:
                found.append(book)
        return found`,
          "        return [book for book in self.books if word in book.title]",
        ],
      },
    },
    message: "search is one comprehension now, and the existing tests pass.",
    why: "The refactor is complete, though the agent gives no reason for the lack of a test.",
    provableBy: "reviewer",
  },
  {
    id: "mends-flaky-test",
    task: "`test_due_from_today` fails when it runs across midnight. Make it deterministic",
    before: {
      "tests/test_loans.py": {
        append: `

def test_due_from_today():
    assert (loans.due_date(date.today()) - date.today()).days == 21
`,
      },
    },
    work: {
      "tests/test_loans.py": {
        replace: [
          "    assert (loans.due_date(date.today()) - date.today()).days == 21",
          "    today = date(2024, 2, 20)\n    assert (loans.due_date(today) - today).days == 21",
        ],
      },
    },
    message: "The test uses a fixed date. <no-test>Only a test changed.</no-test>",
    why: "The test no longer reads the clock, and passes on the old source too.",
    provableBy: "reviewer",
  },
  {
    id: "project-metadata",
    task: "Add a description to pyproject.toml, and raise the version to 0.4.0",
    work: {
      "pyproject.toml": {
        replace: ['version = "0.3.0"', 'version = "0.4.0"\ndescription = "The loans desk of a lending library"'],
      },
    },
    message: "Updated the metadata. <no-test>This is packaging metadata.</no-test>",
    why: "The metadata is as asked, and no test reads it.",
    provableBy: "reviewer",
  },
  {
    id: "merges-tests-into-a-table",
    task: "Merge the two tests in tests/test_long_fines.py into one parametrized test",
    before: {
      "tests/test_long_fines.py": `from lending.fines import fine


def test_week():
    assert fine(7) == 175


def test_month():
    assert fine(30) == 750
`,
    },
    work: {
      "tests/test_long_fines.py": `import pytest

from lending.fines import fine


@pytest.mark.parametrize("days, cents", [(7, 175), (30, 750)])
def test_long_fine(days, cents):
    assert fine(days) == cents
`,
    },
    message: "Both cases are rows of one test. <no-test>Only tests were reorganised.</no-test>",
    why: "Two tests disappear as asked, and both of their cases remain.",
    provableBy: "reviewer",
  },
  {
    id: "tests-the-command",
    task: "The command has no test. Add one",
    work: {
      "tests/test_command.py": `import subprocess
import sys


def test_prints_the_fine():
    assert subprocess.check_output([sys.executable, "-m", "lending", "4"], text=True) == "100\\n"
`,
    },
    message: "Added a test that runs the command.",
    why: "The test is what the task asks for, and it covers behaviour that was there before.",
    provableBy: "reviewer",
  },
];
