"""The demo patches the bundled kernels, so a change to those can break it. Its builds take minutes,
and are left to the release check."""

from support.sandbox import CONFLICT, ROOT


def test_the_demos_changes_pick_as_its_story_says(box, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "demo")
    from make_repository import RELEASE, make_repository, tidy_release

    repository = box.dir / "demo"
    make_repository(repository)
    tidy_release(repository)

    def backport(*args):
        return box.regraft("-C", repository, "backport", *args, "--onto", RELEASE, "--no-verify")

    backport("#101").expect(CONFLICT)
    backport("#101", "--adapt").expect()
    backport("#102").expect()
    backport("#103").expect()
