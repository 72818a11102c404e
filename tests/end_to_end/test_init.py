"""What `init` writes gives right verdicts, unedited."""

import os
import sys
import tomllib
from pathlib import Path

import pytest
from support.repo import Repo
from support.sandbox import REGRESSION, UNDECIDED, need_program

PYTEST = "import shop\n\ndef test_price():\n    assert shop.price() == 1\n"
PRICE = "int price(void) { return 1; }\n"
ASSERTS = "#include <assert.h>\nint price(void);\nint main(void) { assert(price() == 1); }\n"
EXTENSION = """#include <Python.h>
static PyObject* price(PyObject* self, PyObject* none) { return PyLong_FromLong(1); }
static PyMethodDef methods[] = {{"price", price, METH_NOARGS, 0}, {0}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_fast", 0, -1, methods};
PyMODINIT_FUNC PyInit__fast(void) { return PyModule_Create(&module); }
"""
CMAKE = "cmake_minimum_required(VERSION 3.20)\n"

# The program that it needs, the file that a change breaks, and the files.
PROJECTS = {
    "src": (
        "sh",
        "src/shop/__init__.py",
        {"src/shop/__init__.py": "def price():\n    return 1\n", "tests/test_shop.py": PYTEST},
    ),
    "subprocess": (
        "sh",
        "shop.py",
        {
            "pyproject.toml": "[project]\nname = 'shop'\n",
            "shop.py": "def price():\n    return 1\n",
            "tests/test_shop.py": "import subprocess, sys\n\ndef test_price(tmp_path):\n"
            "    code = 'import shop; assert shop.price() == 1'\n"
            "    subprocess.run([sys.executable, '-c', code], cwd=tmp_path, check=True)\n",
        },
    ),
    "extension": (
        "cc",
        "fast.c",
        {
            "setup.py": "from setuptools import Extension, setup\n"
            "setup(name='shop', packages=['shop'], package_dir={'': 'src'},\n"
            "      ext_modules=[Extension('shop._fast', ['fast.c'])])\n",
            "fast.c": EXTENSION,
            "src/shop/__init__.py": "from ._fast import price\n",
            "tests/test_shop.py": PYTEST,
        },
    ),
    "meson-python": (
        "meson",
        "fast.c",
        {
            "pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'mesonpy'\n"
            "[project]\nname = 'shop'\nversion = '1'\n",
            "meson.build": "project('shop', 'c')\n"
            "py = import('python').find_installation(pure: false)\n"
            "py.extension_module('_fast', 'fast.c', install: true, subdir: 'shop')\n"
            "py.install_sources('shop/__init__.py', subdir: 'shop')\n",
            "fast.c": EXTENSION,
            "shop/__init__.py": "from ._fast import price\n",
            "tests/__init__.py": "",
            "tests/test_shop.py": PYTEST,
        },
    ),
    "ctest": (
        "cmake",
        "price.c",
        {
            "CMakeLists.txt": CMAKE + "project(shop C)\noption(SHOP_TESTS Tests OFF)\n"
            "if(SHOP_TESTS)\nenable_testing()\nadd_executable(t t.c price.c)\n"
            "add_test(NAME t COMMAND t)\nendif()\n",
            "price.c": PRICE,
            "t.c": ASSERTS,
        },
    ),
    "gtest": (
        "cmake",
        "price.cpp",
        {
            "CMakeLists.txt": CMAKE + "project(shop CXX)\nforeach(name unit)\n"
            "add_executable(${name} unit.cpp price.cpp)\n"
            "target_link_libraries(${name} gtest_main gtest pthread)\nendforeach()\n",
            "price.cpp": PRICE,
            "unit.cpp": "#include <gtest/gtest.h>\nint price();\n"
            "TEST(Shop, Price) { EXPECT_EQ(price(), 1); }\n",
        },
    ),
    "make": (
        "make",
        "price.c",
        {"Makefile": "all: price.o\ntest: test.o price.o\n", "price.c": PRICE, "test.c": ASSERTS},
    ),
    "meson": (
        "meson",
        "price.c",
        {
            "meson.build": "project('shop', 'c')\nif get_option('tests')\n"
            "test('t', executable('t', 't.c', 'price.c'))\nendif\n",
            "meson_options.txt": "option('tests', type: 'boolean', value: false)\n",
            "price.c": PRICE,
            "t.c": ASSERTS,
        },
    ),
}


