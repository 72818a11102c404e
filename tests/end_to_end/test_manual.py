"""Holds the manual's examples, and the messages that it quotes, to the program.

With REGRAFT_RECORD=1 the examples' output is written anew from what their commands print.
"""

import os
import re
import shlex

import pytest
from support.sandbox import REGRAFT, ROOT, need_program

CONSOLE = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n", re.MULTILINE)
END_OF_BLOCK = "<end of block>\n"
# Where the other pages' examples start.
PRACTICE = "$ sh /usr/share/doc/regraft/docs/practice.sh launch\n$ cd launch\n$ regraft init\n"


def play(box, blocks):
    """Each block as it reads today. One shell runs them all, as a reader's does."""
    script = ['cd; exec 2>&1; show() { local status=$?; printf "%s\\n" "$1"; return $status; }']
    for block in blocks:
        for command in COMMAND.findall(block):
            script.append(f"show {shlex.quote('$ ' + command)}")
            script.append(command.replace("/usr/share/doc/regraft", shlex.quote(str(ROOT))))
        script.append(f"show {shlex.quote(END_OF_BLOCK.strip())}")
    (box.dir / "bin").mkdir()
    (box.dir / "bin/regraft").symlink_to(REGRAFT)
    path = f"{box.dir / 'bin'}:{box.env['PATH']}"
    printed = box.run("bash", "-c", "\n".join(script), env={"PATH": path}, timeout=900).out
    return printed.replace(box.env["HOME"], "/home/you").split(END_OF_BLOCK)[:-1]


def masked(block):
    """A commit that the reader makes has today's date, and so an id of its own."""
    block = re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", "TIME", block)
    return re.sub(r"\b(?:[0-9a-f]{40}|[0-9a-f]{10})\b", "ID", block)


@pytest.mark.parametrize(
    ("name", "examples"),
    [
        ("tutorial", None),
        ("backporting", 1),
        ("verdicts", 1),
        ("adapting", 1),
        ("batches", 2),
        ("ingest", 1),
        ("troubleshooting", 1),
    ],
)
def test_a_page_shows_what_its_commands_print(box, name, examples):
    """All of the tutorial's examples, and the first few of another page."""
    for program in ("cmake", "make", "cc"):
        need_program(program)
    page = ROOT / f"docs/{name}.md"
    text = page.read_text()
    shown = CONSOLE.findall(text)[:examples]
    printed = play(box, [PRACTICE, *shown])[1:] if examples else play(box, shown)
    assert len(printed) == (examples or text.count("```console")) > 0
    if os.environ.get("REGRAFT_RECORD"):
        fresh = iter(printed)
        page.write_text(CONSOLE.sub(lambda _: next(fresh), text, count=len(printed)))
        return
    for on_the_page, today in zip(shown, printed, strict=True):
        assert masked(today) == masked(on_the_page)


def strings_in(source):
    """Its string literals, with adjacent ones joined as the compiler joins them."""
    literal = r'"(?:[^"\\\n]|\\.)*"'
    code = re.sub(r"^\s*//.*", "", source, flags=re.MULTILINE)
    runs = re.findall(rf"{literal}(?:\s*{literal})*", code)
    return ["".join(part[1:-1] for part in re.findall(literal, run)) for run in runs]


def quoted_messages():
    """The code spans in the first column of each table, as patterns. `...` is any text."""
    page = (ROOT / "docs/troubleshooting.md").read_text()
    cells = re.findall(r"^\| (`.*?) \|", page, re.MULTILINE)
    quotes = [quote for cell in cells for quote in re.findall(r"`(.+?)`", cell)]
    return {quote: re.compile(".*".join(map(re.escape, quote.split("...")))) for quote in quotes}


def test_each_quoted_message_is_one_of_the_programs():
    sources = (ROOT / "orchestrator").rglob("*.[ch]pp")
    strings = "\n".join(text for source in sources for text in strings_in(source.read_text()))
    quotes = quoted_messages()
    assert quotes
    assert [quote for quote, pattern in quotes.items() if not pattern.search(strings)] == []


def test_each_reason_for_an_undecided_test_has_a_cure():
    decided = {
        *("NoFailure", "Fixed", "Skipped", "Unknown", "NoWorse", "SameFailure", "PassedOnRetry"),
        *("Worse", "NewTest", "NewlyEnabled", "NeverRanOnHead", "CrashesAlike"),
    }
    source = (ROOT / "orchestrator/triage/explain.cpp").read_text()
    _, *cases = re.split(r"case Ground::k(\w+):", source)
    sentences = dict(zip(cases[::2], map(strings_in, cases[1::2]), strict=True))
    assert decided < sentences.keys()
    patterns = quoted_messages().values()
    assert [
        ground
        for ground in sentences.keys() - decided
        if not any(pattern.search(text) for pattern in patterns for text in sentences[ground])
    ] == []
