"""`--adapt`: what is proposed, how it is marked, and the project's own commands."""

from pathlib import Path

import pytest
from support.picking import backport, content, pick
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, need_program

ADAPTED = numbered("a", l5="release", l6="fixed")


@pytest.fixture
def repo(box):
    made = Repo(box, {"a.c": numbered("a"), "b.c": numbered("b")})
    made.commit("Tune", {"a.c": numbered("a", l5="release")}, "rel")
    return made


def hows(result):
    return {adaptation["path"]: adaptation["how"] for adaptation in result["adaptations"]}


def configure(repo, text):
    need_program("bwrap")
    repo.commit("Configure", {".regraft.toml": text}, "rel")


def test_it_is_marked_and_says_what_it_left_out(repo):
    repo.commit("Test", {"tests/new.c": "old\n"})
    source = repo.commit(
        "Fix\n\nReviewed-by: A <a@example.com>",
        {"a.c": numbered("a", l6="fixed"), "tests/new.c": "old\n# checks the fix\n"},
    )
    assert pick(repo, source, status=CONFLICT)["adaptations"] == []
    result = pick(repo, source, "--adapt")
    assert result["status"] == "adapted"
    assert hows(result) == {"a.c": "touching edits", "tests/new.c": "absent file left out"}
    assert result["adaptations"][1]["difference"] == ["-+# checks the fix"]
    assert repo.git("diff", "--name-only", "rel", result["commit"]) == "a.c"
    assert content(repo, result["commit"], "a.c") == ADAPTED
    assert "-+# checks the fix" in repo.git("log", "-1", result["commit"])
    trailers = repo.git("log", "-1", "--format=%(trailers:only)", result["commit"])
    assert trailers.splitlines() == ["Reviewed-by: A <a@example.com>", "Adapted-by: Regraft"]
    repo.git("fsck", "--strict")


def test_a_fix_is_not_left_out_for_its_tests_to_stay(repo):
    repo.commit("Grow", {"new.c": "old\n"})
    source = repo.commit("Fix", {"new.c": "fixed\n", "tests/t.c": "check\n"})
    assert pick(repo, source, "--adapt", status=CONFLICT)["commit"] is None


def test_a_file_that_git_may_not_merge_is_proposed_as_text(repo):
    repo.commit("Mark", {".gitattributes": "a.c -merge\n"}, "rel")
    result = pick(repo, repo.commit("Fix", {"a.c": numbered("a", l20="fixed")}), "--adapt")
    assert hows(result) == {"a.c": "merged as text despite its attributes"}
    assert content(repo, result["commit"], "a.c") == numbered("a", l5="release", l20="fixed")


def test_a_backport_stays_adapted_in_every_record(repo):
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed")})
    result = backport(repo, source, "--adapt")
    assert (result["status"], hows(result)) == ("adapted", {"a.c": "touching edits"})
    assert backport(repo, source, "--adapt")["commit"] == result["commit"]
    repo.commit("Polish", {"b.c": "polished\n"}, result["branch"])
    assert backport(repo, source)["status"] == "adapted"
    assert repo.regraft("status").json()["changes"][0]["backports"][0]["status"] == "adapted"
    assert "adapted, not verified" in repo.regraft_text("status").expect().out


def test_a_batch_remembers_which_change_to_adapt(repo):
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed")})
    backport(repo, source, "--batch", "1", "--adapt")
    result = backport(repo, repo.commit("More", {"c.c": "c\n"}), "--batch", "1")
    assert result["status"] == "adapted"
    assert [change["status"] for change in result["changes"]] == ["adapted", "picked"]


