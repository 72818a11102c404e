"""What earlier runs lend to a later one, and the commands that read and annotate them."""

import json
import re
import time
from xml.etree import ElementTree

import pytest
from support.sandbox import FINE, REGRESSION, UNDECIDED
from support.scripted import (
    CONFIG,
    PLATFORM,
    Scripted,
    compare,
    cue,
    only_test,
    verdicts,
)

WRONG = "the sum is wrong"


def record(repo, commit, letters, *args):
    """Stores one test's attempts at a commit, as another CI would."""
    results = [("T", WRONG if letter == "F" else None) for letter in letters]
    return repo.ingest(commit, [*results, ("Steady.One", None)], *args)


def test_a_calm_history_saves_reruns_but_does_not_replace_base(box):
    repo = Scripted(box, {"T": "P"})
    record(repo, "main", "P" * 50)
    repo.change({"T": "F"})
    test = only_test(repo.verify().json(REGRESSION))
    assert test["history"] == {"runs": 50, "failures": 0}
    assert (test["head"]["runs"], test["base"]["runs"]) == (5, 5)


def test_a_test_known_to_be_flaky_is_cleared_without_base(box):
    repo = Scripted(box, {"T": "P"}, config="list_base_tests = false\n" + CONFIG)
    record(repo, "main", "FPP" * 10)
    repo.change({"T": "F>P"})
    assert verdicts(repo.verify().json()) == {"T": "flaky"}
    assert repo.runs("base") == []


def test_history_alone_neither_blames_nor_excuses(box):
    repo = Scripted(box, {"T": "F", "Mended": "P"})
    repo.ingest("main", [("T", None)] * 50 + [("Mended", WRONG)] * 50)
    repo.change({"T": "F", "Mended": "F"})
    assert verdicts(repo.verify().json(REGRESSION)) == {"T": "inconclusive", "Mended": "regression"}


def test_a_machine_that_changed_stays_undecided_until_the_test_is_quarantined(box):
    repo = Scripted(box, {"T": "P>F"})
    repo.regraft("verify", "main").json()
    repo.change({"T": "F"})
    for _ in range(2):
        assert "machine has changed" in only_test(repo.verify().json(UNDECIDED))["reason"]
    repo.regraft("quarantine", "T", "--reason", "Its certificate expired").json()
    assert not only_test(repo.verify().json())["blocks"]


def test_a_pass_at_an_ancestor_does_not_show_that_the_machine_changed(box):
    repo = Scripted(box, {"T": "P"})
    record(repo, "main", "P" * 50)
    repo.change({"T": "F"}, name="broken")
    repo.change({"T": "F"})
    assert verdicts(repo.verify().json()) == {"T": "preexisting"}


@pytest.mark.parametrize(("size", "verdict"), [("3e-05", "preexisting"), ("3e+30", "inconclusive")])
def test_stored_failures_do_not_cover_a_far_worse_import(box, size, verdict):
    repo = Scripted(box)
    repo.ingest("main", [("T", "Max absolute difference: 1e-05")] * 5)
    failure = [("T", f"Max absolute difference: {size}")]
    stored = repo.ingest(repo.change(), failure, "--base", repo.root)
    assert verdicts(repo.regraft("show", stored["run"]).json()) == {"T": verdict}


def test_only_ancestors_on_the_same_platform_are_history(box):
    repo = Scripted(box, {"T": "P"})
    record(repo, repo.commit("Elsewhere", {"other": "1\n"}, branch="rel"), "FP" * 20)
    report = box.dir / "report.xml"
    repo.regraft("ingest", report, "--commit", repo.root, "--platform", "cuda").json()
    repo.change({"T": "F"})
    assert only_test(repo.verify().json(REGRESSION))["history"]["runs"] == 0


def test_a_changes_earlier_landing_excuses_nothing(box):
    repo = Scripted(box, {"T": "P"})
    record(repo, repo.change({"T": "FFP"}), "FFP" * 10)
    repo.change({"T": "P"}, name="base", message="Take it out again")
    repo.change({"T": "FFP"})
    assert only_test(repo.verify().json(REGRESSION))["history"]["runs"] == 0


