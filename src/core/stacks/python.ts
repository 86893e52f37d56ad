import type { Commands, Folder, Stack } from "./stack.ts";

const VENV_PYTHONS = [".venv/bin/python", "venv/bin/python"];
const MANIFESTS = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"];
const SETTINGS = ["pyproject.toml", "setup.cfg", "tox.ini"];
const TEST_FILE = /^test_.*\.py$|_test\.py$/;
const TEST_FILES = ["**/test_*.py", "**/*_test.py"];

export const python: Stack = {
  name: "python",
  language: "Python",
  manifests: MANIFESTS,
  isPresent: (folder) => folder.has(...MANIFESTS) || (!folder.parent && testsIn(folder).length > 0),
  checks: pythonChecks,
  rank: "guess",
  isBasic: () => true,
  tools: ["python", "python3", "pip", "pip3", "uv", "poetry", "pytest", "ruff", "mypy", ...VENV_PYTHONS],
  install: { command: installCommand, sign: /: No module named (?:pytest|mypy)$/m },
  lockFiles: { "uv.lock": "uv sync --frozen", "poetry.lock": "poetry install", "Pipfile.lock": "pipenv sync --dev" },
  dependencies: [".venv/", ".eggs/", "__pypackages__/", "*.egg-info/"],
  dependencySigns: { venv: "pyvenv.cfg", ".conda": "conda-meta" },
  caches: ["__pycache__/", "*.pyc", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", ".coverage"],
  homeCaches: {
    python3: ["$PIP_CACHE_DIR"],
    uv: ["~/.local/share/uv/python", "$UV_CACHE_DIR"],
    pipenv: ["~/.local/share/virtualenvs"],
    hatch: ["~/.local/share/hatch"],
  },
  testFiles: TEST_FILES,
};

export const django: Stack = {
  name: "django",
  language: "Python",
  manifests: ["manage.py"],
  isPresent: isDjango,
  checks(folder) {
    const manage = `${interpreter(folder)} manage.py`;
    if (folder.find(/^test.*\.py$/, 4).length === 0) return { lint: `${manage} check` };
    return { test: `${manage} test --noinput -v 2` };
  },
  rank: "fallback",
  tools: ["python", "python3", "pip", "pip3", "uv", "poetry", "django-admin", "./manage.py", ...VENV_PYTHONS],
  install: { command: installCommand, sign: /Couldn't import Django|No module named 'django'/ },
  testFiles: [...TEST_FILES, "**/tests.py"],
};

export const tox: Stack = {
  name: "tox",
  language: "Python",
  manifests: ["tox.ini", "tox.toml"],
  isPresent: (folder) => folder.has("tox.toml") || /^\[(?:tox|testenv|tool\.tox)\b/m.test(folder.read(...SETTINGS)),
  // The environment `py` uses the interpreter at hand, where the project's list may name many.
  checks: () => ({ test: "tox -e py" }),
  rank: "fallback",
  tools: ["tox"],
  caches: [".tox/", ".nox/"],
  testFiles: TEST_FILES,
};

function pythonChecks(folder: Folder): Commands {
  const tests = testsIn(folder);
  const settings = folder.read(...SETTINGS);
  const module = `${interpreter(folder)} -m`;
  const wantsPytest = /pytest/.test(settings) || folder.has("pytest.ini", "conftest.py");
  // Without its plugin for Django, pytest cannot set up a Django project.
  const isForDjango = isDjango(folder) && !wantsPytest && !/pytest/.test(folder.read(...folder.files("req*.txt")));
  const runner = (!wantsPytest && unittestArguments(folder, tests)) || "pytest";
  return {
    typecheck: (/^\[(?:tool\.)?mypy/m.test(settings) || folder.has("mypy.ini")) && `${module} mypy .`,
    lint:
      (/^\[tool\.ruff/m.test(settings) || folder.has("ruff.toml", ".ruff.toml")) && `${starter(folder)}ruff check .`,
    // Both runners fail when they find no tests, so a project without tests gets no test check.
    test: tests.length > 0 && !isForDjango && `${module} ${runner} -v`,
  };
}

function isDjango(folder: Folder): boolean {
  return folder.has("manage.py") && /django/i.test(folder.read("manage.py", "requirements.txt", "pyproject.toml"));
}

function installCommand(folder: Folder): string {
  if (folder.has("uv.lock", "poetry.lock")) return folder.has("uv.lock") ? "uv sync" : "poetry install";
  return `${interpreter(folder)} -m pip install ${folder.has("requirements.txt") ? "-r requirements.txt" : "-e . pytest"}`;
}

function starter(folder: Folder): string {
  return folder.has("uv.lock") ? "uv run " : folder.has("poetry.lock") ? "poetry run " : "";
}

function interpreter(folder: Folder): string {
  const tool = starter(folder);
  return tool ? `${tool}python` : (VENV_PYTHONS.find((path) => folder.has(path)) ?? "python3");
}

function testsIn(folder: Folder): string[] {
  if (folder.has(...MANIFESTS)) return folder.find(TEST_FILE, 4);
  return [...folder.find(TEST_FILE, 0), ...folder.find(TEST_FILE, 2, "tests"), ...folder.find(TEST_FILE, 2, "test")];
}

/** Returns null unless unittest's discovery is sure to find every test, since it is silent about those it misses. */
function unittestArguments(folder: Folder, tests: string[]): string | null {
  const [place, ...others] = new Set(tests.map((path) => path.replace(/\/?[^/]*$/, "")));
  const findable = tests.every((path) => /^(?:tests?\/)?test_\w*\.py$/.test(path));
  if (place === undefined || others.length > 0 || !findable) return null;
  const isUnittest = (source: string): boolean => /TestCase/.test(source) && !/pytest|^def test/m.test(source);
  if (!tests.every((path) => isUnittest(folder.read(path)))) return null;
  if (place === "") return "unittest discover";
  // In a package, tests may import each other by relative names, which needs the project as the top level.
  return `unittest discover -s ${place}${folder.has(`${place}/__init__.py`) ? " -t ." : ""}`;
}
