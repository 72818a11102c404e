"""`pick`: the merge, and the commits that it writes."""

import json

import pytest
from support.picking import FIX, START, changes, content, pick, subjects
from support.repo import Repo, numbered
from support.sandbox import CONFLICT, FINE, need_program

BOTH = {"a.c": numbered("a", l5="fixed", l25="release")}


@pytest.fixture
def repo(box):
    made = Repo(box, START)
    made.commit("Tune", {"a.c": numbered("a", l25="release")}, "rel")
    return made


def kinds(result):
    return {conflict["path"]: conflict["kind"] for conflict in result["conflicts"]}


@pytest.mark.parametrize(
    "message",
    [
        "Fix",
        "Fix: the subject looks like a trailer",
        "Fix\n\nProse.",
        "Fix\n\nCo-authored-by: A <a@example.com>\nCo-authored-by: B <b@example.com>",
        "Fix\n\nPull Request resolved: https://example.com/a/b/pull/1\nApproved by: someone",
        "Fix\n\n[ adapted ]\nSigned-off-by: A <a@example.com>\nNote: folded\n  over two lines",
    ],
)
def test_the_commit_is_the_one_that_git_makes(repo, message):
    """python/cherry-picker#46: trailers must still parse."""
    source = repo.commit(message, FIX)
    date = {"GIT_COMMITTER_DATE": "1760000000 -0700"}
    ours = pick(repo, source, "--signoff", env=date)["commit"]
    repo.git("switch", "-q", "--detach", "rel")
    repo.git("cherry-pick", "-x", "--signoff", source, env=date)
    assert repo.git("cat-file", "commit", ours) == repo.git("cat-file", "commit", "HEAD")
    repo.git("fsck", "--strict")


def test_bytes_that_are_not_utf8_are_kept(repo):
    """eantoranz/difflame#13."""
    tree = repo.id(repo.commit("Fix", FIX) + "^{tree}")
    author = "author J\udce4ger <j@example.com> 1700000000 +0530\n"
    raw = f"tree {tree}\nparent {repo.root}\n{author}{author.replace('author', 'committer')}"
    raw += "encoding ISO-8859-1\n\nF\udce4x\n"
    source = repo.git("hash-object", "-t", "commit", "-w", "--stdin", stdin=raw)
    made = repo.git("cat-file", "commit", pick(repo, source)["commit"])
    assert author in made
    assert "encoding ISO-8859-1\n\nF\udce4x\n" in made


