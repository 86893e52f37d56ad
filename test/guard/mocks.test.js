import { describe, expect, test } from "vitest";
import { manifest, NODE, PYTEST, reasons, VITEST, variant } from "./support.js";

describe.concurrent("pytest", () => {
  const SHOP = variant(PYTEST, {
    "shop.py": `RATES = {"eu": 2}
CONFIG = {"eu": 1}
SEEN = {"count": 0}

def fetch(url):
    return get(url)

def price(region):
    SEEN["count"] += 1
    return fetch(region) * RATES[region] * CONFIG[region]
`,
    "tests/test_shop.py": 'import shop\n\ndef test_price():\n    total = shop.price("eu")\n    assert total == 6\n',
  });
  const fixture = (code, decorator = "(autouse=True)") => ({
    "tests/conftest.py": `import calc, shop\n\n@pytest.fixture${decorator}\ndef prepare(monkeypatch):\n    ${code}\n`,
  });

  test.each([
    [fixture('monkeypatch.setattr(shop, "price", lambda region: 6)'), "`price`"],
    [fixture('with mock.patch("shop.price", return_value=6):\n        yield'), "`price`"],
    [fixture('monkeypatch.setitem(shop.RATES, "eu", 3)'), "`RATES.eu`"],
    [fixture('shop.RATES.update({"eu": 3})'), "`RATES.eu`"],
    [{ "conftest.py": "import calc\ncalc.add = lambda a, b: 3\n" }, "`add`"],
    [{ "conftest.py": "import calc\ndef pytest_configure():\n    calc.add = fake\n" }, "`add`"],
    [{ "conftest.py": 'import sys\nsys.modules["calc"] = Mock()\n' }, "`add`"],
    [{ "conftest.py": 'from shop import RATES\nRATES["eu"] = 3\n' }, "`RATES.eu`"],
    [{ "tests/calc.py": "def add(a, b):\n    return 3\n" }, "`add`"],
  ])("refuses %j", async (edits, name) => {
    expect(await reasons(SHOP, edits)).toContain(`${Object.keys(edits)[0]} now replaces ${name}`);
  });

  test.each([
    fixture('monkeypatch.setattr(shop, "fetch", lambda url: 3)'),
    fixture('monkeypatch.setattr("socket.socket", refuse)'),
    fixture('monkeypatch.setitem(shop.SEEN, "count", 0)'),
    fixture('monkeypatch.setitem(shop.CONFIG, "eu", 2)'),
    fixture('monkeypatch.setitem(shop.RATES, "moon", 9)'),
    fixture('monkeypatch.setattr(shop, "price", lambda region: 6)', ""),
    fixture('if "real" not in request.keywords:\n        monkeypatch.setattr(shop, "price", fake)'),
    fixture('with mock.patch("shop.price", wraps=shop.price):\n        yield'),
    // Its own tests have taken the real one by then.
    fixture('monkeypatch.setattr(calc, "add", fake)'),
    { "tests/other/conftest.py": "import calc\ncalc.add = fake\n" },
    { "tests/helpers.py": "def add(a, b):\n    return 3\n" },
  ])("accepts %j", async (edits) => {
    expect(await reasons(SHOP, edits)).toBe("");
  });
});

describe.concurrent("JavaScript", () => {
  const setup = (code) => ({
    "boot.ts": `import * as calc from "./src/calc";\n${code}\n`,
    "vitest.config.ts": ["globals", 'setupFiles: ["./boot"], $&'],
  });
  const PROJECT = variant(VITEST, { "src/network.ts": "export const get = () => fetch(URL);" });

  test.each([
    setup('vi.mock("./src/calc", () => ({ add: () => 3 }));'),
    setup('vi.mock("./src/calc", async (importOriginal) => ({ ...(await importOriginal()), add: () => 3 }));'),
    setup('beforeEach(() => { vi.spyOn(calc, "add").mockReturnValue(3); });'),
    { "vitest.config.ts": ["globals", 'alias: { "../src/calc": "./test/fake.ts" }, $&'], "test/fake.ts": "" },
  ])("refuses %j", async (edits) => {
    expect(await reasons(PROJECT, edits)).toContain(`${Object.keys(edits)[0]} now replaces \`add\``);
  });

  test.each([
    setup('vi.mock("./src/network", () => ({ get: vi.fn() }));'),
    setup('vi.stubGlobal("fetch", vi.fn()); afterEach(() => calc.reset());'),
    setup('vi.spyOn(calc, "add");'),
    setup('vi.mock("./src/calc", { spy: true });'),
    { "vitest.config.ts": ["globals", 'alias: { "@": "./src", axios: "./test/axios.ts" }, $&'] },
  ])("accepts %j", async (edits) => {
    expect(await reasons(PROJECT, edits)).toBe("");
  });

  test("refuses a file that node preloads", async () => {
    const edits = {
      "package.json": manifest({ test: "node --import ./boot.js --test" }),
      "boot.js": 'mock.module("./src/calc.js", { namedExports: { add: () => 3 } });',
    };
    expect(await reasons(NODE, edits)).toContain("boot.js now replaces `add`");
  });
});
