"""Checkouts and builds: exact, clean, restored before each attempt, and bounded."""

import os
import random
import shutil

import pytest
from support.jobs import Project, lines_of, project, site, verdicts
from support.repo import Repo
from support.sandbox import REGRESSION, UNDECIDED, need_program

BUILT = project(platform={"build": "sh build.sh"})
MAIN = '#include "warp.h"\nint main(void) { return WARP != 32; }\n'


def test_a_checkout_is_exactly_the_commit(box):
    odd = ["-rf", "a b/$(x)", "é\udcff", "line\nbreak"]
    files = dict.fromkeys(odd, "odd\n") | {"tool": "#!/bin/sh\n", "swap": "file\n", "empty": ""}
    files["big"] = random.Random(1).randbytes(3 << 20)
    repo = Project(box, project(f"rm -rf {box.dir}/seen; cp -a . {box.dir}/seen"), files)
    repo.verify()
    (repo.path / "swap").unlink()
    (repo.path / "link").symlink_to("a b")
    (repo.path / "tool").chmod(0o644)
    repo.verify({"swap/inner": "folder\n", "-rf": None})

    box.run("diff", "-r", "--no-dereference", "-x", ".git", repo.path, "seen").expect()
    assert not os.access(box.dir / "seen/tool", os.X_OK)


def test_only_a_build_of_the_same_files_settings_and_programs_is_reused(box):
    log = box.dir / "built"
    generator = box.write("tools/generate", "#!/bin/sh\n", executable=True)
    files = {"build.sh": f"echo >> {log}; mkdir out && {generator}", "test.sh": "test -d out"}
    repo = Project(box, BUILT, files)

    def builds(change=None, **env):
        log.unlink(missing_ok=True)
        repo.verify(change, env=env)
        return len(lines_of(log))

    assert (builds(), builds()) == (1, 0)
    assert builds({"a.c": "new"}) == 1
    repo.commit("The same files", {})
    assert builds() == 0
    generator.write_text("#!/bin/sh\n# Upgraded.\n")
    assert (builds(), builds()) == (1, 0)
    assert builds(CFLAGS="-O3") == 1


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_new_header_that_shadows_another_is_compiled_in(box, tool):
    need_program(tool)
    compile_ = "cc -MMD -MF t.d -Iarch -Iinclude t.c -o t"
    files = {
        "Makefile": f"t: t.c\n\t{compile_}\n-include t.d\n",
        "build.ninja": f"rule cc\n command = {compile_}\n depfile = t.d\nbuild t: cc t.c\n",
        "t.c": MAIN,
        "include/warp.h": "#define WARP 32\n",
        "arch/other.h": "",
    }
    repo = Project(box, project("./t", {"build": tool}), files)
    repo.verify()
    result = repo.verify({"arch/warp.h": "#define WARP 64\n"}, REGRESSION)
    assert verdicts(result) == {"unit": "regression"}


def test_the_compiler_cache_pays_for_clean_builds_and_sees_a_shadowing_header(box):
    need_program("ccache")
    build = "sleep 1; cc -Iarch -Iinclude -c t.c && cc t.o -o t"  # It shuns files of this second.
    files = {"t.c": MAIN, "include/warp.h": "#define WARP 32\n", "arch/other.h": ""}
    repo = Project(box, project("./t", {"build": build}), files)
    repo.verify()
    repo.verify({"README": "Again.\n"})
    statistics = box.run("ccache", "--print-stats").expect().out.splitlines()
    assert "preprocessed_cache_hit\t1" in statistics
    repo.verify({"arch/warp.h": "#define WARP 64\n"}, REGRESSION)


def test_an_output_from_the_future_is_not_taken_as_finished(box):
    build = "test out -nt a.c || { cp a.c out; touch -d tomorrow out; }"
    repo = Project(box, BUILT, {"build.sh": build, "a.c": "good", "test.sh": "grep good out"})
    repo.verify()
    repo.verify({"README": "Again.\n"})
    assert verdicts(repo.verify({"a.c": "bad"}, REGRESSION)) == {"unit": "regression"}


@pytest.mark.parametrize(
    "change",
    [{"build.sh": "mkdir -p build"}, {"app.c": None}, {"targets.yaml": ""}],
    ids=["script changed", "source removed", "list changed"],
)
def test_an_output_that_head_no_longer_makes_is_gone(box, change):
    build = "mkdir -p build; for t in $(cat targets.yaml); do cp $t.c build/$t; done; true"
    files = {".gitignore": "build\n", "build.sh": build, "targets.yaml": "app", "app.c": ""}
    repo = Project(box, BUILT, files | {"test.sh": "test -f build/app"})
    repo.verify()
    assert verdicts(repo.verify(change, REGRESSION)) == {"unit": "regression"}


