"""What all commands share: help, usage errors, colour and the reference made from the help."""

import os
import pty
import re

import pytest
from support.jobs import Project, project
from support.sandbox import BAD_INPUT, REGRAFT, REGRESSION, ROOT


def test_each_command_has_help_with_an_example(box):
    listing = box.regraft_text("--help").expect().out.partition("Commands:")[2].split("\n\n")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert {"pick", "verify", "backport", "missing", "ingest", "bisect", "serve"} < set(commands)
    for command in commands:
        example = box.regraft_text(command, "--help").expect().out.partition("\nExample:\n")[2]
        assert "regraft" in example and command in example


def test_the_version(box):
    assert re.fullmatch(r"regraft \d+\.\d+\.\d+\n", box.regraft_text("--version").expect().out)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "no command"),
        (["pik"], 'unknown command "pik"'),
        (["pick", "a", "--ont", "b"], '"--ont"'),
        (["backup"], "FILE"),
        (["prune", "--logs", "1,5d"], "1,5d"),
        (["prune", "--logs", "1d", "--db", ""], "--db"),
        (["-C", "nowhere", "status"], "nowhere"),
        (["status", "--site", "absent.toml"], "absent.toml"),
    ],
)
def test_bad_usage_names_its_cause(box, words, cause):
    assert cause in box.regraft(*words).error()
    reply = box.regraft_text(*words).expect(BAD_INPUT)
    assert (reply.out, cause in reply.err) == ("", True)


def on_a_terminal(box, repo, env):
    ours, theirs = pty.openpty()
    process = box.start(REGRAFT, *repo.arguments(), env=env, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 65536):
            shown += chunk
    except OSError:  # How a terminal says that its last writer has gone.
        os.close(ours)
    assert process.wait() == REGRESSION
    return shown.decode()


def test_colour_and_progress_show_only_on_a_terminal(box):
    repo = Project(box, project(r"printf '\033]0;title\007error\n'; test ! -e bad"))
    repo.commit("Break", {"bad": ""})
    coloured = on_a_terminal(box, repo, {})
    assert "\x1b[31m" in coloured and "\r\x1b[K" in coloured and "\x1b]" not in coloured
    assert not re.search(r"\x1b\[\d+m", on_a_terminal(box, repo, {"NO_COLOR": "1"}))
    piped = box.regraft_text(*repo.arguments()).expect(REGRESSION)
    assert "\x1b" not in piped.out + piped.err


def test_the_reference_is_up_to_date(box):
    box.run(REGRAFT.with_name("regraft-reference"), "markdown", "cli.md").expect()
    assert (box.dir / "cli.md").read_text() == (ROOT / "docs/cli.md").read_text(), "./dev format"