def judged_import(box, history, head):
    repo = Scripted(box)
    record(repo, "main", history)
    stored = record(repo, repo.change(), head, "--base", repo.root)
    return stored["counts"], repo.regraft("show", stored["run"]).json()


def test_an_imported_failure_that_history_explains(box):
    counts, run = judged_import(box, "FPP" * 10, "F")
    assert (counts["failed"], run["conclusion"], verdicts(run)) == (1, "passed", {"T": "flaky"})


def test_an_imported_failure_that_history_contradicts(box):
    assert judged_import(box, "P" * 50, "FFF")[1]["conclusion"] == "regression"


@pytest.mark.parametrize(("head", "verdict"), [("FP", "flaky"), ("FFFP", "inconclusive")])
def test_an_imported_retry_that_passes_does_not_outweigh_history(box, head, verdict):
    counts, run = judged_import(box, "P" * 50, head)
    assert (counts["flaky"], counts["failed"], verdicts(run)) == (1, 0, {"T": verdict})


def test_an_imported_failure_with_too_little_history(box):
    assert judged_import(box, "F", "F")[1]["conclusion"] == "undecided"


def test_failed_in_reruns_just_what_failed_there(box):
    repo = Scripted(box, {"T": "P"})
    there = record(repo, repo.change({"T": "P"}), "F")["run"]
    test = only_test(repo.verify("--failed-in", there).json())
    assert test["reason"] == "It failed 1/1 there; 0/20 here, on head and on base."
    assert {name for run in repo.runs("head") for name in run["tests"]} == {"T"}
    assert "no failure" in repo.verify("--failed-in", record(repo, "main", "P")["run"]).error()
    assert "no run 99" in repo.verify("--failed-in", "99").error()


def test_failed_in_reruns_the_suite_of_a_failure_that_needs_it(box):
    repo = Scripted(box, {"T": "P"})
    repo.change({"T": cue("F", alone="P")})
    there = repo.verify().json(REGRESSION)["run"]
    assert only_test(repo.verify("--failed-in", there).json(REGRESSION))["batch_only"]


def test_a_failure_that_only_heads_parent_excuses_gets_a_warning(box):
    repo = Scripted(box, {"T": "P"})
    broken = repo.change({"T": "F"})
    there = record(repo, repo.commit("More", {"README": "More.\n"}), "F")["run"]
    again = ("verify", "main", "--failed-in", there)
    guessed = repo.regraft(*again)
    assert only_test(guessed.json())["verdict"] == "preexisting"
    assert "give --base" in guessed.err
    assert "give --base" not in repo.regraft(*again, "--base", broken).expect().err


def test_failed_in_compares_with_the_base_of_that_run(box):
    repo = Scripted(box, {"T": "P"})
    repo.change({"T": "F"})
    there = record(repo, repo.commit("More", {"README": "More.\n"}), "F", "--base", repo.root)[
        "run"
    ]
    assert (
        repo.regraft("verify", "main", "--failed-in", there).json(REGRESSION)["base"] == repo.root
    )


def test_the_quarantine_of_an_imported_test_holds_in_its_own_suite(box):
    repo = Scripted(box, {"T": "P"})
    record(repo, repo.change({"T": "F"}), "F")
    repo.regraft("quarantine", "T", "--reason", "Unreliable").json()
    assert only_test(repo.verify().json(REGRESSION))["quarantine"] == "Unreliable"


def test_selection_learns_from_a_regression(box):
    suites = "".join(
        f'[suite.{name}]\nkind = "command"\nrun = "{run}"\nreport = false\npaths = ["{name}/"]\n'
        for name, run in (("near", "true"), ("far", "! grep bug near/code"))
    )
    repo = Scripted(box, config=PLATFORM + suites)

    def selected(*args):
        plan = repo.verify("--dry-run", *args).json()
        return [suite["name"] for suite in plan["platforms"][0]["suites"]]

    repo.commit("Change", {"near/code": "bug\n"})
    assert (selected(), selected("--all")) == (["near"], ["near", "far"])
    assert "near/code changed" in repo.regraft_text("verify", "main", "--dry-run").expect().out
    assert verdicts(repo.verify("--all").json(REGRESSION)) == {"far": "regression"}
    repo.commit("Change", {"near/code": "fine\n"})
    assert selected() == ["far", "near"]


