"""What the pages of runs say of platforms, dates, bisections and long messages."""

import re

from support.dashboard import Dashboard
from support.jobs import ROCMINFO, Project, project, site, stand_in
from support.repo import Repo
from support.reports import record
from support.sandbox import REGRESSION, UNDECIDED, wait_until
from support.scripted import Scripted

TWO_PLATFORMS = "[platform.other]\n"


def listed(site, query):
    return [run["run"] for run in site.api(f"runs?{query}")["runs"]]


def test_a_platform_and_dates_filter_runs(box):
    repo = Project(box, TWO_PLATFORMS + project("test ! -e bad-$REGRAFT_PLATFORM"))
    repo.verify({"bad-host": ""}, REGRESSION)
    repo.execute("UPDATE runs SET started_at = unixepoch('2026-03-04 23:59:59')")
    pages = Dashboard(box)
    assert listed(pages, "platform=other&conclusion=passed") == [1]
    assert listed(pages, "platform=other&conclusion=regression") == []
    assert listed(pages, "platform=host&conclusion=regression") == [1]
    assert re.search("passed Change Run 1 on other", pages.page("/runs?platform=other").text)
    assert re.search("regression Change Run 1 .* 2026-03-04 23:59", pages.page("/runs").text)
    assert listed(pages, "since=2026-03-04&until=2026-03-04") == [1]
    assert listed(pages, "since=2026-03-05") == listed(pages, "until=2026-03-03") == []
    assert "`since` must be a date" in pages.page("/runs?since=2026-02-30", 400).text

    repo.regraft(*repo.options, "waive", "1", "unit", "--reason", "Known").expect()
    for path in ("/runs", "/runs?platform=host", "/runs/1"):
        assert "passed, with 1 failure excused" in pages.page(path).text, path
    assert "excused" not in pages.page("/runs?platform=other").text


def test_the_rerun_of_an_import_names_no_base_that_the_import_did_not(box):
    run = record(box, ("Ring.Large", "the sum is wrong"))
    assert re.search(
        rf"verify \w{{40}} --failed-in {run}", Dashboard(box).page(f"/runs/{run}").text
    )


def test_a_quarantine_or_a_waiver_shows_wherever_its_test_does(box):
    repo = Project(box, project("test ! -e bad || { echo it broke; exit 1; }"))
    repo.verify()
    repo.verify({"bad": ""}, REGRESSION)
    repo.regraft(*repo.options, "waive", "2", "unit", "--reason", "Known").expect()
    repo.regraft(*repo.options, "quarantine", "unit", "--reason", "Racy").expect()
    pages = Dashboard(box)
    for path in ("/runs/2", "/tests", "/search?q=unit", "/failures/1"):
        text = pages.page(path).text
        assert re.search(r"Quarantined until [\d-]{10}, by Test Maintainer.*: Racy", text), path
        assert re.search(r"Waived .*for \w{10} only, by Test Maintainer.*: Known", text), path
    passes = pages.page("/runs/1?verdict=passed").text
    assert "Racy" in passes and "Known" not in passes


def test_a_finished_platform_is_not_running(box):
    options = site(box, {"name": "here", "slots": 2})
    run = "[ $REGRAFT_PLATFORM = host ] || sleep 600"
    repo = Project(box, TWO_PLATFORMS + project(run), options=options)
    pages = Dashboard(box)
    repo.start_verify()
    wait_until(lambda: listed(pages, ""), "the run")
    wait_until(lambda: "host passed" in pages.page("/runs/1").text, "one platform")
    assert "other running" in pages.page("/runs/1").text
    assert "passed Change" in pages.page("/runs?platform=host").text


def test_a_bisection_shows_its_answer(box):
    repo = Scripted(box, {"T": "P"})
    culprit = repo.change({"T": "F"})
    for test in ("T", "Steady.One"):
        words = ("bisect", test, "--good", repo.root, "--bad", "main", "--max-runs", "40")
        repo.regraft("--db", box.dir / "regraft.db", *words)
    pages = Dashboard(box)
    text = pages.page("/runs/1").text
    assert f"The culprit is {culprit}" in text and "undecided" not in text
    assert "culprit found Bisect T" in pages.page("/runs").text
    assert "did not fail at the bad commit" in pages.page("/runs/2").text
    undecided = pages.page("/runs?conclusion=undecided").links()
    assert "/runs/2" in undecided and "/runs/1" not in undecided


