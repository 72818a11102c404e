"""Databases of released schemas open whole: each answers as it did when it was written.

databases/VERSION holds one as SQL text, with its inbox and the answers of that release.
"""

import json
from pathlib import Path

import pytest
from support.dashboard import Dashboard
from support.sandbox import CONFLICT
from support.sql_text import dump, restore, schema_of
from support.survival import assert_sound, junit, rows

KEPT = Path(__file__).parent / "databases"
FILES = ("regraft", "inbox")
LOGS = "SELECT run_id, b.id FROM batches b JOIN platform_runs p ON p.id = platform_run_id"


def fill(box, hub, service):
    """Puts a row into as many tables as ordinary use does."""
    for title, files in (("Mend", {"fix.txt": "good\n"}), ("Break", {"bad.txt": "BROKEN\n"})):
        source = hub.propose(title, files)
        hub.label(source, "backport rel")
        hub.merge(source)
        service.settle()
    [(regression,)] = rows(service.state / "regraft.db", "SELECT id FROM runs WHERE conclusion = 1")
    ruling = ("--reason", "Tolerated: it's «known»", "--author", "maintainer")
    service.regraft("waive", regression, "check", *ruling).json()
    where = ("--commit", "a" * 40, "--platform", "cuda", "--repo", hub.name, "--branch", "rel")
    service.regraft("ingest", box.write("report.xml", junit(2, 1)), *where, "--key", "k").json()
    service.regraft("quarantine", "T.fails0", "--for", "3650d", *ruling).json()
    service.token("nightly", "--scope", "upload")

    first = hub.work.commit("Count on", {"value.txt": "two\n"})
    second = hub.work.commit("Count further", {"value.txt": "three\n"})
    here = ("-C", hub.work.path)
    service.regraft(*here, "backport", second, "--onto", "rel").json(CONFLICT)
    service.regraft(*here, "mark", first, "--onto", "rel", "--wont-fix", "--note", "Risky").json()
    service.regraft(*here, "missing", "--onto", "rel").json()


def questions(box):
    database = box.dir / "regraft.db"

    def each(table, *forms):
        ids = rows(database, f"SELECT id FROM {table}")
        return [form.format(row) for (row,) in ids for form in forms]

    return [
        *each("runs", "runs/{}", "regraft show {0}"),
        *each("tests", "tests/{}/history"),
        *each("backports", "backports/{}"),
        *each("jobs", "jobs/{}"),
        *each("signatures", "failures/{}"),
        *(f"regraft show {run} --log {log}" for run, log in rows(database, LOGS)),
        "failures?q=wrong",
        "runners",
        "regraft token list",
    ]


def answers_to(box, asked):
    dashboard = Dashboard(box)

    def answer(question):
        if not question.startswith("regraft "):
            return dashboard.api(question)
        return json.loads(box.regraft("--db", "regraft.db", *question.split()[1:]).out)

    return {question: answer(question) for question in asked}


def restore_into(box, folder):
    for name in FILES:
        restore((folder / f"{name}.sql").read_text(), box.dir / f"{name}.db")


def narrowed(answer, like):
    """Without the keys that later releases have added."""
    if isinstance(answer, dict) and isinstance(like, dict):
        return {key: narrowed(value, like[key]) for key, value in answer.items() if key in like}
    if isinstance(answer, list) and isinstance(like, list) and len(answer) == len(like):
        return list(map(narrowed, answer, like))
    return answer


def test_this_schema_is_kept_and_was_not_edited(box, hub, service):
    [(version,)] = rows(service.state / "regraft.db", "PRAGMA user_version")
    folder = KEPT / str(version)
    if not folder.exists():
        fill(box, hub, service)
        service.stop()
        folder.mkdir(parents=True)
        for name in FILES:
            text = dump(service.state / f"{name}.db").replace(str(box.dir), "/srv/example")
            (folder / f"{name}.sql").write_text(text)
        restore_into(box, folder)
        lines = map(json.dumps, answers_to(box, questions(box)).items())
        (folder / "answers.jsonl").write_text("\n".join(lines) + "\n")
        pytest.fail(f"a new schema: commit {folder}")
    restore_into(box, folder)
    for name in FILES:
        made, kept = (schema_of(where / f"{name}.db") for where in (service.state, box.dir))
        assert made == kept, "add a migration to db/; never edit a released one"


@pytest.mark.parametrize("folder", sorted(KEPT.glob("*")), ids=lambda folder: folder.name)
def test_a_kept_database_opens_whole_and_takes_new_runs(box, folder):
    restore_into(box, folder)
    expected = dict(map(json.loads, (folder / "answers.jsonl").read_text().splitlines()))
    assert narrowed(answers_to(box, expected), expected) == expected

    where = ("--commit", "b" * 40, "--platform", "cuda", "--repo", "example/new")
    report = box.write("report.xml", junit(1))
    run = box.regraft("--db", "regraft.db", "ingest", report, *where).json()["run"]
    assert f"runs/{run - 1}" in expected and f"runs/{run}" not in expected
    assert_sound(box.dir / "regraft.db")
