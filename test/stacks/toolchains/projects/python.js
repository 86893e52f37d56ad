import { each } from "./each.js";

export const django = {
  tools: ["python3"],
  fixed: "abs(n)",
  proof: "test_negative (shop.tests.SizeTest.test_negative)",
  files: (size, tests) => ({
    "manage.py": `import os
from django.core.management import execute_from_command_line

os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
execute_from_command_line()
`,
    "shop/__init__.py": "",
    "shop/settings.py": `SECRET_KEY = "x"
ROOT_URLCONF = "shop.urls"
INSTALLED_APPS = ["django.contrib.contenttypes"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}}
`,
    "shop/urls.py": 'from django.urls import path\nfrom . import views\n\nurlpatterns = [path("size", views.size)]\n',
    "shop/views.py": `from django.http import JsonResponse


def size(request):
    n = int(request.GET["n"])
    return JsonResponse({"size": ${size}})
`,
    "shop/tests.py": `from django.test import TestCase


class SizeTest(TestCase):
${each(tests, (name, n, wanted) => `    def test_${name}(self):\n        self.assertEqual(self.client.get("/size?n=${n}").json()["size"], ${wanted})\n`)}`,
  }),
};

/** The tests' file has a name that no runner looks for, so only tox knows how to run them. */
export const tox = {
  tools: ["tox"],
  fixed: "abs(n)",
  proof: "test_negative (tests.SizeTest.test_negative)",
  env: () => ({ VIRTUALENV_NO_PERIODIC_UPDATE: "1" }),
  files: (size, tests) => ({
    "tox.ini": "[tox]\nskipsdist = true\n\n[testenv]\ncommands = python -m unittest -v tests\n",
    "calc.py": `def size(n):\n    return ${size}\n`,
    "tests.py": `import unittest
import calc


class SizeTest(unittest.TestCase):
${each(tests, (name, n, wanted) => `    def test_${name}(self):\n        self.assertEqual(calc.size(${n}), ${wanted})\n`)}`,
  }),
};