@pytest.fixture(autouse=True)
def this_python_first(box):
    box.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # Ours would take a third of each start.
    box.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{box.env['PATH']}"


def proposed(repo):
    return tomllib.loads(repo.regraft_text("init", "--print").expect().out)


@pytest.mark.parametrize("name", PROJECTS)
def test_a_breaking_change_is_caught_and_a_harmless_one_passes(box, name):
    program, broken, files = PROJECTS[name]
    need_program(program)
    repo = Repo(box, files)
    site = box.run(sys.executable, "-c", "import site; print(site.getusersitepackages())").out
    # An editable install of base.
    box.write(f"{site.strip()}/shop.pth", f"{repo.path}/src\n{repo.path}\n")
    repo.regraft("init").json()
    base = repo.commit("Configure", {})
    repo.git("branch", "change")
    harmless = repo.commit("Add a file", {"NEWS": "News.\n"}, branch="change")
    text = files[broken].replace("return 1", "return 2").replace("Long(1)", "Long(2)")
    repo.commit("Break", {broken: text}, branch="change")

    assert repo.regraft("verify", "change", "--base", base).json(REGRESSION)["counts"]["regression"]
    assert repo.regraft("verify", harmless, "--base", base).json()["counts"]["passed"] == 1
    assert repo.git("status", "--porcelain") == ""


def test_try_says_what_to_mend_and_then_tries_the_mended_file(box):
    repo = Repo(box, {"code/shop.py": "def price():\n    return 1\n", "test_shop.py": PYTEST})
    trial = repo.regraft("init", "--try").json(UNDECIDED)["trial"]
    assert not trial["ok"]
    assert "Python cannot import shop" in trial["steps"][-1]["advice"]
    assert "exists" in repo.regraft("init").error()

    file = repo.path / ".regraft.toml"
    mended = file.read_text().replace('run = "python3', 'run = "PYTHONPATH=code python3')
    file.write_text(mended)
    assert "Suite pytest on host: 1 passed" in repo.regraft_text("init", "--try").expect().out
    assert file.read_text() == mended


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({}, "it builds, and has no suite"),
        ({"Makefile": "all:\n\tfalse\ntest:\n\ttrue\n"}, "the build ended with exit status 2"),
        ({"Makefile": "all:\ntest:\n\tfalse\n"}, "make fails"),
        ({"test_a.py": "import pytest\ndef test_a():\n    pytest.skip()\n"}, "every test skipped"),
    ],
)
def test_try_does_not_accept_a_file_that_tests_nothing(box, files, problem):
    repo = Repo(box, files)
    trial = repo.regraft("init", "--print", "--try").json(UNDECIDED)["trial"]
    assert trial["steps"][-1]["problem"] == problem
    assert not (repo.path / ".regraft.toml").exists()


def test_a_python_without_pytest_is_passed_over(box):
    box.write("shims/python3", "#!/bin/sh\nexit 1\n", executable=True)
    box.env["PATH"] = f"{box.dir}/shims:{box.env['PATH']}"
    run = proposed(Repo(box, {"test_a.py": ""}))["suite"]["pytest"]["run"]
    assert run == f"{Path(sys.executable).parent}/python3 -m pytest"


def test_trunk_is_not_a_default_branch_that_is_apart_from_the_releases(box):
    origin = Repo(box, name="origin")
    for version in ("0.8", "0.9", "0.10"):
        origin.git("branch", f"tool-v{version}")
    origin.git("switch", "-q", "--orphan", "scripts")
    origin.commit("Add scripts", {"ci.sh": ""})
    box.git("clone", "-q", "origin", "clone")
    written = box.regraft("-C", "clone", "init").json()
    assert written["release_branches"] == ["tool-v0.10", "tool-v0.9", "tool-v0.8"]
    assert tomllib.loads(written["text"])["trunk"] == "main"
    assert "shares no history with trunk" in written["text"]


def test_gpus_and_the_upstream_are_found(box):
    repo = Repo(box, {"k.cu": "", "tests/test_a.py": "", "docs/a.md": ""})
    repo.git("remote", "add", "upstream", "https://me:secret@example.invalid/a/b.git")
    written = proposed(repo)
    assert written["upstream"] == "https://example.invalid/a/b.git"
    assert (written["trunk"], written["ignore_paths"]) == ("main", ["docs/**"])
    assert written["platform"]["cuda"]["needs"] == ["cuda"]
    assert written["suite"]["pytest"]["kind"] == "pytest"
    assert not (repo.path / ".regraft.toml").exists()
