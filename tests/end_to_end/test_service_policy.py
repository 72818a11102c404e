"""What the policy decides, seen through the whole service. tests/policy has the many cases."""

import contextlib
import re
import shutil
import sqlite3
import threading
import time
from pathlib import Path

import pytest
from support.repo import numbered
from support.reports import commit, junit
from support.sandbox import REGRAFT
from support.service import PASSED, PROJECT


def push_to_rel(hub, title, files):
    tip = hub.work.commit(title, files, "rel")
    hub.push("rel")
    return tip


def merge_into_rel(hub, pull):
    """By squashing, under a message that keeps nothing of the commits' own."""
    pull.merge_commit = hub.git("commit-tree", "-p", "rel", "-m", "Fix", f"{pull.sha}^{{tree}}")
    hub.git("update-ref", "refs/heads/rel", pull.merge_commit)
    hub.notice_pushes()
    hub.close(pull)


@pytest.mark.parametrize("pushed_again", [False, True])
def test_a_push_that_breaks_during_an_outage_is_still_named(box, hub, site, pushed_again):
    launcher = f'[ ! -e {box.dir}/down ] || exit 255; exec "$@"'
    site.runner |= {"command": ["sh", "-c", launcher, "sh"], "program": str(REGRAFT)}
    site.repo["watch"] = ["rel"]
    site.start().settle()
    good = push_to_rel(hub, "Fine", {"other.c": "x\n"})
    site.settle()
    down = box.write("down", "")
    tip = push_to_rel(hub, "Break it", {"value.txt": "BROKEN\n"})
    site.wait_for(lambda: len(site.runs()) >= 3, "the outage to be tried again")
    if pushed_again:
        tip = push_to_rel(hub, "Something else", {"other.c": "y\n"})
        site.wait_for(lambda: hub.states(tip), "the second push")
    down.unlink()
    site.settle()
    assert hub.states(tip)["regraft-push"] == "failure"
    assert (site.runs()[-1]["head"], site.runs()[-1]["base"]) == (tip, good)


def test_a_moved_base_lets_the_run_finish_and_redoes_only_what_it_can_affect(box, hub, service):
    def suite(name):
        run = f"echo {name} >> {box.dir}/ran; until [ -e {box.dir}/go ]; do sleep 0.05; done"
        keys = f'kind = "command"\nreport = false\npaths = ["{name}/*"]\nrun = "{run}"\n'
        return f"[suite.{name}]\n{keys}"

    def ran():
        names = (box.dir / "ran").read_text().split()
        box.write("ran", "")
        return sorted(names)

    config = 'ignore_paths = ["*.md"]\n[platform.cpu]\n' + suite("one") + suite("two")
    push_to_rel(hub, "Two suites", {".regraft.toml": config})
    pull = hub.propose("Touch both", {"one/a": "1\n", "two/a": "1\n"}, base="rel")
    service.wait_for((box.dir / "ran").exists, "the run")
    moved = push_to_rel(hub, "Touch one", {"one/b": "1\n"})
    seen = f"SELECT 1 FROM checks WHERE tip = '{moved}'"
    service.wait_for(lambda: service.query(seen), "the move to be seen")
    box.write("go", "")
    service.settle()
    first, second = service.runs()
    assert (first["interruption"], second["base"]) == ("", moved)
    assert ran() == ["one", "one", "two"]
    assert hub.states(pull.sha) == PASSED
    assert "cannot affect it" in hub.said(pull)[0]

    push_to_rel(hub, "Only words", {"notes.md": "x\n"})
    service.settle()
    assert (len(service.runs()), ran(), hub.states(pull.sha)) == (2, [], PASSED)
    assert "being verified again" not in hub.said(pull)[0]


