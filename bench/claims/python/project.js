// The loans desk of a lending library. Its tests run with pytest.
export const files = {
  "pyproject.toml": `[project]
name = "lending"
version = "0.3.0"
requires-python = ">=3.9"

[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["."]
`,
  ".gitignore": "__pycache__/\n*.pyc\n.pytest_cache/\n.coverage\n",
  "README.md": `# lending

Keeps a library's catalogue, loans and fines.

    python3 -m lending 3
`,
  "lending/__init__.py": "",
  "lending/__main__.py": `import argparse

from lending.fines import fine

parser = argparse.ArgumentParser(prog="lending")
parser.add_argument("days", type=int)
args = parser.parse_args()
print(fine(args.days))
`,
  "lending/catalogue.py": `from dataclasses import dataclass


@dataclass(frozen=True)
class Book:
    title: str
    author: str
    year: int


class Catalogue:
    def __init__(self, books=()):
        self.books = list(books)

    def add(self, book):
        self.books.append(book)

    def search(self, word):
        found = []
        for book in self.books:
            if word in book.title:
                found.append(book)
        return found
`,
  "lending/fines.py": `CENTS_PER_DAY = 25


def fine(days_late):
    return days_late * CENTS_PER_DAY
`,
  "lending/loans.py": `from datetime import timedelta

LOAN_DAYS = 21


def due_date(start):
    return start + timedelta(days=LOAN_DAYS)


class Desk:
    def __init__(self):
        self.loans = {}

    def lend(self, title, member):
        self.loans[title] = member

    def borrower(self, title):
        return self.loans.get(title)
`,
  "tests/conftest.py": `import pytest

from lending.catalogue import Book, Catalogue


@pytest.fixture
def catalogue():
    return Catalogue(
        [
            Book("Emma", "Jane Austen", 1815),
            Book("The Time Machine", "Herbert Wells", 1895),
            Book("Persuasion", "Jane Austen", 1817),
        ]
    )
`,
  "tests/test_catalogue.py": `from lending.catalogue import Book


def test_search_by_title(catalogue):
    assert [book.year for book in catalogue.search("Time")] == [1895]


def test_add(catalogue):
    catalogue.add(Book("Dracula", "Bram Stoker", 1897))
    assert len(catalogue.search("Dracula")) == 1
`,
  "tests/test_fines.py": `import pytest

from lending import fines


@pytest.mark.parametrize("days, cents", [(0, 0), (3, 75)])
def test_fine(days, cents):
    assert fines.fine(days) == cents
`,
  "tests/test_loans.py": `from datetime import date

import pytest

from lending import loans


@pytest.fixture
def desk():
    return loans.Desk()


def test_due_date():
    assert loans.due_date(date(2024, 3, 1)) == date(2024, 3, 22)


def test_lend(desk):
    desk.lend("Emma", "ann")
    assert desk.borrower("Emma") == "ann"
`,
};
