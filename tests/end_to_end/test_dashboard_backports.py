"""A backport's page stays true whatever people do, in the clone that serves it or on a forge."""

import html
import re
import shlex

import pytest
from support.dashboard import Dashboard, Page
from support.repo import Repo
from support.sandbox import CONFLICT, REGRESSION, wait_until
from support.service import PROJECT


@pytest.fixture
def repo(box):
    return Repo(box, PROJECT)


def record_of(site):
    (backport,) = site.api("backports")["backports"]
    return backport


def test_a_broken_pick_is_mended_and_merged_by_hand(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two BROKEN\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel").json(REGRESSION)["backports"]
    branch, site = picked["branch"], Dashboard(box, "-C", repo.path)
    text = site.page("/backports/1").text
    assert re.search("Failing tests regression check .*cpu", text)
    assert "Test Maintainer <test@example.com> asked for it" in text

    mend = repo.commit("Mend it", {"value.txt": "two\n"}, branch)
    wait_until(lambda: record_of(site)["commit"] == mend, "the new tip")
    assert "not verified" in site.page("/backports/1").text
    # Neither of these compares the whole branch with its target.
    repo.regraft("verify", branch, "--base", f"{branch}~").expect()
    repo.regraft("verify", branch, "--base", "rel", "--platform", "cpu").expect()
    assert record_of(site)["run"] is None
    run = repo.regraft("verify", branch, "--base", "rel").json()["run"]
    assert (record_of(site)["run"], record_of(site)["conclusion"]) == (run, "passed")
    assert "Failing tests" not in site.page("/backports/1").text

    repo.commit("Squashed, under another subject", {"value.txt": "two\n"}, "rel")
    wait_until(lambda: record_of(site)["status"] == "landed", "the merge")


def test_an_amended_branch_counts_only_while_it_holds_the_pick(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two BROKEN\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel").json(REGRESSION)["backports"]
    branch, site = picked["branch"], Dashboard(box, "-C", repo.path)
    message = repo.git("log", "-1", "--format=%B", branch)
    for subject, conclusion in [(message, "passed"), ("Something else", None)]:
        repo.git("branch", "-f", branch, "rel")
        repo.commit(subject, {"value.txt": "two\n"}, branch)
        repo.regraft("verify", branch, "--base", "rel").expect()
        wait_until(lambda it=conclusion: record_of(site)["conclusion"] == it, subject)


def test_a_batch_that_reverts_one_of_its_picks_neither_passes_nor_lands(box, repo):
    fixes = [repo.commit(f"Add {name}", {name: "x\n"}) for name in ("a.c", "b.c")]
    words = ("backport", *fixes, "--onto", "rel", "--batch", "next")
    (picked,) = repo.regraft(*words).json()["backports"]
    branch, site = picked["branch"], Dashboard(box, "-C", repo.path)
    for conclusion in (None, "passed", None):  # The second reverts the revert.
        repo.git("checkout", "-q", branch)
        repo.git("revert", "--no-edit", "HEAD")
        repo.regraft("verify", branch, "--base", "rel").expect()
        repo.regraft("status").expect()
        assert record_of(site)["conclusion"] == conclusion
    repo.commit("Squashed", {"a.c": "x\n"}, "rel")
    repo.regraft("status").expect()
    assert record_of(site)["status"] == "picked"


def test_a_merge_that_is_undone_has_not_landed(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel", "--no-verify").json()["backports"]
    before, site = repo.id("rel"), Dashboard(box, "-C", repo.path)
    for tip, status in [(picked["commit"], "landed"), (before, "picked")]:
        repo.git("branch", "-f", "rel", tip)
        wait_until(lambda it=status: record_of(site)["status"] == it, status)


def test_a_merge_that_is_reverted_shows_as_undone(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two\n"})
    (picked,) = repo.regraft("backport", fix, "--onto", "rel").json()["backports"]
    repo.git("branch", "-f", "rel", picked["commit"])
    repo.regraft("status").expect()
    site = Dashboard(box, "-C", repo.path)
    assert record_of(site)["status"] == "landed"
    repo.commit("Take it out", {"value.txt": "one\n"}, "rel")
    wait_until(lambda: record_of(site)["status"] == "undone", "the revert")
    for path in ("/backports/1", "/backports?status=undone"):
        assert "Fix the value" in site.page(path).text
    assert "undone" in site.page("/backports/1").text


def test_a_pass_on_some_platforms_is_not_shown_as_a_pass(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two\n"})
    repo.regraft("backport", fix, "--onto", "rel", "--platform", "cpu").expect()
    site = Dashboard(box, "-C", repo.path)
    text = site.page("/backports").text
    assert "partly verified" in text and "passed" not in text
    (change,) = repo.regraft("status").json()["changes"]
    for record in (record_of(site), *change["backports"]):
        assert (record["run"], record["conclusion"]) == (1, None)


def test_a_pass_is_forgotten_when_its_commit_is_taken_off_the_branch(box, repo):
    fix = repo.commit("Fix the value", {"value.txt": "two BROKEN\n"})
    words = ("backport", fix, "--onto", "rel", "--batch", "next")
    (picked,) = repo.regraft(*words).json(REGRESSION)["backports"]
    branch, site = picked["branch"], Dashboard(box, "-C", repo.path)
    assert "culprit" in site.page("/backports/1").text
    repo.commit("Mend it", {"value.txt": "two\n"}, branch)
    repo.regraft("verify", branch, "--base", "rel").expect()
    assert record_of(site)["conclusion"] == "passed"
    assert "culprit" not in site.page("/backports/1").text

    repo.git("branch", "-f", branch, picked["commit"])
    wait_until(lambda: record_of(site)["commit"] == picked["commit"], "the old tip")
    assert "not verified" in site.page("/backports/1").text


def test_a_conflicts_command_finishes_that_same_backport(box, repo):
    repo.commit("Diverge", {"value.txt": "theirs\n"}, "rel")
    repo.commit("Fix the value (#7)", {"value.txt": "ours\n"})
    database = ("--db", box.dir / "regraft.db")
    repo.regraft(*database, "backport", "#7", "--onto", "rel", "--no-verify").expect(CONFLICT)
    site = Dashboard(box)
    command = re.search(r"regraft (--db .* --resolve)", site.page("/backports/1").text)[1]
    (conflict,) = repo.regraft(*shlex.split(command)).json(CONFLICT)["backports"]
    box.write(f"{conflict['work_tree']}/value.txt", "both\n")
    box.git("-C", conflict["work_tree"], "add", "value.txt")
    repo.regraft(*database, "backport", "--continue", "--no-verify").expect()
    assert record_of(site)["status"] == "picked"

    words = ("mark", "#7", "--onto", "rel", "--wont-fix", "--note", "Too risky")
    repo.regraft(*database, *words).expect()
    assert re.search(
        "Test Maintainer.* as not to be fixed .*Too risky", site.page("/backports/1").text
    )


def page_of(service):
    return Page(service.request("GET", "/backports/1").body.decode())


def ask_for_backport(hub, service):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()


def test_a_pass_is_not_shown_for_a_push_that_was_never_verified(hub, service):
    ask_for_backport(hub, service)
    [pull] = hub.backports()
    hub.work.commit("Move on", {"other.c": "theirs\n"}, "rel")
    hub.push("rel")
    service.settle()
    assert " passed Pull request" in page_of(service).text

    hub.work.git("fetch", "-q", hub.bare, f"{pull.head}:{pull.head}")
    hub.work.commit("Conflict with it", {"other.c": "ours\n"}, pull.head)
    hub.push(pull.head)
    service.settle()
    assert " not verified Pull request" in page_of(service).text

    head = hub.work.commit("Agree with it", {"other.c": "theirs\n"}, pull.head)
    hub.push(pull.head)
    service.settle()
    assert re.search(f" passed Pull request .* Head {head[:10]}", page_of(service).text)


def test_a_merged_pull_request_is_not_undone_by_a_clone_that_lags(box, hub, service):
    ask_for_backport(hub, service)
    clone = box.dir / "fresh"
    box.git("clone", "-q", hub.bare, clone)
    box.git("-C", clone, "remote", "set-url", "origin", hub.clone_url)
    [pull] = hub.backports()
    pull.merge_commit = hub.work.commit(f"Fix (#{pull.number})", {"value.txt": "two\n"}, "rel")
    hub.push("rel")
    hub.close(pull)
    service.settle()

    def status():
        (change,) = service.regraft("-C", clone, "status").json()["changes"]
        return change["backports"][0]["status"]

    assert status() == "landed"
    hub.work.commit("Take it out", {"value.txt": "one\n"}, "rel")
    box.git("-C", clone, "fetch", "-q", hub.work.path, "+rel:refs/remotes/origin/rel")
    assert status() == "undone"

    service.regraft("-C", clone, "backport", "#1", "--onto", "rel", "--no-verify").expect()
    assert service.query("SELECT * FROM publications") == []


def test_a_pass_against_another_branch_is_not_the_backports(hub, service):
    ask_for_backport(hub, service)
    [pull] = hub.backports()
    hub.work.git("branch", "other", "rel")
    hub.work.commit("Only there", {"other.c": "x\n"}, "other")
    hub.push("other")
    for base, state in [("other", "not verified"), ("rel", "passed")]:
        pull.base = base
        hub.deliver("pull_request", {"action": "edited", "pull_request": {"number": pull.number}})
        service.settle()
        assert f" {state} Pull request" in page_of(service).text


def test_the_commands_of_the_services_conflict_finish_it_from_a_fresh_clone(box, hub, service):
    hub.work.commit("Diverge", {"value.txt": "theirs\n"}, "rel")
    hub.push("rel")
    ask_for_backport(hub, service)
    commands = re.findall("<pre>regraft (.*?)</pre>", page_of(service).source)
    resolve, go_on = (shlex.split(html.unescape(command)) for command in commands)
    clone, env = box.dir / "fresh", {"GITHUB_TOKEN": hub.token}
    box.git("clone", "-q", hub.bare, clone)
    box.git("-C", clone, "remote", "set-url", "origin", hub.clone_url)
    (conflict,) = box.regraft("-C", clone, *resolve, env=env).json(CONFLICT)["backports"]
    box.write(f"{conflict['work_tree']}/value.txt", "both\n")
    box.git("-C", conflict["work_tree"], "add", "value.txt")
    box.regraft("-C", conflict["work_tree"], *go_on, env=env).expect()
    service.settle()
    assert " passed Pull request" in page_of(service).text