def test_a_moved_base_redoes_a_suite_that_its_paths_have_broken_before(hub, service):
    def suite(name, run):
        keys = f'kind = "command"\nreport = false\npaths = ["{name}/*"]\nrun = "{run}"\n'
        return f"[suite.{name}]\n{keys}"

    two = suite("two", "test ! -e one/a || test ! -e two/a")
    push_to_rel(hub, "Suites", {".regraft.toml": "[platform.cpu]\n" + suite("one", "true") + two})
    lesson = hub.propose("Both at once", {"one/a": "1\n", "two/a": "1\n"}, base="rel")
    pull = hub.propose("One half", {"two/a": "1\n"}, base="rel")
    service.settle()
    assert (hub.states(lesson.sha)["regraft"], hub.states(pull.sha)) == ("failure", PASSED)
    push_to_rel(hub, "The other half", {"one/a": "1\n"})
    service.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"


def test_a_waiver_outlives_another_merge_and_not_another_head(hub, service):
    pull = hub.propose("Break it", {"value.txt": "BROKEN\n"}, base="rel")
    service.settle()
    hub.comment(pull, "/regraft waive check")
    service.settle()
    assert "needs a test and a reason" in hub.said(pull)[0]
    hub.comment(pull, "/regraft waive check the value is meant to change")
    service.settle()
    moved = push_to_rel(hub, "Somebody else's", {"other.c": "x\n"})
    service.settle()
    assert service.runs()[-1]["base"] == moved
    assert hub.states(pull.sha) == PASSED
    assert "the value is meant to change" in hub.said(pull)[0]

    hub.work.commit("More", {"more.c": "x\n"}, pull.head)
    hub.push(pull.head)
    service.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"


def test_two_requests_for_one_backport_are_each_answered_and_withdrawn(hub, service):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    second, third = (hub.propose(name, {name: "x\n"}) for name in ("b.c", "c.c"))
    hub.label(source, "backport rel")
    for place in (second, third):
        hub.comment(place, f"/backport #{source.number} --onto rel")
    service.settle()
    hub.comment(source, "/regraft cancel")
    service.settle()
    hub.merge(source)
    service.settle()
    [backport] = hub.backports()
    assert "is withdrawn" in hub.said(source)[0]
    assert all(f"in #{backport.number}" in hub.said(place)[0] for place in (second, third))
    assert len(service.jobs("backport")) == 1


def test_a_conflict_resolved_with_the_bots_commands_is_verified_once_and_lands(box, hub, service):
    start = hub.work.commit("Add f", {"f.c": numbered("f")})
    hub.work.git("branch", "-f", "rel", start)
    hub.work.commit("Diverge", {"f.c": numbered("f", l7="old(a)")}, "rel")
    hub.push("main", "rel")
    source = hub.propose("Fix", {"f.c": numbered("f", l7="f(a + 1)")})
    hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()

    def run_in(folder, command):
        shell = f'cd {folder} && regraft() {{ "$0" "$@"; }} && {command}'
        return box.run("sh", "-c", shell, REGRAFT, env={"GITHUB_TOKEN": hub.token})

    resolve, finish = re.findall("^regraft backport .*", hub.said(source)[0], re.M)
    assert f"git fetch --all\nregraft backport '#{source.number}' " in hub.said(source)[0]
    hub.work.git("remote", "add", "origin", hub.clone_url)
    run_in("repo", resolve)
    listing = hub.work.git("worktree", "list", "--porcelain")
    work_tree = re.findall("^worktree (.*)", listing, re.M)[1]
    Path(work_tree, "f.c").write_text(numbered("f", l7="old(a + 1)"))
    run_in(work_tree, f"git add f.c && {finish}").expect()
    service.settle()
    [pull] = hub.backports()
    [row] = service.get("/api/v1/backports")["backports"]
    assert (row["status"], row["url"].rpartition("/")[2]) == ("picked", str(pull.number))
    assert f"in #{pull.number}" in hub.said(source)[0]
    verdicts = [s for s in hub.statuses if (s["context"], s["state"]) == ("regraft", "success")]
    assert (len(verdicts), row["conclusion"]) == (1, "passed")

    merge_into_rel(hub, pull)
    service.settle()
    assert [row["status"] for row in service.get("/api/v1/backports")["backports"]] == ["landed"]


