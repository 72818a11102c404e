"""The service killed at random moments, cut off from its forge, and sharing its database."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

from support.kill_proxy import KillProxy
from support.service import Service
from support.survival import KILLS, assert_sound, junit, rows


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