def test_resolving_starts_from_the_settled_hunks(repo):
    own = {"a.c": numbered("a", l5="release", l20="ours"), "b.c": numbered("b", l5="release")}
    repo.commit("Own", own, "rel")
    repo.commit("Test", {"tests/new.c": "old\n"})
    fix = {"a.c": numbered("a", l6="fixed", l20="theirs"), "b.c": numbered("b", l6="fixed")}
    source = repo.commit("Fix", fix | {"tests/new.c": "new\n"})
    result = backport(repo, source, "--adapt", "--resolve", status=CONFLICT)
    assert [conflict["path"] for conflict in result["conflicts"]] == ["a.c"]
    tree = Path(result["work_tree"])
    assert repo.box.git("-C", tree, "status", "--short").splitlines() == ["UU a.c", "M  b.c"]
    text = (tree / "a.c").read_text()
    assert "release\nfixed\n" in text and text.count("<<<<<<<") == 1
    (tree / "a.c").write_text(ADAPTED)
    repo.box.git("-C", tree, "add", "a.c")
    [done] = repo.regraft("backport", "--continue", "--no-verify").json()["backports"]
    assert content(repo, done["commit"], "b.c") == numbered("b", l5="release", l6="fixed")


def test_a_generated_file_is_made_again_from_the_adapted_tree(repo):
    configure(repo, '[[adapt.regenerate]]\npaths = ["b.c"]\nrun = "head -6 a.c | tail -2 >b.c"')
    repo.commit("Generate", {"b.c": "stale\n"}, "rel")
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed"), "b.c": "trunk's\n"})
    result = pick(repo, source, "--adapt")
    assert hows(result)["b.c"] == "regenerated"
    assert content(repo, result["commit"], "b.c") == "release\nfixed\n"


def test_the_resolver_is_the_branchs_and_gets_the_versions_and_the_commit(repo):
    secret = repo.box.dir / "secret"
    secret.write_text("secret\n")
    configure(
        repo,
        f"""[adapt]\nresolver = '''
        sed -sn 5p "$REGRAFT_BASE" "$REGRAFT_OURS" "$REGRAFT_THEIRS" >a.c
        head -1 "$REGRAFT_PATCH" >>"$REGRAFT_PATH"; cat {secret} >>a.c; echo stray >b.c'''""",
    )
    source = repo.commit("Fix", {"a.c": numbered("a", l5="fixed")})
    repo.commit("Configure", {".regraft.toml": "[adapt]\nresolver = 'echo trunk >a.c'"})
    result = pick(repo, source, "--adapt")
    assert (result["status"], hows(result)) == ("adapted", {"a.c": "project's resolver"})
    assert content(repo, result["commit"], "a.c") == f"a 5\nrelease\nfixed\ncommit {source}\n"
    assert repo.git("diff", "--name-only", "rel", result["commit"]) == "a.c"


@pytest.mark.parametrize(
    ("script", "timeout", "problem"),
    [
        ("echo x >a.c; exit 1", "1m", "failed"),
        ("true", "1m", "left conflict markers"),
        ("ln -sf b.c a.c", "1m", "left no such file"),
        ("echo x >a.c; sleep 60", "1s", "ran out of time"),
    ],
)
def test_a_resolver_that_does_not_finish_leaves_the_conflict(repo, script, timeout, problem):
    configure(repo, f"[adapt]\nresolver = '{script}'\ntimeout = '{timeout}'")
    source = repo.commit("Fix", {"a.c": numbered("a", l5="fixed")})
    [warning] = pick(repo, source, "--adapt", status=CONFLICT)["warnings"]
    assert problem in warning


def test_it_is_proved_where_the_change_has_tests(box):
    project = """test_paths = ["check.sh"]\n[platform.cpu]
        [suite.unit]\nkind = "command"\nrun = "sh check.sh"\nreport = false"""
    repo = Repo(box, {".regraft.toml": project, "a.c": numbered("a"), "check.sh": "true\n"})
    repo.commit("Tune", {"a.c": numbered("a", l5="release")}, "rel")
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed"), "check.sh": "grep fixed a.c\n"})
    [result] = repo.regraft("backport", source, "--onto", "rel", "--adapt").json()["backports"]
    assert (result["status"], result["verification"]["counts"]["fixed"]) == ("adapted", 1)