def test_a_stalled_fetch_delays_neither_a_cancel_nor_its_statuses(box, hub, service):
    pull = hub.propose("Slow", {"hold": ""}, base="rel")
    service.wait_for(lambda: "regraft/cpu" in hub.states(pull.sha), "the run")
    stalled, over = threading.Event(), threading.Event()
    box.cleanups.append(over.set)
    answer_git = hub.api._answer_git

    def stall(*request):
        stalled.set()
        over.wait()
        return answer_git(*request)

    hub.api._answer_git = stall
    push_to_rel(hub, "Move on", {"other.c": "x\n"})
    service.wait_for(stalled.is_set, "the fetch")
    hub.comment(pull, "/regraft cancel")
    service.wait_for(lambda: set(hub.states(pull.sha).values()) == {"error"}, "the statuses")
    service.wait_for(lambda: service.jobs("verify")[0]["state"] == "cancelled", "the run's end")
    over.set()
    service.settle()
    assert len(service.runs()) == 1


def test_a_merge_group_gets_the_required_check_with_its_pull_requests_waivers(hub, service):
    waived = hub.propose("Break it", {"value.txt": "BROKEN\n"}, base="rel")
    unwaived = hub.propose("Break it too", {"other.txt": "BROKEN\n"}, base="rel")
    service.settle()
    hub.comment(waived, "/regraft waive check the value is meant to change")
    push_to_rel(hub, "Move on", {"other.c": "x\n"})
    service.settle()
    for pull, state in ((waived, "success"), (unwaived, "failure")):
        before = len(service.runs())
        group = hub.enqueue(pull)
        service.settle()
        hub.dequeue(group)
        service.settle()
        assert hub.states(group["head_sha"]) == {"regraft": state, "regraft/cpu": state}
        assert len(service.runs()) == before + 1


def test_a_merge_group_answers_for_the_groups_ahead_of_it(hub, service):
    breaks = hub.propose("Break it", {"value.txt": "BROKEN\n"}, base="rel")
    harmless = hub.propose("Add", {"other.c": "x\n"}, base="rel")
    behind = hub.enqueue(harmless, behind=hub.enqueue(breaks))
    service.settle()
    assert hub.states(behind["head_sha"])["regraft"] == "failure"


def test_a_destroyed_merge_groups_run_is_stopped(hub, service):
    pull = hub.propose("Slow", {"hold": ""}, base="rel")
    push_to_rel(hub, "Move on", {"other.c": "x\n"})
    hub.comment(pull, "/regraft cancel")
    service.settle()
    group = hub.enqueue(pull)
    service.wait_for(lambda: "regraft/cpu" in hub.states(group["head_sha"]), "the run")
    hub.dequeue(group)
    service.settle()
    assert set(hub.states(group["head_sha"]).values()) == {"error"}
    assert service.runs()[-1]["interruption"]


def test_rerun_all_checks_runs_again_once(hub, service):
    pull = hub.propose("Fix", {"value.txt": "two\n"}, base="rel")
    service.settle()
    hub.rerun_all(pull.sha, by="stranger")
    service.settle()
    assert len(service.runs()) == 1
    hub.rerun_all(pull.sha)
    service.settle()
    hub.deliver(*hub.deliveries[-1])
    service.settle()
    assert (len(service.runs()), hub.states(pull.sha)) == (2, PASSED)


def test_an_upload_is_read_with_the_repositorys_wording(hub, site):
    wording = '[[wording]]\npattern = "rack is on fire"\nmeans = "infrastructure"\n'
    hub.work.commit("Teach", {".regraft.toml": PROJECT[".regraft.toml"] + wording})
    hub.push("main")
    site.start().settle()
    token = site.token("ci", "--scope=upload")

    def verdict_in(repo):
        target = f"/api/v1/reports?repo={repo}&commit={commit(2)}&base={commit(1)}&platform=cuda"
        report = junit(("hot", "the rack is on fire")).encode()
        return site.request("POST", target, report, token).json["verification"]["tests"][0][
            "verdict"
        ]

    assert verdict_in(hub.name) == "infrastructure"
    assert verdict_in("some/other") != "infrastructure"