def test_a_runners_warp_size_and_a_builds_place_reach_the_pages(box):
    stand_in(box, "rocminfo", ROCMINFO)
    builder = {"name": "builder", "labels": ["compiler"], "work_dir": box.dir / "work"}
    options = site(box, builder, {"name": "gpu", "work_dir": box.dir / "work"})
    platform = {"needs": ["gfx90a"], "build_needs": ["compiler"], "build": "true"}
    result = Project(box, project("true", platform), options=options).verify()
    pages = Dashboard(box)
    text = pages.page("/runs/1").text
    assert "AMD Instinct MI210 (gfx90a, warp 64" in text
    assert result["platforms"][0]["placement"] == "built on builder" and "built on builder" in text
    (test,) = pages.api("tests?q=unit")["tests"]
    assert pages.api(f"tests/{test['id']}/history")["history"][0]["warp_size"] == 64


def test_messages_lose_their_colours_and_in_full_is_in_full(box):
    name = "n" * 400
    record(box, (name, "#x1B[1m#x1B[31mE   it broke#x1B[0m\n" + "<a> b\n" * 2500 + "the very end"))
    pages = Dashboard(box)
    whole = pages.page("/runs/1?test=1").text
    assert whole.count("<a>") == 2500 and "the very end" in whole and name in whole
    assert pages.page("/failures/1").text.count("<a>") >= 2500
    for path in ("/runs/1", "/runs/1?test=1", "/failures", "/failures/1"):
        assert "it broke" in pages.page(path).text and "x1B" not in pages.page(path).text, path


def test_the_empty_pages_commands_reach_its_database(box):
    text = Dashboard(box).page("/").text
    assert re.search(f"regraft init regraft --db {box.dir}/regraft.db backport", text)
    assert f"regraft --db {box.dir}/regraft.db ingest" in text
    assert "--db" not in Dashboard(box, "-C", Repo(box).path).page("/").text


def test_an_interrupted_run_shows_the_failures_that_it_recorded(box):
    once = box.dir / "failed"
    fail = f"[ ! -e {once} ] || sleep 600; touch {once}; echo starting; echo error: broke; exit 1"
    repo = Project(box, project(f"test ! -e bad || {{ {fail}; }}"))
    repo.commit("Break it", {"bad": ""})
    pages = Dashboard(box)
    process = repo.start_verify()
    wait_until(lambda: repo.query("SELECT 1 FROM failures"), "the failure")
    process.terminate()
    process.wait()
    page = pages.page("/runs/1")
    assert re.search("Failed before the run stopped .* unit host Failing line", page.text)
    (link,) = (link for link in page.links() if link.endswith("#failure"))
    assert '<span id="failure">error: broke<' in pages.page(link).source
    for text in (page.text, repo.regraft(*repo.options, "show", "1").out):
        assert "no test ran" not in text


def test_a_branchs_runs_are_those_that_count_for_its_health(box):
    repo = Project(box, project("test ! -e bad"))
    older = repo.commit("Break it", {"bad": ""})
    repo.verify({"README": "Again.\n"}, UNDECIDED)
    repo.regraft(*repo.options, "verify", older).expect(REGRESSION)
    apart = repo.commit("Elsewhere", {"README": "Apart.\n"}, "rel")
    repo.regraft(*repo.options, "verify", apart).expect()
    pages = Dashboard(box)
    links = pages.page("/runs?branch=main").links()
    assert [link for link in links if re.match(r"/runs/\d", link)] == ["/runs/2", "/runs/1"]
    assert listed(pages, "branch=main") == [1]
    attention = re.search('<ul class="items attention">.*?</ul>', pages.page("/").source, re.S)
    assert "Run 2" not in attention[0]