def test_show_history_and_the_logs(box):
    repo = Scripted(box, {"T": "P"})
    repo.regraft("verify", "main").json()
    head = repo.change({"T": "F"})
    result = repo.verify().json(REGRESSION)
    assert repo.regraft("show").json() == result | {"finished_at": AnyText()}
    assert "reproduce: " in repo.regraft_text("show", result["run"]).expect().out
    log = only_test(result)["log"]
    assert WRONG in repo.regraft("show", "--log", log).json()["text"]
    assert log in [entry["log"] for entry in repo.regraft("show", "--logs").json()["logs"]]
    entries = repo.regraft("history", "T").json()["history"]
    assert [(entry["commit"], entry["branch"], entry["verdict"]) for entry in entries] == [
        (head, "main", "regression"),
        (repo.root, "main", "passed"),
    ]
    assert "Steady.One" in repo.regraft("history", "steady").error()


class AnyText:
    def __eq__(self, other):
        return isinstance(other, str)


def test_flaky_ranks_by_the_lower_bound(box):
    repo = Scripted(box)
    often = [("Often", WRONG)] * 30 + [("Often", None)] * 70
    repo.ingest("main", [*often, ("Once", WRONG), ("Broken", WRONG), ("Fine", None)])
    repo.ingest("main", [("Once", None), ("Broken", WRONG)])
    ranked = repo.regraft("flaky").json()["flaky"]
    assert [(test["id"], test["failures"], test["runs"]) for test in ranked] == [
        ("Often", 30, 100),
        ("Once", 1, 2),
    ]
    assert round(ranked[0]["rate_low"], 3) == 0.219


def test_a_waiver_covers_one_failure_of_one_head(box):
    repo = Scripted(box, {"T": "P", "U": "P"})
    repo.change({"T": "F", "U": "F"})
    run = repo.verify().json(REGRESSION)["run"]
    assert "reason" in repo.regraft("waive", run, "T", "--reason", " ").error()
    assert "Steady.One" in repo.regraft("waive", run, "Steady.One", "--reason", "x").error()
    assert repo.regraft("waive", run, "T", "--reason", "x").json()["conclusion"] == "regression"
    result = repo.regraft("waive", run, "U", "--reason", "Agreed").json()
    assert result["conclusion"] == "passed"
    assert result["tests"][1]["waiver"]["author"] == "Test Maintainer <test@example.com>"
    assert "passed, with 2 failures excused" in repo.regraft_text("show").out
    assert set(verdicts(repo.verify().json(FINE)).values()) == {"regression"}
    repo.commit("More", {"README": "More.\n"})
    repo.regraft("verify", "main", "--base", repo.root).json(REGRESSION)


def test_a_waiver_by_pattern_or_signature_covers_only_what_failed_then(box):
    lost = cue("F", message="lost 12 of the rows")
    repo = Scripted(box, dict.fromkeys(("Soft.A", "Soft.B", "Sum.A", "Sum.B"), "P"))
    repo.change({"Soft.A": "F", "Soft.B": "F", "Sum.A": lost, "Sum.B": lost})
    run = repo.verify().json(REGRESSION)["run"]

    def waive(*args):
        return repo.regraft("waive", run, *args, "--reason", "Agreed")

    def excused(result):
        return [test["id"] for test in result.json()["tests"] if test["waiver"]]

    assert "name one of" in waive().error()
    assert "name one of" in waive("Soft.A", "--pattern", "Soft.*").error()
    assert "too wide" in waive("--pattern", "*.*").error()
    assert excused(waive("--signature", "lost 12 of the rows")) == ["Sum.A", "Sum.B"]
    assert "no failure of a test that matches" in waive("--pattern", "Sum.*").error()
    assert len(excused(waive("--pattern", "Soft.*"))) == 4
    assert "passed, with 4 failures excused" in repo.regraft_text("show").out


