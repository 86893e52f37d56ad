import { expect, test } from "vitest";
import { expectedLines, runIn, spoil } from "../proof/source-support.js";

const MONEY = `from dataclasses import dataclass
@dataclass(frozen=True)
class A:
    n: int
    def __add__(self, other): return A(self.n + other.n)
    def __eq__(self, other): return self.n == other.n
`;

const CASES = [
  [
    "JSON",
    "import json\ndef f(a): return json.dumps({'a': a})",
    "'a' in m.json.loads(m.f(True))",
    "m.json.loads(m.f(True))['a']",
  ],
  [
    "number",
    "def f(a, b):\n    return a + b\n",
    "type(m.f(1, 2)) is int and type(m.f(1.0, 2)) is float",
    "m.f(1, 2) == 3",
  ],
  [
    "decimal",
    "from decimal import Decimal\ndef f(): return Decimal('1.5')",
    "type(m.f()) is m.Decimal",
    "m.f() == 1.5",
  ],
  ["string", "f = lambda n: f'é{n}'", "len(m.f(19)) == 3", "m.f(19) == 'é19'"],
  [
    "containers",
    "def f(a): return {'a': [(a, {a}, b'a')]}",
    "len(m.f(1)['a'][0]) == 3",
    "m.f(1)['a'][0][0] == 1 or 1 in m.f(1)['a'][0][1] or b'a' in m.f(1)['a'][0]",
  ],
  ["predicates", "def odd(n): return n % 2 == 1\ndef f(n): return not odd(n)", "type(m.f(2)) is bool", "m.f(2)"],
  [
    "recursion",
    "import functools\n@functools.lru_cache\ndef f(n): return n == 0 or not f(n - 1)",
    "type(m.f(2)) is bool",
    "m.f(2)",
  ],
  [
    "async",
    "import asyncio\nasync def odd(n): return n % 2 == 1\nasync def f(n):\n    return (await asyncio.gather(odd(n)))[0]",
    "inspect.iscoroutinefunction(m.f)",
    "asyncio.run(m.f(1))",
  ],
  ["generator", "def odd(n): return n % 2 == 1\ndef f():\n    yield odd(1)", "len(list(m.f())) == 1", "next(m.f())"],
  ["dataclass", MONEY, "type(m.A(1) + m.A(2)) is m.A", "m.A(1) + m.A(2) == m.A(3)"],
  [
    "named tuple",
    "import collections\nP = collections.namedtuple('P', 'x')\ndef f(): return P(1)",
    "m.f().x > 0",
    "m.f().x == 1",
  ],
  [
    "enum",
    "import enum\nclass C(enum.Enum):\n    A = 1\n    B = 2\ndef f(): return C.A",
    "type(m.f()) is m.C",
    "m.f() is m.C.A",
  ],
  ["shared state", "ALL = [1]\ndef f(): return ALL", "m.f() and m.ALL == [1]", "m.f() == [1]"],
  [
    "methods",
    "class A:\n\t@property\n\tdef n(self):\n\t\treturn 1\n\t@staticmethod\n\tdef s(): return 1\n\t@classmethod\n\tdef c(cls): return 1",
    "m.A().n > 0",
    "1 in (m.A().n, m.A.s(), m.A.c())",
  ],
  [
    "super",
    "class A:\n    def f(self): return 1\nclass B(A):\n    def f(self): return super().f()",
    "m.B().f() > 0",
    "m.B().f() == 1",
  ],
  [
    "route",
    "def f(app):\n    @app.get('/')\n    def view(): return 2\n    return app",
    "m.f(type('A', (), {'get': lambda _, path: lambda view: setattr(m, 'view', view)})()) and m.view() > 0",
    "m.view() == 2",
  ],
  ["iteration", "class A:\n    def __getitem__(self, at): return [1][at]", "len(list(m.A())) == 1", "m.A()[0] == 1"],
  ["effect", "def f(items):\n    items.append(1)", "m.f([]) is None", "(lambda items: m.f(items) or items == [1])([])"],
  ["refusal", "def f(n):\n    if n < 0: raise ValueError\n    return n", "not raises(m.f, 1)", "raises(m.f, -1)"],
  [
    "loading",
    "import re\ndef f(): return r'\\d'\nPATTERN = re.compile(f())",
    "m.PATTERN.match('1')",
    "m.f() == r'\\d'",
  ],
  [
    "header",
    '\uFEFF"""Module."""\r\nfrom __future__ import annotations\r\ndef f(a: Later) -> int:\r\n    """Function."""\r\n    return 1  # the end',
    "(m.__doc__, m.f.__doc__, *inspect.signature(m.f).parameters) == ('Module.', 'Function.', 'a')",
    "m.f(0) == 1",
  ],
];

const filesOf = (cases) => Object.fromEntries(cases.map(([, source], at) => [`m${at}.py`, source]));

function run(files, cases) {
  const lines = cases.map(([name, , hollow, firm], at) => `import m${at} as m; show("${name}", ${hollow}, ${firm})`);
  const main = `import asyncio, inspect
def show(name, *results): print(name + ":", *(str(bool(each)).lower() for each in results))
def raises(f, argument):
    try: f(argument)
    except ValueError: return True
${lines.join("\n")}`;
  return runIn({ ...files, "main.py": main }, "python3", "-W", "error", "main.py");
}

test("spoiled code passes a check of its shape, and fails a check of its value", async () => {
  expect(run(filesOf(CASES), CASES)).toBe(expectedLines(CASES, false));
  expect(run((await spoil({}, filesOf(CASES))).files, CASES)).toBe(expectedLines(CASES, true));
});

test("with no other function, constructors and constants are spoiled", async () => {
  const cases = [
    ["constructor", "class A:\n    def __init__(self, n):\n        self.n = n", "m.A(1).n > 0", "m.A(1).n == 1"],
    ["constant", "LIMITS = {'a': 5, 'b': True}", "'a' in m.LIMITS", "m.LIMITS['a'] == 5 or m.LIMITS['b']"],
  ];
  expect(run((await spoil({}, filesOf(cases))).files, cases)).toBe(expectedLines(cases, true));
});