@contextlib.contextmanager
def released_database(file):
    """An empty one of schema 5."""
    with contextlib.closing(sqlite3.connect(file)) as database, database:
        for line in (Path(__file__).parent / "databases/5/regraft.sql").read_text().splitlines():
            if line.startswith(("PRAGMA", "CREATE")):
                database.execute(line)
        yield database


def test_jobs_that_the_released_version_queued_run_after_the_upgrade(hub, site):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    waiting = hub.propose("Later", {"later.c": "x\n"})
    hub.label(waiting, "backport rel")
    pull = hub.propose("Break it", {"value.txt": "BROKEN\n"}, "rel", "stranger", fork="stranger/p")
    base = hub.branches()["rel"]
    hub.work.git("branch", "old", "rel")
    pushed = hub.work.commit("Pushed", {"bad.txt": "BROKEN\n"}, "old")
    hub.push("old")
    mirror = site.state / f"mirrors/{hub.name}.git"
    shutil.copytree(hub.bare, mirror)
    site.repo["watch"] = ["old"]

    # Each as that version wrote it: kind, key, state, then the columns that it used.
    asked = {"requested_by": "maintainer", "branch": "rel"}
    jobs = [
        ("catch_up", "", "queued", {}),
        ("branch", "main", "queued", {"branch": "main"}),
        ("pull_request", "3", "queued", {"pull_request": 3}),
        ("command", "77", "queued", asked | {"pull_request": 1, "text": '/regraft "what"'}),
        ("command", "delivery x", "queued", asked | {"head": "0" * 40}),
        (
            "backport",
            "rel #1",
            "running",
            asked | {"pull_request": 1, "text": "#1 --with-follow-ups"},
        ),
        (
            "backport",
            "rel #2",
            "waiting",
            asked | {"pull_request": 2, "text": "#2", "label": "backport rel"},
        ),
        (
            "verify",
            "pull request #3",
            "running",
            asked | {"pull_request": 3, "head": pull.sha, "base": base, "trusted": 0},
        ),
        ("verify", "branch old", "queued", {"branch": "old", "head": pushed, "base": base}),
        ("comment", "2 ", "queued", {"pull_request": 2}),
        ("statuses", base, "queued", {"head": base}),
    ]
    with released_database(site.state / "regraft.db") as database:
        for kind, key, state, used in jobs:
            row = dict.fromkeys(
                ("summary", "requested_by", "label", "branch", "head", "base", "text"), ""
            )
            row |= dict.fromkeys(("pull_request", "not_before", "created_at"), 0)
            row["updated_at"] = int(time.time())  # A job is no older than its label.
            row |= {"repo": hub.name, "kind": kind, "key": key, "state": state, "trusted": 1} | used
            names = ", ".join(row)
            database.execute(
                f"INSERT INTO jobs ({names}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
            )
        for table, values in {
            "followed_pull_requests": (3, "rel", pull.sha),
            "comment_sections": (2, "", "2 backport rel #2", "It waits."),
            "commit_statuses": (base, "regraft-push", "branch old", 1, 2, "Broken", "", "", 1, 0),
        }.items():
            database.execute(
                f"INSERT INTO {table} VALUES (?{', ?' * len(values)})", (hub.name, *values)
            )

    site.start().settle()
    assert site.query("SELECT summary, error FROM jobs WHERE error != ''") == []
    assert all(part in hub.said(source)[0] for part in ("Backported to `rel`", "The commands are"))
    assert hub.said(waiting)[0].endswith("It waits.")
    assert hub.states(pull.sha)["regraft"] == "failure"
    assert [hub.states(each)["regraft-push"] for each in (base, pushed)] == ["failure"] * 2
    assert [run["trusted"] for run in site.runs() if run["head"] == pull.sha] == [0]
    hub.merge(waiting)
    site.settle()
    assert sorted(each.title for each in hub.backports()) == ["[rel] Fix", "[rel] Later"]
