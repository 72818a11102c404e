"""The service killed at random moments, cut off from its forge, and sharing its database."""

import contextlib
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

from support.fake_actions import job
from support.fake_github_reviews import Chat, Reviewing
from support.kill_proxy import KillProxy, at_each_new_step
from support.other_ci import ACTIONS, FAILS
from support.service import Service
from support.survival import KILLS, assert_sound, junit, rows
from support.teams import GithubTeam


def land_fix(hub, number):
    source = hub.propose(f"Fix {number}", {f"fix{number}.txt": "fixed\n"})
    hub.label(source, "backport rel")
    hub.merge(source)
    return source


def assert_each_done_once(hub, service, sources):
    backports = hub.backports()
    assert sorted(pull.title for pull in backports) == sorted(f"[rel] {s.title}" for s in sources)
    branches = [name for name in hub.branches() if name.startswith("backport")]
    assert sorted(branches) == sorted(pull.head for pull in backports)
    assert [len(hub.said(pull)) for pull in sources + backports] == [1] * 2 * len(sources)
    assert {hub.states(pull.sha)["regraft"] for pull in backports} == {"success"}
    assert_sound(service.state / "regraft.db")
    assert_sound(service.state / "inbox.db")


def test_survival_of_a_killed_service(hub, service):
    chance = random.Random(3)
    sources = [land_fix(hub, 0)]
    started = time.monotonic()
    service.settle()
    duration = time.monotonic() - started
    for kill in range(KILLS):
        if kill % 2 == 0:  # The other kills fall into the recovery.
            service.settle()
            sources.append(land_fix(hub, len(sources)))
        time.sleep(chance.random() * duration)
        service.kill()
        service.process.wait()
        service.start()
    service.settle()
    assert_each_done_once(hub, service, sources)


def test_survival_of_a_kill_at_each_step_of_finishing(box, hub):
    people, proxy = Reviewing(hub), KillProxy(hub.port)
    box.cleanups.append(proxy.close)
    service = Service(box, hub, via=proxy.port)
    service.repo |= {"assign_author": True, "reviewers": ["maintainer"], "copy_labels": ["bug"]}
    service.repo |= {"auto_merge": True, "approval_branches": ["rel"], "overdue_after": "1ms"}
    chat = Chat(service)
    steps = set()

    def should_kill(request, moment):
        """Before and after each write that follows the opening of the pull request."""
        sent = request.json if request.body.startswith(b"{") else {}
        is_old = sent.get("context", "regraft-release") != "regraft-release" or (
            "body" in sent and not sent["body"].startswith("<!-- regraft tell")
        )
        if request.method == "GET" or "upload-pack" in request.path or is_old:
            return False
        step = (moment, request.method, request.path, str(sent))
        is_new = bool(hub.backports()) and step not in steps
        steps.update([step] if is_new else [])
        return is_new

    def settle():
        service.wait_for(service.is_idle, "the service to finish its work", restarts=True)

    proxy.should_kill, proxy.kill, chat.on_post = should_kill, service.kill, service.kill
    service.start().settle()
    source = hub.propose("Break it", {"value.txt": "BROKEN\n"})
    for label in ("bug", "backport rel"):
        hub.label(source, label)
    hub.merge(source)
    service.wait_for(lambda: chat.texts and hub.told(hub.backports()[0]), "both", restarts=True)
    [backport] = hub.backports()
    hub.comment(backport, "/regraft waive check meant")
    service.wait_for(lambda: "excused" in hub.said(backport)[0], "the waiver", restarts=True)
    people.review(backport)
    service.wait_for(lambda: backport.head not in hub.branches(), "the end", restarts=True)
    settle()

    once = (people.merges, people.asked, hub.told(backport), hub.said(backport), chat.texts)
    assert [len(each) for each in once] == [1] * len(once)
    assert backport.labels == ["backport", "bug"]
    for moment in ("before", "after"):
        ends = {path.split("/")[-1] for when, _, path in proxy.kills if when == moment}
        assert ends >= {"requested_reviewers", "labels", "comments", "merge", "git-receive-pack"}
        assert ends >= {str(backport.number), backport.sha}  # The assignee, and the status.
    assert_sound(service.state / "regraft.db")