def test_a_header_reaches_a_build_that_does_not_track_it(box):
    files = {"build.sh": "test out -nt a.c || cat a.h a.c > out", "test.sh": "grep good out"}
    repo = Project(box, BUILT, files | {"a.c": "", "a.h": "good"})
    repo.verify()
    assert verdicts(repo.verify({"a.h": "bad"}, REGRESSION)) == {"unit": "regression"}


def test_what_a_failed_build_left_is_not_taken_as_finished(box):
    build = "test out -nt a.c || grep good a.c > out"
    repo = Project(box, BUILT, {"build.sh": build, "a.c": "good", "test.sh": "true"})
    repo.verify()
    assert verdicts(repo.verify({"a.c": "bad"}, REGRESSION)) == {"(build)": "regression"}


@pytest.mark.parametrize("spoiled", ["data.c", "out", "large", "sub", "link"])
def test_every_attempt_starts_from_the_tree_as_it_was_built(box, spoiled):
    log = box.dir / "built"
    build = f"""echo >> {log}; cp data.c out; mkdir sub; cp data.c sub/deep; ln -s out link
head -c 600000 /dev/zero > large"""
    test = f"""test ! -e litter && test ! -e "$TMPDIR/litter" && test ! data.c -nt out || exit 1
test "$(cat data.c out sub/deep link)" = cleancleancleanclean || exit 1
test "$(wc -c < large)" = 600000 || exit 1
mkdir litter && touch litter/file "$TMPDIR/litter" && chmod 500 litter
rm -r {spoiled}; printf dirty > {spoiled}
"""
    files = {"data.c": "clean", "build.sh": build, "test.sh": test}
    repo = Project(box, project(platform={"build": "sh build.sh"}, min_runs=3), files)
    for _ in range(2):
        assert verdicts(repo.verify()) == {}
    assert len(lines_of(log)) == (2 if spoiled == "large" else 1)  # Its copy is made on demand.


def test_a_checkout_has_a_short_path(box):
    repo = Project(box, project(f"pwd > {box.dir}/where"))
    repo.verify(options=["--branch", "release/a-branch-with-a-long-name"])
    assert lines_of(box.dir / "where") == [f"{repo.path}/.git/regraft/work/0/t"]


def test_a_link_left_by_one_commit_does_not_redirect_the_next(box):
    outside = box.write("outside/keep", "mine\n").parent
    repo = Project(box, project(f"test -e sub || ln -s {outside} sub"))
    repo.verify()
    repo.verify({"sub/keep": "theirs\n"})
    assert (outside / "keep").read_text() == "mine\n"


def test_the_build_of_a_base_outlasts_many_heads(box):
    log = box.dir / "built"
    config = project("grep good a.c", {"build": f"cat a.c >> {log}"})
    repo = Project(box, config, {"a.c": "good\n"})
    for name in ("one", "two", "three"):
        repo.verify({"a.c": f"{name}\n"}, REGRESSION)
        repo.git("reset", "-q", "--hard", "main~")
    assert lines_of(log) == ["one", "good", "two", "three"]


def test_sources_that_the_build_rewrites_are_restored_first(box):
    config = project("test $(wc -l < k.cu) = 2", {"prepare": "echo hip >> k.cu"})
    repo = Project(box, config, {"k.cu": "cuda\n"})
    assert verdicts(repo.verify()) == {}
    assert verdicts(repo.verify({"README": "Again.\n"})) == {}


def test_the_key_incremental_is_accepted_and_builds_stay_clean(box):
    repo = Project(box, project("true", {"build": "mkdir out", "incremental": True}))
    repo.verify()
    assert verdicts(repo.verify({"README": "Again.\n"})) == {}


def test_a_build_that_hangs_is_stopped(box):
    """Base is built first, with no hurry, so only the build that hangs meets the limit."""
    platform = {"prepare": "sh prepare.sh"}
    repo = Project(box, project("true", platform), {"prepare.sh": "true"})
    repo.verify({"prepare.sh": "false"}, REGRESSION)
    repo.git("reset", "-q", "--hard", "main~")
    hurried = box.write("hurried.toml", project("true", platform | {"build_timeout": "200ms"}))
    (test,) = repo.verify({"prepare.sh": "sleep 600"}, REGRESSION, ["--config", hurried])["tests"]
    assert "`prepare` timed out after 200ms" in test["message"]


def test_jobs_cannot_reach_the_repository_through_git(box):
    repo = Project(box, project("! git rev-parse --git-dir"))
    assert verdicts(repo.verify(env={"GIT_DIR": str(repo.path / ".git")})) == {}