def test_quarantine_covers_doubt_but_not_a_worse_head(box):
    hides = cue("F", message="CUDA out of memory")
    repo = Scripted(box, {"T": hides, "U": "FPPP"})
    repo.change({"T": hides, "U": "P"})
    repo.verify().json(UNDECIDED)
    for test in "TU":
        listed = repo.regraft("quarantine", test, "--reason", "Unreliable", "--for", "1d").json()
    assert [entry["id"] for entry in listed["quarantine"]] == ["T", "U"]
    assert only_test(repo.verify().json())["quarantine"] == "Unreliable"

    repo.regraft("quarantine", "T", "--lift").json()
    repo.verify().json(UNDECIDED)
    repo.change({"U": "F"})
    result = repo.regraft("verify", "main", "--base", repo.root, "--test", "U").json(REGRESSION)
    assert only_test(result)["blocks"]

    repo.regraft("quarantine", "U", "--reason", "Briefly", "--for", "1s").json()
    time.sleep(1.1)
    assert repo.regraft("quarantine").json() == {"quarantine": []}


@pytest.mark.parametrize(
    ("test", "base", "head"),
    [("T", "echo wrong sum; exit 1", "kill -SEGV $$"), ("(suite)", "exit 0", "exit 0")],
)
def test_quarantine_covers_no_new_kind_of_failure_and_no_lost_suite(box, test, base, head):
    suite = f'[suite.T]\nkind = "command"\nrun = ". ./t.sh"\nreport = {str(test != "T").lower()}\n'
    repo = Scripted(box, config=CONFIG + suite, files={"t.sh": base})
    repo.change(files={"t.sh": head})
    repo.verify().json(UNDECIDED)
    repo.regraft("quarantine", test, "--reason", "Unreliable", "--for", "1d").json()
    assert only_test(repo.verify().json(UNDECIDED))["quarantine"] == "Unreliable"


def test_users_text_stays_text_in_markdown_and_junit(box):
    name = "a.b`|@ann <b>&"
    message = "```\n@bob </details> ]]> ![x](http://example.com)"
    markdown, junit = box.dir / "out.md", box.dir / "out.xml"
    base = {name: "P", name + "2": "F"}
    head = {name: cue("F", message=message), name + "2": "F"}
    compare(box, base, head, "--markdown", markdown, "--junit", junit).json(REGRESSION)

    text = markdown.read_text()
    assert "Regression" in text.splitlines()[0]
    outside_code = re.sub(r"(?s)(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", text)
    for ours in ("<details><summary>The failure</summary>", "</details>"):
        outside_code = outside_code.replace(ours, "", 1)
    assert "@ann" in text and not re.search(r"[@<`]|!\[", outside_code)
    assert len(re.findall(r"(?<!\\)\|", text.splitlines()[-1])) == 5

    cases = ElementTree.parse(junit).findall(".//testcase")
    children = {f"{case.get('classname')}.{case.get('name')}": list(case) for case in cases}
    assert [(child.tag, child.text) for child in children[name]] == [("failure", message)]
    assert children["Steady.One"] == []


def test_junit_is_not_clean_when_the_run_is_undecided(box):
    junit = box.dir / "out.xml"
    config = '[platform.exotic]\nneeds = ["exotic"]\n' + CONFIG
    compare(box, {}, {}, "--junit", junit, config=config).json(UNDECIDED)
    assert "exotic" in ElementTree.parse(junit).find(".//error").text


def test_a_flood_of_output_keeps_its_head_its_tail_and_its_findings(box):
    flood = "seq 500000; echo '========= Leaked 8 bytes'; seq 600000\n"
    repo = Scripted(box, config=CONFIG + "report = false\n")
    repo.change(files={"run.sh": flood})
    test = only_test(repo.verify("--max-reruns", "0").json(UNDECIDED))
    text = json.loads(repo.regraft("show", "--log", test["log"]).out)["text"]
    assert "Leaked" in test["message"] and "Leaked" not in text
    assert text.startswith("1\n2\n") and text.endswith("\n600000\n") and "bytes left out" in text
    assert len(text) < 4.5 * 2**20