def test_configuration_asks_for_sign_off_and_signature(repo, box):
    box.run(need_program("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", "key").expect()
    source = repo.commit("Fix", FIX)
    signers = box.write("signers", "test@example.com " + (box.dir / "key.pub").read_text())
    for name, value in {
        "format.signOff": "yes",
        "commit.gpgSign": "true",
        "gpg.format": "ssh",
        "gpg.ssh.allowedSignersFile": signers,
        "user.signingKey": box.dir / "key",
    }.items():
        repo.git("config", name, value)
    commit = pick(repo, source)["commit"]
    repo.git("verify-commit", commit)
    assert repo.git("show", "-s", "--format=%B", commit).endswith("<test@example.com>")
    author = ("show", "-s", "--format=%an %ae %ai")
    assert repo.git(*author, commit) == repo.git(*author, source)


def test_the_users_checkout_is_neither_touched_nor_read(repo, box):
    near = repo.commit("Fix", {"a.c": numbered("a", l23="near")})
    box.write("repo/.gitattributes", "* -merge\n")
    box.write("repo/a.c", "Mine.\n")
    repo.git("add", ".gitattributes")
    before = repo.git("status", "--porcelain"), repo.git("for-each-ref")
    assert changes(repo, pick(repo, near)) == {"a.c": numbered("a", l23="near", l25="release")}
    assert (repo.git("status", "--porcelain"), repo.git("for-each-ref")) == before


def test_commits_go_in_ancestry_order(repo):
    """kiegroup/git-backporting#114."""
    first, second = (repo.commit(f"To {n}", {"a.c": numbered("a", l5=n)}) for n in "23")
    assert subjects(repo, pick(repo, second, first, second)) == ["To 2", "To 3"]


def test_a_conflict_names_commit_file_and_hunk(repo):
    source = repo.commit("Clash", {"a.c": numbered("a", l25="trunk"), "b.c": "b\n"})
    result = pick(repo, source, status=CONFLICT)
    assert (result["conflicting"], result["commit"], result["tree"]) == (source, None, None)
    assert kinds(result) == {"a.c": "content"}
    assert result["conflicts"][0]["hunks"] == [
        {"line": 25, "branch": "release\n", "change": "trunk\n"}
    ]


def test_crlf_stays(box):
    """kubernetes-sigs/prow#745."""

    def script(**edits):
        return {"run.bat": numbered("rem", **edits).replace("\n", "\r\n")}

    repo = Repo(box, script())
    repo.commit("Tune", script(l25="release"), "rel")
    result = pick(repo, repo.commit("Fix", script(l5="fixed")))
    assert changes(repo, result) == script(l5="fixed", l25="release")


def test_a_submodule_stays_where_the_branch_has_it(repo):
    """ClickHouse/ClickHouse#45979."""
    for branch, digit in (("rel", "1"), ("main", "2")):
        repo.git("switch", "-q", branch)
        repo.git("update-index", "--add", "--cacheinfo", f"160000,{digit * 40},dep")
        repo.git("commit", "-qm", "Pin")
    repo.box.write("repo/a.c", FIX["a.c"])
    repo.git("commit", "-qm", "Fix", "a.c")
    assert changes(repo, pick(repo, "main")) == BOTH
    assert kinds(pick(repo, "main~1", status=CONFLICT)).keys() == {"dep"}


def test_a_rename_is_followed_and_reported(repo):
    repo.commit("Move", {"a.c": None, "src/b.c": START["a.c"]})
    result = pick(repo, repo.commit("Fix", {"src/b.c": FIX["a.c"]}))
    assert changes(repo, result) == BOTH
    assert "src/b.c was made to a.c" in result["warnings"][0]


def test_a_pick_that_is_partly_there_says_so(repo):
    repo.commit("Half of it", {"README": "Fixed.\n"}, "rel")
    result = pick(repo, repo.commit("Fix", FIX | {"README": "Fixed.\n"}))
    assert changes(repo, result) == BOTH
    assert "not the source's, in README" in result["warnings"][0]


def test_a_file_added_to_a_renamed_folder_conflicts(box):
    """apache/texera#6963."""
    repo = Repo(box, {"old/a": numbered("a"), "old/b": numbered("b")})
    repo.commit("Move", {"old": None, "new/a": numbered("a"), "new/b": numbered("b")})
    source = repo.commit("Fix", {"new/a": FIX["a.c"], "new/c": numbered("c")})
    assert kinds(pick(repo, source, status=CONFLICT)) == {"old/c": "file location"}


@pytest.mark.parametrize(
    ("twins", "patched"),
    [
        (("attic/frozen.py", "lib/parser.py"), "lib/parser.py"),
        (("a/one.py", "b/two.py"), None),
        (("a/parser.py", "b/parser.py"), None),
    ],
)
def test_identical_copies_are_told_apart_by_name_or_refused(box, twins, patched):
    repo = Repo(box, dict.fromkeys(twins, START["a.c"]))
    repo.commit("Move", dict.fromkeys(twins) | {"src/parser.py": START["a.c"]})
    source = repo.commit("Fix", {"src/parser.py": FIX["a.c"]})
    if patched:
        assert changes(repo, pick(repo, source)) == {patched: FIX["a.c"]}
    else:
        assert list(kinds(pick(repo, source, status=CONFLICT)).values()) == ["ambiguous rename"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".gitattributes", "*.c -merge\n"),
        (".gitattributes", "[attr]frozen -merge\r\n/a.c frozen\r\n"),
        (".gitattributes", '"a.c" binary\n'),
        (".git/info/attributes", "a.c merge=binary\n"),
        ("../home/.config/git/attributes", "* -merge\n"),
    ],
)
def test_attributes_forbid_a_merge(repo, file, text):
    source = repo.commit("Fix", FIX)
    repo.commit("Freeze", {file: text}, "rel")
    assert kinds(pick(repo, source, status=CONFLICT)) == {"a.c": "content"}