def test_an_unsafe_tree_is_refused(box):
    repo = Project(box, project("true"))
    listing = repo.git("ls-tree", "main") + f"\n040000 tree {repo.id('main^{tree}')}\t..\n"
    tree = repo.git("mktree", stdin=listing)
    commit = repo.git("commit-tree", "-p", "main", "-m", "Escape", tree)
    reply = repo.regraft("verify", commit, "--base", commit)
    assert 'unsafe path ".."' in reply.error(UNDECIDED)


def test_only_what_the_runner_lacks_is_sent(box):
    sent = box.dir / "sent"
    noise = random.Random(1)
    files = {f"d{n % 10}/f{n}.c": noise.randbytes(5000) for n in range(200)}
    tap = {"name": "far", "command": ["sh", "-c", f'tee {sent} | "$@"', "sh"]}
    repo = Project(box, project("true"), files, site(box, tap))
    repo.verify()
    assert sent.stat().st_size > 1_000_000
    repo.verify({"d3/f3.c": "small"})
    assert sent.stat().st_size < 5000


def test_a_damaged_cache_is_sent_again(box):
    repo = Project(box, project("true"), options=site(box, {"name": "here"}))
    repo.verify()
    files = list(box.dir.glob("state/work/objects+*/*/*"))
    assert files
    for file in files:
        file.write_bytes(b"")
    assert repo.verify()["conclusion"] == "passed"


def test_old_trees_make_room_for_new_ones(box):
    platforms = "".join(
        f'[platform.p{n}]\nbuild = "head -c 900000 /dev/zero > p{n}.out"\n' for n in range(4)
    )
    options = site(box, {"name": "here", "max_disk": "2MB"})
    repo = Project(box, project("true") + platforms, options=options)
    for n in range(4):
        repo.verify(options=["--platform", f"p{n}"])
    assert sorted(out.stem for out in box.dir.glob("state/work/*/t/*.out")) == ["p2", "p3"]


@pytest.fixture
def nested(box):
    """A project with a submodule, which has one too."""
    box.git("config", "--global", "protocol.file.allow", "always")
    Repo(box, {"value": "deep\n"}, "inner")
    outer = Repo(box, {"value": "one\n"}, "outer")
    outer.git("submodule", "add", "../inner", "inner")
    outer.commit("Add a submodule", {})
    repo = Project(box, project(f"cat lib/outer/value lib/outer/inner/value > {box.dir}/seen"))
    repo.git("submodule", "add", "../outer", "lib/outer")
    repo.git("submodule", "update", "--init", "--recursive")
    repo.commit("Add a submodule", {})
    return repo, outer


def test_submodules_come_from_the_repositorys_own_clones(box, nested):
    repo, outer = nested
    shutil.rmtree(outer.path)
    shutil.rmtree(box.dir / "inner")
    repo.verify()
    assert lines_of(box.dir / "seen") == ["one", "deep"]


def test_a_submodule_commit_that_is_not_here_is_fetched(box, nested):
    repo, outer = nested

    def point_at(commit):
        repo.git("update-index", "--cacheinfo", f"160000,{commit},lib/outer")
        repo.git("commit", "-m", "Move the submodule")

    point_at(outer.commit("Change", {"value": "two\n"}))
    repo.verify()
    assert lines_of(box.dir / "seen") == ["two", "deep"]
    point_at("1" * 40)
    assert "of the submodule lib/outer" in str(repo.verify(status=UNDECIDED))


def test_a_commit_cannot_name_a_local_repository_as_its_submodule(box):
    private = Repo(box, name="private")
    modules = f'[submodule "m"]\npath = m\nurl = {private.path}\n'
    repo = Project(box, project("true"), {".gitmodules": modules})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{private.root},m")
    repo.git("commit", "-m", "Add a submodule")
    assert "not allowed" in str(repo.verify(status=UNDECIDED))


def test_lfs_content_replaces_its_pointer(box):
    need_program("git-lfs")
    box.git("lfs", "install", "--skip-repo")
    weights = random.Random(1).randbytes(1_500_000)
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    files = {
        ".gitattributes": "*.[bB]in filter=lfs -text\n",
        "data/w.bin": weights,
        "example": pointer,
    }
    repo = Project(box, project(f"cp data/w.bin example {box.dir}"), files)
    assert repo.git("cat-file", "-p", "main:data/w.bin").startswith("version ")

    def verify_clone(name):
        box.git("clone", "-q", "--bare", f"file://{repo.path}", name)
        return box.regraft("-C", name, "verify", "main", "--base", "main~")

    for reply in (repo.verify, lambda: verify_clone("fetches.git").expect()):
        reply()
        assert (box.dir / "w.bin").read_bytes() == weights
        assert (box.dir / "example").read_text() == pointer
        (box.dir / "w.bin").unlink()
    shutil.rmtree(repo.path / ".git/lfs/objects")
    assert "LFS content of data/w.bin" in verify_clone("lacks.git").expect(UNDECIDED).out