def test_survival_of_a_kill_at_each_step_of_following_another_ci(box, hub, actions):
    people = Reviewing(hub)
    proxy = KillProxy(hub.port)
    box.cleanups.append(proxy.close)
    site = Service(box, hub, via=proxy.port)
    site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    team = GithubTeam(hub, site, actions)
    team.configure(ACTIONS + "ci.retries = 1\n")
    team.start()
    pull = team.backport()

    def kill_unless_it_loses_the_retry():
        """One that is marked as sent and has not arrived is not sent again, whichever job's request
        brings the kill. The write lock keeps the mark from coming between the look and the kill."""
        with contextlib.closing(sqlite3.connect(site.state / "regraft.db", timeout=60)) as database:
            database.execute("BEGIN IMMEDIATE")
            sent = database.execute("SELECT 1 FROM ci_results WHERE retry = 'sent'").fetchall()
            if sent and not actions.reruns:
                return False
            site.kill()
            return True

    proxy.kill, once = lambda: None, at_each_new_step()
    proxy.should_kill = lambda *step: once(*step) and kill_unless_it_loses_the_retry()
    run = actions.run(pull.sha, job("test", "Ring.Small", FAILS))
    site.wait_for(lambda: actions.reruns, "the retry", restarts=True)
    actions.finish(run, job("test", "Ring.Small", FAILS))
    site.wait_for(lambda: hub.told(pull) and site.is_idle(), "the verdict", restarts=True)
    assert "failed 2 of 2 runs" in team.said(pull)
    actions.finish(actions.rerun(run), job("test", "Ring.Small", "Ring.Large"))
    site.wait_for(lambda: "**Merged.**" in team.said(pull), "the merge", restarts=True)
    assert (actions.reruns, len(people.merges)) == ([run], 1)
    assert (len(hub.said(pull)), len(hub.told(pull))) == (1, 1)
    killed_at = {path.rpartition("/")[2] for _, _, path in proxy.kills}
    assert killed_at >= {"runs", "jobs", "artifacts", "zip", "rerun-failed-jobs", "merge"}


def test_survival_of_a_freeze_that_is_asked_for_while_it_is_down(box, hub):
    people, proxy = Reviewing(hub), KillProxy(hub.port)
    box.cleanups.append(proxy.close)
    service = Service(box, hub, via=proxy.port)
    service.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    proxy.kill = service.kill
    proxy.should_kill = lambda request, _: request.path.endswith("/merge") and not proxy.kills
    service.start().settle()
    source = land_fix(hub, 0)
    service.process.wait(120)
    hub.comment(source, "/regraft freeze rel")
    service.start().settle()
    assert people.merges == []
    hub.comment(source, "/regraft thaw rel")
    service.settle()
    assert len(people.merges) == 1


def test_survival_of_a_build_that_starts_again_while_it_is_down(box, hub, actions):
    people, proxy = Reviewing(hub), KillProxy(hub.port)
    box.cleanups.append(proxy.close)
    site = Service(box, hub, via=proxy.port)
    site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    team = GithubTeam(hub, site, actions)
    team.configure(ACTIONS)
    team.start()
    pull = team.backport()
    proxy.kill = site.kill
    proxy.should_kill = lambda request, _: request.path.endswith("/merge") and not proxy.kills
    run = actions.run(pull.sha, job("test", "Ring.Small", "Ring.Large"))
    site.process.wait(120)
    actions.rerun(run)
    site.start().settle()
    assert people.merges == []
    actions.finish(run, job("test", "Ring.Small", "Ring.Large"))
    site.wait_for(lambda: people.merges, "the merge")


def test_survival_of_a_forge_out_of_reach(box, hub):
    proxy = KillProxy(hub.port)
    box.cleanups.append(proxy.close)
    service = Service(box, hub, via=proxy.port).start()
    service.settle()
    proxy.cut_off = True
    source = land_fix(hub, 0)
    service.wait_for(lambda: service.query("SELECT 1 FROM jobs WHERE error <> ''"), "a failure")
    assert service.request("GET", "/healthz").status == 200
    proxy.cut_off = False
    service.settle()
    assert_each_done_once(hub, service, [source])


def test_survival_of_the_cli_on_the_services_database(box, hub, service):
    report = box.write("report.xml", junit(2000, 5))
    site = ("--site", service.site)

    def use(number):
        where = ("--commit", f"{number:040x}", "--platform", "other", "--repo", hub.name)
        run = box.regraft(*site, "ingest", report, *where).json()["run"]
        box.regraft(*site, "prune", "--logs", "1d").json()
        box.regraft(*site, "backup", f"backup{number}.db").json()
        return run

    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(use, range(4))
        sources = [land_fix(hub, number) for number in range(2)]
        runs = list(runs)
    service.settle()
    assert_each_done_once(hub, service, sources)
    for number, run in enumerate(runs):
        backup = box.dir / f"backup{number}.db"
        assert_sound(backup)
        attempts = "SELECT count(*) FROM attempts JOIN platform_runs p ON p.id = platform_run_id"
        assert rows(backup, f"{attempts} WHERE run_id = {run}") == [(2005,)]
