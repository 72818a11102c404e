"""The Debian package, unpacked and used far from the checkout."""

import re

import pytest
from support.repo import Repo
from support.sandbox import ROOT, need_program

pytestmark = pytest.mark.unsanitized


def test_the_package_holds_a_working_program(box):
    need_program("dpkg-shlibdeps")
    only_the_program = ("-D", "CPACK_COMPONENTS_ALL=program")
    box.run("cpack", "--config", ROOT / "build/CPackConfig.cmake", *only_the_program).expect()
    [package] = box.dir.glob("regraft_*.deb")
    depends = box.run("dpkg-deb", "--field", package, "Depends").expect().out
    assert all(name in depends for name in ("git (", "bubblewrap", "libgit2", "libsqlite3"))

    box.run("dpkg-deb", "--extract", package, "root").expect()
    usr = box.dir / "root/usr"
    for name in (
        "lib/systemd/system/regraft.service",
        "share/man/man1/regraft.1.gz",
        "share/doc/regraft/copyright",
        "share/doc/regraft/docs/cli.md",
        "share/doc/regraft/examples/site.toml",
        "share/zsh/vendor-completions/_regraft",
        "share/fish/vendor_completions.d/regraft.fish",
    ):
        assert (usr / name).stat().st_size > 0
    manual = usr / "share/doc/regraft"
    links = [
        page.parent / link
        for page in (manual / "README.md", *manual.glob("docs/*.md"))
        for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
    box.run(ROOT / "tools/first_use.sh", usr / "bin/regraft").expect()

    def completions(*words):
        script = (
            'source "$0"; cd repo; COMP_WORDS=(regraft "$@"); COMP_CWORD=$#; _regraft; '
            'echo "${COMPREPLY[@]}"'
        )
        source = usr / "share/bash-completion/completions/regraft"
        return box.run("bash", "-c", script, source, *words).expect().out.split()

    Repo(box).git("branch", "r$(true)")
    assert completions("back") == ["backport", "backup"]
    assert completions("-C", ".", "prune", "--lo") == ["--logs"]
    assert completions("pick", "--onto", "r") == [r"r\$\(true\)", "rel"]
