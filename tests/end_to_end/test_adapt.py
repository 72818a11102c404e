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


CHECK = "validate_the_length(buffer, length);\nrefuse_if_too_long(buffer, limit);\n"
OWN_CHECK = "if (is_enabled) old_check();\n"


@pytest.mark.parametrize("to", ["a.c", "b.c"])
def test_lines_that_the_change_moves_are_not_taken_out_of_their_new_place(box, to):
    files = {"a.c": numbered("a") + CHECK, "b.c": numbered("b")}
    repo = Repo(box, files)
    own = {"a.c": numbered("a") + OWN_CHECK, "b.c": numbered("b", l20="release")}
    repo.commit("Own", own, "rel")
    files["a.c"] = numbered("a")
    files[to] = CHECK + files[to]
    source = repo.commit("Check first", files | {"c.c": "more\n"})
    assert pick(repo, source, "--adapt", status=CONFLICT)["commit"] is None


def test_new_lines_get_the_branchs_line_endings(box):
    repo = Repo(box, {"a.c": "first();\nsecond();\n"})
    repo.commit("Convert", {"a.c": "first();\r\nsecond();\r\n"}, "rel")
    result = pick(repo, repo.commit("Fix", {"a.c": "first();\nfix();\nsecond();\n"}), "--adapt")
    size = repo.git("cat-file", "-s", f"{result['commit']}:a.c")
    assert int(size) == len("first();\r\nfix();\r\nsecond();\r\n")


def test_a_series_is_not_adapted_on_top_of_its_own_squash(box):
    repo = Repo(box, {"list.txt": "one\n"})
    repo.commit("Take both", {"list.txt": "one\nthree\n"}, "rel")
    first = repo.commit("Add", {"list.txt": "one\ntwo\n"})
    second = repo.commit("Correct", {"list.txt": "one\nthree\n"})
    assert backport(repo, f"{first}^..{second}", "--adapt")["status"] == "present"


def test_a_resolver_that_ignores_a_binary_file_has_not_resolved_it(box):
    repo = Repo(box, {"a.bin": "\0base"})
    repo.commit("Own", {"a.bin": "\0ours"}, "rel")
    configure(repo, "[adapt]\nresolver = 'true'")
    source = repo.commit("Fix", {"a.bin": "\0fix", "c.c": "more\n"})
    [warning] = pick(repo, source, "--adapt", status=CONFLICT)["warnings"]
    assert "left a.bin as it was" in warning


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


def test_an_edit_is_not_adapted_into_one_of_two_copies_of_a_moved_file(box):
    repo = Repo(box, {"a.c": numbered("a")})
    own = numbered("a", l5="release")
    repo.commit("Split", {"a.c": None, "x.c": own, "y.c": own}, "rel")
    source = repo.commit("Fix", {"a.c": numbered("a", l6="fixed")})
    assert pick(repo, source, "--adapt", status=CONFLICT)["commit"] is None


def test_resolving_shows_the_code_of_a_fix_that_the_branch_mostly_lacks(repo):
    repo.commit("Grow", {"new.c": numbered("n")})
    source = repo.commit("Fix", {"new.c": "fixed\n", "a.c": numbered("a", l5="fixed")})
    result = backport(repo, source, "--adapt", "--resolve", status=CONFLICT)
    status = repo.box.git("-C", result["work_tree"], "status", "--short")
    assert status.splitlines() == ["UU a.c", "DU new.c"]


def test_an_argument_that_both_sides_add_is_not_doubled(box):
    repo = Repo(box, {"a.c": numbered("a", l5="decode(text(v), out, size);")})
    repo.commit("Own", {"a.c": numbered("a", l5="decode(text(v), MAX, out, size);")}, "rel")
    fixed = "decode_full(text(v), MAX, /* secure= */ is_secret(v), out, size);"
    source = repo.commit("Fix", {"a.c": numbered("a", l5=fixed)})
    assert pick(repo, source, "--adapt", status=CONFLICT)["commit"] is None
