"""Real test frameworks, whose tests follow a plan: a dictionary from names to actions."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.sandbox import need_program

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -p no:cacheprovider"
PYTEST_MODULE = """import json, os, signal, time, pytest
PLAN = json.load(open("plan"))
@pytest.mark.parametrize("name", PLAN, ids=str)
def test_it(name):
    action = PLAN[name]
    if action == "skip": pytest.skip()
    if action == "crash": os.kill(os.getpid(), signal.SIGSEGV)
    if action == "exit": os._exit(0)
    if action == "hang": time.sleep(600)
    if action == "finding": os.system("echo '========= ERROR SUMMARY: 2 errors' >&2")
    assert action != "fail"
"""
CTEST_COMMANDS = {
    "pass": "true",
    "fail": "false",
    "skip": 'sh -c "exit 77"',
    "crash": 'sh -c "kill -SEGV $$"',
    "hang": "sleep 600",
    "missing": "./no-such-program",
    "finding": 'echo "========= ERROR SUMMARY: 2 errors"',
}


class Gtest:
    def __init__(self, program):
        self.run = str(program)

    def id(self, name):
        return f"S.{name}"

    def files(self, plan):
        return {"plan": "".join(f"S\t{name}\t{action}\n" for name, action in plan.items())}


class Ctest:
    run = "ctest"

    def id(self, name):
        return name

    def files(self, plan):
        text = ""
        for name, action in plan.items():
            text += f"add_test([=[{name}]=] {CTEST_COMMANDS[action]})\n"
            if action == "skip":
                text += f"set_tests_properties({name} PROPERTIES SKIP_RETURN_CODE 77)\n"
        return {"CTestTestfile.cmake": text}


class Pytest:
    run = f"PYTHONPATH=src {PYTEST} -x --tb=line tests"

    def id(self, name):
        return f"tests.test_m.test_it[{name.encode('unicode_escape').decode()}]"

    def files(self, plan):
        return {"plan": json.dumps(plan), "tests/test_m.py": PYTEST_MODULE}


@pytest.fixture(scope="session")
def gtest(tmp_path_factory):
    program = tmp_path_factory.mktemp("gtest") / "scripted"
    source = Path(__file__).parent / "scripted_gtest.cpp"
    subprocess.run([need_program("g++"), source, "-o", program, "-lgtest", "-pthread"], check=True)
    return Gtest(program)