@pytest.mark.parametrize(
    ("file", "pattern", "forbids"),
    [
        (".gitattributes", "src/**", True),
        (".gitattributes", "/src/gpu/a.c", True),
        (".gitattributes", "**/gpu/*.c", True),
        ("src/.gitattributes", "gpu/*", True),
        (".gitattributes", "gpu/**", False),
        ("src/.gitattributes", "src/**", False),
    ],
)
def test_a_pattern_starts_in_its_attribute_files_folder(box, file, pattern, forbids):
    path = "src/gpu/a.c"
    repo = Repo(box, {path: START["a.c"], file: f"{pattern} binary\n"})
    repo.commit("Tune", {path: numbered("a", l25="release")}, "rel")
    source = repo.commit("Fix", {path: FIX["a.c"]})
    trace = box.write("trace", "")
    pick(repo, source, status=CONFLICT if forbids else FINE, env={"GIT_TRACE": str(trace)})
    assert ("merge-tree" in trace.read_text()) == forbids


def test_merge_drivers_run(box):
    attributes = "NEWS merge=union\n*.c merge=stamp\n"
    repo = Repo(box, START | {".gitattributes": attributes, "NEWS": "old\n"})
    repo.git("config", "merge.stamp.driver", "echo stamped > %A")
    repo.commit("Tune", {"a.c": numbered("a", l25="release"), "NEWS": "old\nrel\n"}, "rel")
    result = pick(repo, repo.commit("Fix", FIX | {"NEWS": "old\nfix\n"}))
    assert changes(repo, result) == {"NEWS": "old\nrel\nfix\n", "a.c": "stamped\n"}
    assert "not the source's, in a.c" in result["warnings"][0]


def test_root_and_merge_commits(repo):
    repo.git("switch", "-q", "--orphan", "other")
    repo.box.write("repo/b.c", "b\n")
    repo.git("add", "b.c")
    repo.git("commit", "-qm", "Root")
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--allow-unrelated-histories", "-m", "Join", "other")
    assert changes(repo, pick(repo, "other")) == {"b.c": "b\n"}
    merge = pick(repo, "main")
    assert content(repo, merge["commit"], "b.c") == "b\n"
    assert "is a merge" in merge["warnings"][0]


def test_a_range_never_loses_a_merges_own_changes(repo):
    repo.git("branch", "topic")
    repo.commit("Topic", {"b.c": "b\n"}, "topic")
    repo.git("merge", "-q", "--no-ff", "-m", "Join", "topic")
    assert subjects(repo, pick(repo, f"{repo.root}..main")) == ["Topic"]
    repo.box.write("repo/a.c", FIX["a.c"])
    repo.git("commit", "-qa", "--amend", "--no-edit")
    error = repo.regraft("pick", f"{repo.root}..main", "--onto", "rel").error()
    assert "changes of its own" in error


def test_stdin_answers_every_line(repo):
    source = repo.commit("Fix", FIX)
    lines = [f"\ufeff{source} rel", "", "--output=x rel", source, "x" * 200_000, "main\tmain", ""]
    reply = repo.regraft("pick", "--stdin", stdin="\r\n".join(lines) + "\r\n").expect()
    statuses = [json.loads(line)["status"] for line in reply.out.splitlines()]
    assert statuses == ["picked", "error", "error", "error", "error", "present"]


def test_bad_input_is_named(repo, box):
    assert "nothing" in repo.regraft("pick", "nothing", "--onto", "rel").error()
    assert "main:a.c" in repo.regraft("pick", "main:a.c", "--onto", "rel").error()
    assert "no commit" in repo.regraft("pick", "rel..main", "--onto", "rel").error()
    assert "not in a git repository" in box.regraft("pick", "a", "--onto", "b").error()


def test_folders_nested_past_the_limit_are_refused(repo):
    commit = "commit refs/heads/deep\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
    stream = "".join(f"{commit}M 100644 inline {'d/' * 600}f\ndata 1\n{n}\n" for n in range(3))
    repo.git("fast-import", "--quiet", stdin=stream)
    assert "nest more than 512" in repo.regraft("pick", "deep", "--onto", "deep~2").error()
