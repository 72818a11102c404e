"""What the tests of kills and faults share."""

import contextlib
import os
import sqlite3

KILLS = int(os.environ.get("REGRAFT_KILLS", "4"))  # Of each kind of process.


def rows(file, sql):
    with contextlib.closing(sqlite3.connect(file, timeout=60)) as database, database:
        return database.execute(sql).fetchall()


def assert_sound(file):
    assert rows(file, "PRAGMA integrity_check") == [("ok",)]
    assert rows(file, "PRAGMA foreign_key_check") == []


def junit(passes, failures=0):
    cases = [f'<testcase classname="T" name="passes{n}"/>' for n in range(passes)]
    cases += [
        f'<testcase classname="T" name="fails{n}"><failure message="wrong sum"/></testcase>'
        for n in range(failures)
    ]
    return f"<testsuite>{''.join(cases)}</testsuite>"
